"""Which fixes may be offered."""

from pathlib import Path

from claude_hooks.doctor import hooks
from claude_hooks.doctor.finding import Finding
from claude_hooks.doctor.snapshot import Snapshot


def fixable(snapshot: Snapshot, findings: list[Finding], unsafe: bool = False) -> list[Finding]:
    """The findings that have a fix, outside what an administrator or a plugin owns."""
    offered = [finding for finding in findings if finding.problem.fix and (finding.problem.fix.safe or unsafe)]
    return [finding for finding in offered if not _is_protected(snapshot, finding)]


def _protected_places(snapshot: Snapshot) -> set[Path]:
    machine = snapshot.places.machine
    folders = [machine.managed_dir, machine.config_dir and machine.config_dir / "plugins"]
    roots = [plugin.root for source in snapshot.sources if (plugin := getattr(source, "plugin", None))]
    managed = [hook for hook in snapshot.hooks if hook.source.layer == "managed"]
    return {
        *filter(None, folders),
        *(root for root in roots if not snapshot.places.project.is_relative_to(root)),
        *(source.path for source in snapshot.sources if source.layer in ("managed", "plugin")),
        *(script for hook in managed for script in hooks.scripts(snapshot, hook)),
    }


def _is_protected(snapshot: Snapshot, finding: Finding) -> bool:
    hook, fix = finding.problem.hook, finding.problem.fix
    is_theirs = hook and (hook.source.layer == "managed" or getattr(hook.source, "plugin", None))
    # Edits are for JSON, not for frontmatter.
    return bool(
        is_theirs
        or (fix and fix.edits and fix.file.suffix == ".md")
        or (fix and not snapshot.derived(_protected_places).isdisjoint((fix.file, *fix.file.parents)))
    )
