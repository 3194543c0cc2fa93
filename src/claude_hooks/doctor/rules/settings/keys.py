"""Keys"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

from claude_hooks.doctor.problem import MOST_FINDINGS, Fix, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.rules.settings.losses import hook_at
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.jsontext.edits import Delete, Edit, Put, Rename
from claude_hooks.settings.source import SETTINGS_LAYERS, Source
from claude_hooks.settings.validation import handler_schema
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.keys import KEYS, MODES_IGNORED_IN_PROJECTS
from claude_hooks.spec.schema import HANDLERS
from claude_hooks.wording import closest, fold

_FILE = ".claude/settings.json"
_TOP = frozenset(name for name in KEYS if "." not in name)
_PERMISSIONS = frozenset(name.removeprefix("permissions.") for name in KEYS if "." in name)
_GROUP = frozenset(("matcher", "hooks"))
_FIELDS = {kind: frozenset(shape["properties"]) for kind, shape in HANDLERS.items()}
_ANY_FIELD = frozenset().union(*_FIELDS.values())
_MOVABLE = _FIELDS["command"] - {"type", "command", "args"}
_LABELS = ("description", "comment", "name", "id", "note", "notes", "title", "label")
_OTHER_HOMES = {
    "mcpServers": "in .mcp.json",
    **dict.fromkeys(("allowedTools", "allowedCommands"), 'in "permissions", as "allow" rules'),
    **dict.fromkeys(("disallowedTools", "deniedTools", "blockedCommands"), 'in "permissions", as "deny" rules'),
    "ignorePatterns": 'in "permissions", as Read(...) rules under "deny"',
    "permissionMode": 'in "permissions", as "defaultMode"',
    **dict.fromkeys(("disableHooks", "hooksEnabled", "enableHooks"), 'at the top level, as "disableAllHooks"'),
}
# What an invented field of a hook asks for, and how to get that.
_WISHES = (
    ("enable|disable|^active|^skip$", "The hook still runs.", "use `claude-hooks disable`, or remove the hook"),
    ("timeout|deadline", "The default timeout applies.", 'write "timeout", in seconds'),
    ("background|detach|^sync|wait", "Claude Code waits for the hook.", 'write "async": true'),
    ("block|fail|error|retr|required", "A failing hook lets the action go ahead.", 'exit with 2, or set "onFailure"'),
    (
        "order|priority|parallel|sequen|serial|depend|^after|^before",
        "Matching hooks all start at once.",
        "call the steps in order from one script",
    ),
    ("^env|cwd|dir", "The hook gets Claude Code's own folder and environment.", "set them in the command"),
    (
        "file|path|glob|pattern|filter|match|regex|when|condition|tool|event|clude|extension|only|unless",
        "The hook runs without this filter.",
        'filter with "matcher" and "if", or in the script',
    ),
)
_Verdict = Literal["misspelt", "misplaced", "ineffective", "unknown"]


class _Stranger(NamedTuple):
    """A key that Claude Code does not read in the object where it stands."""

    source: Source
    path: JsonPath
    owner: dict[str, Any]
    known: frozenset[str]

    @property
    def key(self) -> str:
        return str(self.path[-1])


def _strangers(snapshot: Snapshot) -> Iterator[_Stranger]:
    for source in snapshot.sources:
        objects: dict[JsonPath, tuple[Any, frozenset[str]]] = {}
        if source.layer in SETTINGS_LAYERS:
            objects = {
                (): (source.value, _TOP),
                ("permissions",): (lookup(source.value, ("permissions",)), _PERMISSIONS),
            }
            if isinstance(env := lookup(source.value, ("env",)), dict):
                objects["env",] = env, frozenset(name for name in env if name not in _TOP or name.islower())
        for hook in source.hooks:
            # Where a required key is missing, a stray one is most likely that key, and the violation names it.
            if hook.group is not hook.handler and hook.handler.keys() >= {*handler_schema(hook.handler)["required"]}:
                objects[hook.group_path] = hook.group, _GROUP
                objects[hook.path] = hook.handler, _FIELDS.get(str(hook.handler["type"]), _ANY_FIELD)
        strays = {
            violation.path[:steps]
            for violation in source.violations
            if violation.kind == "stray-hooks"
            for steps in (1, 2)
        }
        for path, (owner, known) in objects.items():
            for key in sorted(owner.keys() - known) if isinstance(owner, dict) else ():
                is_remark = key in _LABELS or not key[:1].isalpha() or key.startswith("x-")
                is_reported = (*path, key) in strays or (not path and key in EVENTS)
                if not is_remark and not is_reported:
                    yield _Stranger(source, (*path, key), owner, known)


def _judged(snapshot: Snapshot) -> list[tuple[_Verdict, Problem]]:
    judged = []
    for stranger in islice(_strangers(snapshot), MOST_FINDINGS):
        verdict, problem = _misplaced(stranger) or _misspelt(stranger) or _invented(stranger)
        judged.append((verdict, problem._replace(hook=hook_at(snapshot, stranger.source, stranger.path))))
    return judged


def _problem(
    stranger: _Stranger, message: str, remedy: str, *edits: Edit, safe: bool = False, cost: str = ""
) -> Problem:
    source = stranger.source
    fix = Fix(source.path, edits, safe=safe) if edits else None
    where = at(source, stranger.path, key=True)
    return Problem(where, message, cost or "Claude Code ignores the key.", remedy, "no-effect", fix)


def _misplaced(stranger: _Stranger) -> tuple[_Verdict, Problem] | None:
    source, path, owner, known = stranger
    key, value = stranger.key, owner[stranger.key]
    targets: list[JsonPath] = []
    if known is _GROUP and key in _MOVABLE:
        home, targets = "in each handler", [(*path[:-1], "hooks", index, key) for index in range(len(owner["hooks"]))]
    elif path[0] == "hooks" and key == "matcher":
        home = "in the group"
        targets = [(*path[:-3], key)] if len(lookup(source.value, path[:-2])) == 1 else []
    elif known is _TOP and key in _PERMISSIONS:
        home, targets = 'in "permissions"', [("permissions", key)]
    elif path[0] in ("permissions", "env") and key in _TOP:
        home, targets = "at the top level", [(key,)]
    elif path[0] != "hooks" and key in _OTHER_HOMES:
        home = _OTHER_HOMES[key]
    elif known is _TOP and re.fullmatch(r"[A-Z]+(_[A-Z0-9]+)+", key):
        home, targets = 'in "env"', [("env", key)]
    else:
        return None
    if not value and value is not False:
        return "unknown", _problem(stranger, f'"{key}" belongs {home}, but is empty', "delete it")
    is_free = all(isinstance(owner := lookup(source.value, to[:-1], {}), dict) and key not in owner for to in targets)
    edits: list[Edit] = [*(Put(to, value) for to in targets), Delete(path)] if targets and is_free else []
    cost = "Claude Code ignores it here" + (", so the hook runs unfiltered." if key in ("if", "matcher") else ".")
    return "misplaced", _problem(stranger, f'"{key}" belongs {home}', "move it there", *edits, cost=cost)


@lru_cache(1024)
def _meant(key: str, known: Collection[str]) -> str | None:
    return closest(key, (name for name in known if abs(len(name) - len(fold(key))) <= 2), 0.84)


def _misspelt(stranger: _Stranger) -> tuple[_Verdict, Problem] | None:
    key = stranger.key
    meant = None if key in _ANY_FIELD or fold(key) == "timeoutms" else _meant(key, stranger.known)
    if not meant:
        return None
    edits = () if meant in stranger.owner else (Rename(stranger.path, meant),)
    message = f'"{key}" is not a key that Claude Code reads, but "{meant}" is'
    return "misspelt", _problem(stranger, message, f'write "{meant}"', *edits, safe=fold(key) == fold(meant))


def _invented(stranger: _Stranger) -> tuple[_Verdict, Problem]:
    key, value = stranger.key, stranger.owner[stranger.key]
    message = f'Claude Code has no key "{key}" here'
    asks_for_default = value is (not key.startswith("dis")) and "able" in key
    if stranger.path[0] == "hooks" and not asks_for_default:
        if key in _ANY_FIELD and value is not False and "type" in stranger.owner:
            message = f'a handler of type {stranger.owner["type"]} has no "{key}"'
            return "ineffective", _problem(stranger, message, "delete it", Delete(stranger.path))
        for pattern, cost, remedy in _WISHES:
            if re.search(pattern, fold(key)):
                return "ineffective", _problem(stranger, message, remedy, *_in_seconds(stranger), cost=cost)
    return "unknown", _problem(stranger, message, "delete it, unless another tool or a newer Claude Code reads it")


def _in_seconds(stranger: _Stranger) -> tuple[Edit, ...]:
    value, path = stranger.owner[stranger.key], stranger.path
    if fold(stranger.key) != "timeoutms" or type(value) is not int or value <= 0 or "timeout" in stranger.owner:
        return ()
    return Put((*path[:-1], "timeout"), value / 1000 if value % 1000 else value // 1000), Delete(path)


def _with_verdict(snapshot: Snapshot, wanted: _Verdict) -> Iterator[Problem]:
    return (problem for verdict, problem in snapshot.derived(_judged) if verdict == wanted)


@rule("warning", infers_intent=True, bad=example(timeOut=30), good=example(timeout=30))
def misspelt_key(snapshot: Snapshot) -> Iterator[Problem]:
    """A key is nearly one that Claude Code reads.

    Unknown keys are ignored without a word. A group with `matchers` runs for every tool, and nothing in `permission`
    is denied.
    """
    return _with_verdict(snapshot, "misspelt")


@rule("warning", bad={_FILE: {"deny": ["Read(.env)"]}}, good={_FILE: {"permissions": {"deny": ["Read(.env)"]}}})
def misplaced_key(snapshot: Snapshot) -> Iterator[Problem]:
    """A key stands in the wrong object or file.

    `if` and `timeout` belong to a handler, `matcher` to its group, `deny` to `permissions`, and `mcpServers` to
    `.mcp.json`. Anywhere else they are ignored.
    """
    return _with_verdict(snapshot, "misplaced")


@rule("warning", infers_intent=True, bad=example(enabled=False), good=example())
def ineffective_key(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook has a field that asks for something, and does nothing.

    There is no `enabled`, `timeout_ms`, `cwd` or `order`. `once` works only in a skill's frontmatter, and `async` only
    on a command.
    """
    yield from _with_verdict(snapshot, "ineffective")
    for hook in snapshot.hooks:
        if hook.handler.get("once") is True and hook.source.layer != "skill":
            yield Problem(
                at(hook.source, (*hook.path, "once"), key=True),
                '"once" works only in the frontmatter of a skill',
                "The hook runs every time.",
                "have the script leave a marker file for the session, and delete the key",
                "no-effect",
                hook=hook,
            )


