"""Keys"""

import re
from collections.abc import Iterator

from claude_hooks.doctor.problem import Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import SETTINGS, USER_SETTINGS, example
from claude_hooks.doctor.rules.settings.unread_keys import unread_keys
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.source import SETTINGS_LAYERS, Source
from claude_hooks.spec.keys import KEYS, MODES_IGNORED_IN_PROJECTS

_SCOPE_NAMES = {"claude.json": "~/.claude.json", "flag": "a --settings file"}
_VARIABLE = r"\$\{?([A-Z_][A-Z0-9_]*)"


@rule("warning", infers_intent=True, bad=example(timeOut=30), good=example(timeout=30))
def misspelt_key(snapshot: Snapshot) -> Iterator[Problem]:
    """A key looks like a misspelling of one that Claude Code reads.

    Claude Code silently ignores unknown keys. So a group with `matchers` in place of `matcher`
    runs for every tool, and deny rules under `permission` in place of `permissions` deny nothing.
    """
    return unread_keys(snapshot, "misspelt")


@rule(
    "warning",
    bad={SETTINGS: {"deny": ["Read(.env)"]}},
    good={SETTINGS: {"permissions": {"deny": ["Read(.env)"]}}},
)
def misplaced_key(snapshot: Snapshot) -> Iterator[Problem]:
    """A key is in the wrong object or file.

    `if` and `timeout` belong to a handler, `matcher` to its group, `deny` to `permissions`, and
    `mcpServers` to `.mcp.json`. Anywhere else they are ignored.
    """
    return unread_keys(snapshot, "misplaced")


@rule("warning", infers_intent=True, bad=example(enabled=False), good=example())
def ineffective_key(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook has a field that looks like an option, but does nothing.

    There is no `enabled`, `timeout_ms`, `cwd` or `order`. `once` works only in a skill's
    frontmatter, and `async` only on a command.
    """
    yield from unread_keys(snapshot, "ineffective")
    for hook in snapshot.hooks:
        if hook.handler.get("once") is True and hook.source.layer != "skill":
            yield Problem(
                at(hook.source, (*hook.path, "once"), key=True),
                message='"once" works only in the frontmatter of a skill',
                cost="The hook runs every time.",
                remedy="have the script leave a marker file for the session, and delete the key",
                effect="no-effect",
                hook=hook,
            )


@rule(
    "note",
    bad={SETTINGS: {"telemetry": False}},
    good={SETTINGS: {"_comment": "Remarks like this one are fine."}},
)
def unknown_key(snapshot: Snapshot) -> Iterator[Problem]:
    """A key is not known to Claude Code.

    It does no harm. Keys that start with `_`, `$`, `//` or `x-`, and labels such as `description`,
    are not reported.
    """
    return unread_keys(snapshot, "unknown")


@rule(
    "warning",
    bad={SETTINGS: {"autoMode": {"allow": ["Running the tests"]}}},
    good={USER_SETTINGS: {"autoMode": {"allow": ["Running the tests"]}}},
)
def wrong_scope(snapshot: Snapshot) -> Iterator[Problem]:
    """A setting is in a file where Claude Code ignores it.

    Some keys count only in managed or user settings, and a project cannot choose the permission
    modes `auto` and `bypassPermissions`.
    """
    for source in snapshot.sources:
        # Nothing tells which scope a file that is linted on its own is meant for.
        is_lone_file = source.layer == "flag" and not snapshot.on_machine
        if source.layer not in SETTINGS_LAYERS or is_lone_file:
            continue
        yield from _keys_of_other_scopes(source)
        mode_path = ("permissions", "defaultMode")
        mode = lookup(source.validation.kept, mode_path)
        if source.layer in ("project", "local") and mode in MODES_IGNORED_IN_PROJECTS:
            message = f'the mode "{mode}" can be chosen only in user or managed settings'
            yield _ignored_in_scope(source, mode_path, message)


def _keys_of_other_scopes(source: Source) -> Iterator[Problem]:
    settings = source.validation.kept
    paths: list[tuple[str, ...]] = [(name,) for name in settings if "." not in name]
    paths += [("permissions", name) for name in settings.get("permissions", {})]
    for path in paths:
        key = KEYS.get(".".join(path))
        if key and not key.counts_in(source.layer) and lookup(settings, path):
            scopes = _SCOPE_NAMES.get(key.scopes, f"{key.scopes.replace(',', ' or ')} settings")
            yield _ignored_in_scope(source, path, f'"{path[-1]}" is read only from {scopes}')


def _ignored_in_scope(source: Source, path: JsonPath, message: str) -> Problem:
    return Problem(
        at(source, path, key=True),
        message=message,
        cost=f"Claude Code ignores it in {source.layer} settings.",
        remedy="move it there, or delete it",
        effect="no-effect",
    )


@rule(
    "warning",
    bad={SETTINGS: {"env": {"PYTHONPATH": "$PYTHONPATH:src"}}},
    good={SETTINGS: {"env": {"PYTHONPATH": "src"}}},
)
def unexpanded_env(snapshot: Snapshot) -> Iterator[Problem]:
    """A value in `env` uses a variable, which Claude Code does not expand.

    Values are taken as they are, so `"PATH": "$HOME/bin:$PATH"` leaves hooks with no usable PATH.
    Reported for PATH, and for a value that names its own variable.
    """
    remedy = "write the value out, or export it to $CLAUDE_ENV_FILE from a SessionStart hook"
    for source in snapshot.sources:
        env = lookup(source.value, ("env",))
        if not isinstance(env, dict):
            continue
        for name, value in env.items():
            if not isinstance(value, str):
                continue
            variables = re.findall(_VARIABLE, value)
            if variables and (name in variables or name == "PATH"):
                yield Problem(
                    at(source, ("env", name)),
                    message=f'"env" does not expand ${variables[0]}',
                    cost=f"Hooks and commands get {name} with the dollar sign and the name in it.",
                    remedy=remedy,
                    effect="fails-open",
                )
