"""Which fixes may be offered."""

import os

from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Snapshot


def fixable(snapshot: Snapshot, findings: list[Finding], unsafe: bool = False) -> list[Finding]:
    """The findings that have a fix, outside what an administrator or a plugin owns."""
    offered = [finding for finding in findings if finding.problem.fix and (finding.problem.fix.safe or unsafe)]
    return [finding for finding in offered if _can_be_made(snapshot, finding.problem)]


def _can_be_made(snapshot: Snapshot, problem: Problem) -> bool:
    hook, fix = problem.hook, problem.fix
    if not fix or (hook and (hook.source.layer == "managed" or hook.source.plugin)):
        return False
    is_frontmatter_edit = fix.edits and fix.file.suffix == ".md"
    return not is_frontmatter_edit and not os.path.join(fix.file, "").startswith(snapshot.derived(_protected))


def _protected(snapshot: Snapshot) -> tuple[str, ...]:
    """Files and folders, each with a closing separator."""
    machine = snapshot.places.machine
    roots = [source.plugin.root for source in snapshot.sources if source.plugin]
    managed = [hook for hook in snapshot.hooks if hook.source.layer == "managed"]
    paths = {
        machine.managed_dir,
        machine.config_dir and machine.config_dir / "plugins",
        *(root for root in roots if not snapshot.places.project.is_relative_to(root)),
        *(source.path for source in snapshot.sources if source.layer in ("managed", "plugin")),
        *(script for hook in managed for script in hooks.scripts(snapshot, hook)),
    }
    return tuple(os.path.join(path, "") for path in paths if path)
