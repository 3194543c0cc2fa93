"""Which fixes may be offered."""

import os
from collections.abc import Iterator
from pathlib import Path

from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.problem import Fix
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook


def fixable(snapshot: Snapshot, findings: list[Finding], unsafe: bool = False) -> list[Finding]:
    """The findings that have a fix, outside what an administrator or a plugin owns."""
    offered = []
    for finding in findings:
        fix = finding.problem.fix
        if fix and (fix.safe or unsafe) and _can_be_made(snapshot, fix, finding.problem.hook):
            offered.append(finding)
    return offered


def _can_be_made(snapshot: Snapshot, fix: Fix, hook: Hook | None) -> bool:
    if hook and (hook.source.layer == "managed" or hook.source.plugin):
        return False
    if fix.edits and fix.file.suffix == ".md":
        # Edits are for JSON, not for frontmatter.
        return False
    return not os.path.join(fix.file, "").startswith(snapshot.derived(_protected_prefixes))


def _protected_prefixes(snapshot: Snapshot) -> tuple[str, ...]:
    """Each has a closing separator, so that it matches whole names only."""
    return tuple(os.path.join(path, "") for path in set(_protected_paths(snapshot)))


def _protected_paths(snapshot: Snapshot) -> Iterator[Path]:
    """The files and folders of administrators and plugins."""
    machine = snapshot.places.machine
    if machine.managed_dir:
        yield machine.managed_dir
    if machine.config_dir:
        yield machine.config_dir / "plugins"
    for source in snapshot.sources:
        if source.plugin and not snapshot.places.project.is_relative_to(source.plugin.root):
            yield source.plugin.root
        if source.layer in ("managed", "plugin"):
            yield source.path
    for hook in snapshot.hooks:
        if hook.source.layer == "managed":
            yield from hooks.scripts(snapshot, hook)
