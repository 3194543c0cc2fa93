"""Handlers

Those on WorktreeCreate.
"""

import re
from collections.abc import Iterator

from claude_hooks.doctor.analysis import hooks, intent
from claude_hooks.doctor.analysis.hook_code import Use, started_by, uses
from claude_hooks.doctor.problem import Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import SETTINGS
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook

_MAKES_WORKTREE = r"(?i)worktree\W+add|worktreePath|clone|checkout|workspace|mktemp|mkdtemp"
_REDIRECTED_COMMAND = r"[^;&\n]*>>? *[^\s;&|]+"
"""One command or pipeline whose output goes to a file."""
_OBSERVER = {"hooks": [{"type": "command", "command": "cat >> events.log"}]}


@rule(
    "warning",
    infers_intent=True,
    bad={SETTINGS: {"hooks": {"SessionStart": [_OBSERVER], "WorktreeCreate": [_OBSERVER]}}},
    good={SETTINGS: {"hooks": {"SessionStart": [_OBSERVER]}}},
)
def worktree_observer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook that only watches is registered on WorktreeCreate.

    That event is not a notification. Its hook replaces git, and must make the worktree and print
    its path.
    """
    creators = [hook for hook in snapshot.hooks if hook.event == "WorktreeCreate"]
    if not creators or not all(_only_watches(snapshot, hook) for hook in creators):
        return
    hook = creators[0]
    yield Problem(
        at(hook.source, hook.path[:2], key=True),
        message="this hook takes the place of git's worktree creation, but makes no worktree",
        cost="`claude --worktree` and isolated agents fail.",
        remedy="take the hook off WorktreeCreate",
        effect="blocks-everything",
        hook=hook,
    )


def _only_watches(snapshot: Snapshot, hook: Hook) -> bool:
    if hook.handler.get("type") != "command" or _starts_unread_script(snapshot, hook):
        return False
    code = hooks.code(snapshot, hook)
    if re.search(_MAKES_WORKTREE, code):
        return False
    if hook.handler.get("async") is True or _serves_other_events(snapshot, hook):
        return True
    if re.fullmatch(_REDIRECTED_COMMAND, code):
        return True
    hook_uses = [use for use in uses(snapshot) if use.hook is hook]
    return bool(hook_uses) and all(map(_cannot_print_path, hook_uses))


def _starts_unread_script(snapshot: Snapshot, hook: Hook) -> bool:
    launches = started_by(snapshot, hook)
    return any(launch.invocation.script_word and not launch.script for launch in launches)


def _serves_other_events(snapshot: Snapshot, hook: Hook) -> bool:
    copies = (other for other in snapshot.hooks if other.action == hook.action)
    return any(not copy.event.startswith("Worktree") for copy in copies)


def _cannot_print_path(use: Use) -> bool:
    if use.code.language not in ("sh", "bash") or not intent.only_prints(use):
        return False
    return all(output.stream != "stdout" for output in use.facts.outputs)