@rule("note", bad={_FILE: {"telemetry": False}}, good={_FILE: {"_comment": "Remarks like this one are fine."}})
def unknown_key(snapshot: Snapshot) -> Iterator[Problem]:
    """A key is not known to Claude Code.

    It does no harm. Keys that start with `_`, `$`, `//` or `x-`, and labels such as `description`, are not reported.
    """
    return _with_verdict(snapshot, "unknown")


@rule(
    "warning",
    bad={_FILE: {"autoMode": {"allow": ["Running the tests"]}}},
    good={"~/.claude/settings.json": {"autoMode": {"allow": ["Running the tests"]}}},
)
def wrong_scope(snapshot: Snapshot) -> Iterator[Problem]:
    """A setting is read only from another scope.

    Some keys count only in managed or user settings, and a project cannot choose the permission modes `auto` and
    `bypassPermissions`.
    """
    for source in snapshot.sources:
        # Nothing tells which scope a file that is linted on its own is meant for.
        if source.layer not in SETTINGS_LAYERS or (source.layer == "flag" and not snapshot.on_machine):
            continue
        kept = source.validation.kept
        permissions = kept.get("permissions", {})
        paths: list[tuple[str, ...]] = [(key,) for key in kept if "." not in key]
        for path in (*paths, *(("permissions", key) for key in permissions)):
            key = KEYS.get(".".join(path))
            if key and not key.counts_in(source.layer) and lookup(kept, path):
                homes = {"claude.json": "~/.claude.json", "flag": "a --settings file"}
                home = homes.get(key.scopes, f"{key.scopes.replace(',', ' or ')} settings")
                yield _ignored_here(source, path, f'"{path[-1]}" is read only from {home}')
        if source.layer in ("project", "local") and permissions.get("defaultMode") in MODES_IGNORED_IN_PROJECTS:
            message = f'the mode "{permissions["defaultMode"]}" can be chosen only in user or managed settings'
            yield _ignored_here(source, ("permissions", "defaultMode"), message)


