"""Reading and changing a file, whether through a tool or a shell command."""

import os

from claude_hooks.permissions import paths
from claude_hooks.permissions.rules import Permissions
from claude_hooks.permissions.steps import Step, by_rule
from claude_hooks_runtime.paths import is_within

_OUTSIDE = "it is outside the working directories"


def judge_read(permissions: Permissions, path: str, in_shell: bool = False) -> Step:
    shown = paths.show(permissions, path)
    if rule := paths.restricting_rule(permissions, "deny", "Read", path):
        return by_rule(shown, rule)
    if not in_shell and (rule := paths.restricting_rule(permissions, "ask", "Read", path)):
        return by_rule(shown, rule)
    if paths.is_inside(permissions, path):
        return Step(shown, "allow", "reading inside the working directories needs no rule")
    if permissions.switch("blockReadsOutsideWorkingDirectories"):
        reason = f"{_OUTSIDE}, and blockReadsOutsideWorkingDirectories is set"
        certain = not permissions.setting("permissions", "blockReadsExemptPaths")
        return Step(shown, "ask" if in_shell else "deny", reason, certain=certain)
    if rule := paths.allowing_rule(permissions, "Read", path):
        return by_rule(shown, rule)
    # For the file tools, what may be changed may be read too.
    if not in_shell and (change := judge_change(permissions, path)).decision == "allow":
        return change
    return Step(
        shown,
        "ask",
        _OUTSIDE,
        certain=not _may_be_the_clients_own(permissions, path),
        needed_rule=_rule_for("Read", permissions, path),
    )


def judge_change(permissions: Permissions, path: str, in_shell: bool = False) -> Step:
    shown = paths.show(permissions, path)
    if restriction := _restriction(permissions, path, in_shell):
        return restriction._replace(subject=shown)
    is_inside = paths.is_inside(permissions, path)
    if not is_inside and permissions.switch("blockWritesOutsideWorkingDirectories"):
        reason = f"{_OUTSIDE}, and blockWritesOutsideWorkingDirectories is set"
        return Step(shown, "ask" if in_shell else "deny", reason, certain=not in_shell)
    if paths.is_protected(permissions, path):
        reason = "Claude Code protects this path, whatever the allow rules say"
        certain = not _may_be_the_clients_own(permissions, path)
        return Step(shown, "ask", reason, certain=certain, firmness="protected")
    if permissions.mode == "plan":
        return Step(shown, "ask", "plan mode changes no files", firmness="plan")
    if is_inside and permissions.mode == "acceptEdits":
        return Step(shown, "allow", "acceptEdits allows changes inside the working directories")
    if rule := paths.allowing_rule(permissions, "Edit", path):
        return by_rule(shown, rule)
    return Step(
        shown,
        "ask",
        "no Edit rule allows changing it" if is_inside else _OUTSIDE,
        certain=not _may_be_the_clients_own(permissions, path),
        needed_rule=_rule_for("Edit", permissions, path),
    )


def _restriction(permissions: Permissions, path: str, in_shell: bool) -> Step | None:
    if rule := paths.restricting_rule(permissions, "deny", "Edit", path):
        return by_rule(path, rule)
    if in_shell:
        return None
    bare_rule = next((rule for rule in permissions.of("deny", "Read") if not rule.pattern), None)
    if rule := bare_rule or paths.restricting_rule(permissions, "deny", "Read", path):
        return by_rule(path, rule, "a file that may not be read may not be changed either")
    if os.path.islink(path):
        return Step(path, "deny", "the file tools refuse to change a symbolic link")
    if rule := paths.restricting_rule(permissions, "ask", "Edit", path):
        return by_rule(path, rule)
    return None


def _rule_for(tool: str, permissions: Permissions, path: str) -> str | None:
    """None for the home folder and those above it, where a rule would cover every key."""
    if is_within(paths.absolute(permissions, "~"), path):
        return None
    pattern = paths.pattern_for(permissions, paths.names_of(permissions, path)[-1])
    return f"{tool}({pattern}/**)" if os.path.isdir(path) else f"{tool}({pattern})"


def _may_be_the_clients_own(permissions: Permissions, path: str) -> bool:
    """It keeps plans, memory and long output in places that Claude may use without a rule."""
    config_dir = permissions.places.machine.config_dir
    if config_dir and is_within(path, paths.absolute(permissions, str(config_dir))):
        return True
    return "/tmp/claude" in path