def _ignored_here(source: Source, path: JsonPath, message: str) -> Problem:
    cost = f"Claude Code ignores it in {source.layer} settings."
    return Problem(at(source, path, key=True), message, cost, "move it there, or delete it", "no-effect")


@rule("warning", bad={_FILE: {"env": {"PYTHONPATH": "$PYTHONPATH:src"}}}, good={_FILE: {"env": {"PYTHONPATH": "src"}}})
def unexpanded_env(snapshot: Snapshot) -> Iterator[Problem]:
    """A value in `env` counts on a variable being expanded.

    Values are taken as they are, so `"PATH": "$HOME/bin:$PATH"` leaves hooks with no usable PATH. Reported for
    PATH, and for a value that names its own variable.
    """
    for source in snapshot.sources:
        env = lookup(source.value, ("env",))
        for name, value in env.items() if isinstance(env, dict) else ():
            used = re.findall(r"\$\{?([A-Z_][A-Z0-9_]*)", value) if isinstance(value, str) else []
            if used and (name in used or name == "PATH"):
                yield Problem(
                    at(source, ("env", name)),
                    f'"env" does not expand ${used[0]}',
                    f"Hooks and commands get {name} with the dollar sign and the name in it.",
                    "write the value out, or export it to $CLAUDE_ENV_FILE from a SessionStart hook",
                    "fails-open",
                )
