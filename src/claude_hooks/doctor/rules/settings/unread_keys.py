"""Finding the keys that Claude Code ignores, and deciding what each was probably written for."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

from claude_hooks.doctor.problem import MOST_FINDINGS, Fix, Problem, at
from claude_hooks.doctor.rules.settings.losses import hook_at
from claude_hooks.doctor.rules.settings.repairs import milliseconds_to_seconds
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.jsontext.edits import Delete, Edit, Put, Rename
from claude_hooks.settings.source import SETTINGS_LAYERS, Source
from claude_hooks.settings.validation import handler_schema
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.keys import KEYS
from claude_hooks.spec.schema import HANDLERS
from claude_hooks.wording import closest, fold

Verdict = Literal["misspelt", "misplaced", "ineffective", "unknown"]

_TOP_KEYS = frozenset(name for name in KEYS if "." not in name)
_PERMISSION_KEYS = frozenset(name.removeprefix("permissions.") for name in KEYS if "." in name)
_GROUP_KEYS = frozenset(("matcher", "hooks"))
_FIELDS_BY_TYPE = {kind: frozenset(schema["properties"]) for kind, schema in HANDLERS.items()}
_HANDLER_FIELDS = frozenset().union(*_FIELDS_BY_TYPE.values())
_HANDLER_OPTIONS = _FIELDS_BY_TYPE["command"] - {"type", "command", "args"}
_LABELS = ("description", "comment", "name", "id", "note", "notes", "title", "label")
_VARIABLE_NAME = r"[A-Z]+(_[A-Z0-9]+)+"

_AS_ALLOW_RULES = 'in "permissions", as "allow" rules'
_AS_DENY_RULES = 'in "permissions", as "deny" rules'
_AS_HOOK_SWITCH = 'at the top level, as "disableAllHooks"'
_SET_ELSEWHERE = {
    "mcpServers": "in .mcp.json",
    "allowedTools": _AS_ALLOW_RULES,
    "allowedCommands": _AS_ALLOW_RULES,
    "disallowedTools": _AS_DENY_RULES,
    "deniedTools": _AS_DENY_RULES,
    "blockedCommands": _AS_DENY_RULES,
    "ignorePatterns": 'in "permissions", as Read(...) rules under "deny"',
    "permissionMode": 'in "permissions", as "defaultMode"',
    "disableHooks": _AS_HOOK_SWITCH,
    "hooksEnabled": _AS_HOOK_SWITCH,
    "enableHooks": _AS_HOOK_SWITCH,
}


class _Feature(NamedTuple):
    """Something that people ask of a hook with a field that does not exist."""

    key_pattern: str
    """Searched for in the key, without its case and separators."""
    cost: str
    remedy: str


_FEATURES = (
    _Feature(
        "enable|disable|^active|^skip$",
        cost="The hook still runs.",
        remedy="use `claude-hooks disable`, or remove the hook",
    ),
    _Feature(
        "timeout|deadline",
        cost="The default timeout applies.",
        remedy='write "timeout", in seconds',
    ),
    _Feature(
        "background|detach|^sync|wait",
        cost="Claude Code waits for the hook.",
        remedy='write "async": true',
    ),
    _Feature(
        "block|fail|error|retr|required",
        cost="A failing hook lets the action go ahead.",
        remedy='exit with 2, or set "onFailure"',
    ),
    _Feature(
        "order|priority|parallel|sequen|serial|depend|^after|^before",
        cost="Matching hooks all start at once.",
        remedy="call the steps in order from one script",
    ),
    _Feature(
        "^env|cwd|dir",
        cost="The hook gets Claude Code's own folder and environment.",
        remedy="set them in the command",
    ),
    _Feature(
        "file|path|glob|pattern|filter|match|regex|when|condition|tool|event|clude|extension"
        "|only|unless",
        cost="The hook runs without this filter.",
        remedy='filter with "matcher" and "if", or in the script',
    ),
)


class _Object(NamedTuple):
    """An object in a settings file, with the keys that Claude Code reads in it."""

    kind: Literal["top", "permissions", "env", "group", "handler"]
    path: JsonPath
    members: dict[str, Any]
    known_keys: frozenset[str]


class _UnreadKey(NamedTuple):
    source: Source
    parent: _Object
    name: str

    @property
    def path(self) -> JsonPath:
        return (*self.parent.path, self.name)

    @property
    def value(self) -> Any:
        return self.parent.members[self.name]

    @property
    def is_in_hook(self) -> bool:
        return self.parent.kind in ("group", "handler")

    def problem(
        self,
        message: str,
        remedy: str,
        *,
        cost: str = "Claude Code ignores the key.",
        edits: tuple[Edit, ...] = (),
        safe: bool = False,
    ) -> Problem:
        fix = Fix(self.source.path, edits, safe=safe) if edits else None
        where = at(self.source, self.path, key=True)
        return Problem(where, message, cost, remedy, effect="no-effect", fix=fix)


class _Destination(NamedTuple):
    """Where a misplaced key belongs."""

    description: str
    paths: tuple[JsonPath, ...] = ()
    """Empty if the key cannot simply be moved."""


def unread_keys(snapshot: Snapshot, verdict: Verdict) -> Iterator[Problem]:
    """The problems of the unread keys with this verdict. Each key has exactly one."""
    return (problem for given, problem in snapshot.derived(_judge_all) if given == verdict)


def _judge_all(snapshot: Snapshot) -> list[tuple[Verdict, Problem]]:
    judged = []
    for key in islice(_find_all(snapshot), MOST_FINDINGS):
        verdict, problem = _judge(key)
        hook = hook_at(snapshot, key.source, key.path)
        judged.append((verdict, problem._replace(hook=hook)))
    return judged


def _find_all(snapshot: Snapshot) -> Iterator[_UnreadKey]:
    for source in snapshot.sources:
        reported = _paths_of_misplaced_hooks(source)
        for parent in (*_settings_objects(source), *_hook_objects(source)):
            for name in sorted(parent.members.keys() - parent.known_keys):
                key = _UnreadKey(source, parent, name)
                is_event = parent.kind == "top" and name in EVENTS
                if not _is_comment(name) and not is_event and key.path not in reported:
                    yield key


def _paths_of_misplaced_hooks(source: Source) -> set[JsonPath]:
    """The outer two keys above hooks that are in the wrong place. Another rule reports those."""
    paths = set()
    for violation in source.violations:
        if violation.kind == "stray-hooks":
            paths.add(violation.path[:1])
            paths.add(violation.path[:2])
    return paths


def _settings_objects(source: Source) -> Iterator[_Object]:
    if source.layer not in SETTINGS_LAYERS or not isinstance(source.value, dict):
        return
    yield _Object("top", (), source.value, _TOP_KEYS)
    permissions = source.value.get("permissions")
    if isinstance(permissions, dict):
        yield _Object("permissions", ("permissions",), permissions, _PERMISSION_KEYS)
    env = source.value.get("env")
    if isinstance(env, dict):
        # Any name may be a variable, except that of a setting in camel case.
        variables = frozenset(name for name in env if name not in _TOP_KEYS or name.islower())
        yield _Object("env", ("env",), env, variables)


def _hook_objects(source: Source) -> list[_Object]:
    objects: dict[JsonPath, _Object] = {}
    for hook in source.hooks:
        if hook.group is hook.handler:
            continue
        # If a required key is missing, an unread one is most likely that key, and the violation
        # already names it.
        if not hook.handler.keys() >= set(handler_schema(hook.handler)["required"]):
            continue
        fields = _FIELDS_BY_TYPE.get(str(hook.handler["type"]), _HANDLER_FIELDS)
        objects[hook.group_path] = _Object("group", hook.group_path, hook.group, _GROUP_KEYS)
        objects[hook.path] = _Object("handler", hook.path, hook.handler, fields)
    return list(objects.values())


def _is_comment(name: str) -> bool:
    return name in _LABELS or not name[:1].isalpha() or name.startswith("x-")


def _judge(key: _UnreadKey) -> tuple[Verdict, Problem]:
    if destination := _destination(key):
        if key.value or key.value is False:
            return "misplaced", _misplaced(key, destination)
        message = f'"{key.name}" belongs {destination.description}, but is empty'
        return "unknown", key.problem(message, "delete it")
    if problem := _misspelt(key):
        return "misspelt", problem
    if problem := _ineffective(key):
        return "ineffective", problem
    remedy = "delete it, unless another tool or a newer Claude Code reads it"
    return "unknown", key.problem(_no_such_key(key), remedy)


def _no_such_key(key: _UnreadKey) -> str:
    return f'Claude Code has no key "{key.name}" here'


def _destination(key: _UnreadKey) -> _Destination | None:
    if key.is_in_hook:
        return _destination_in_hook(key)
    name, kind = key.name, key.parent.kind
    if kind == "top" and name in _PERMISSION_KEYS:
        return _Destination('in "permissions"', (("permissions", name),))
    if kind in ("permissions", "env") and name in _TOP_KEYS:
        return _Destination("at the top level", ((name,),))
    if name in _SET_ELSEWHERE:
        return _Destination(_SET_ELSEWHERE[name])
    if kind == "top" and re.fullmatch(_VARIABLE_NAME, name):
        return _Destination('in "env"', (("env", name),))
    return None


def _destination_in_hook(key: _UnreadKey) -> _Destination | None:
    parent = key.parent
    if parent.kind == "group" and key.name in _HANDLER_OPTIONS:
        indexes = range(len(parent.members["hooks"]))
        paths = tuple((*parent.path, "hooks", index, key.name) for index in indexes)
        return _Destination("in each handler", paths)
    if parent.kind == "handler" and key.name == "matcher":
        group_path = parent.path[:-2]
        # In the group it would filter any other handlers too.
        if len(lookup(key.source.value, parent.path[:-1])) != 1:
            return _Destination("in the group")
        return _Destination("in the group", ((*group_path, "matcher"),))
    return None


def _misplaced(key: _UnreadKey, destination: _Destination) -> Problem:
    edits: tuple[Edit, ...] = ()
    if destination.paths and all(_is_vacant(key.source, path) for path in destination.paths):
        copies = [Put(path, key.value) for path in destination.paths]
        edits = (*copies, Delete(key.path))
    cost = "Claude Code ignores it here."
    if key.name in ("if", "matcher"):
        cost = "Claude Code ignores it here, so the hook runs unfiltered."
    message = f'"{key.name}" belongs {destination.description}'
    return key.problem(message, "move it there", cost=cost, edits=edits)


def _is_vacant(source: Source, path: JsonPath) -> bool:
    parent = lookup(source.value, path[:-1], {})
    return isinstance(parent, dict) and path[-1] not in parent


def _misspelt(key: _UnreadKey) -> Problem | None:
    # Neither a field of another type of handler nor a timeout in milliseconds is a typo.
    if key.name in _HANDLER_FIELDS or _is_timeout_ms(key):
        return None
    correct_name = _closest_key(key.name, key.parent.known_keys)
    if not correct_name:
        return None
    edits: tuple[Edit, ...] = ()
    if correct_name not in key.parent.members:
        edits = (Rename(key.path, correct_name),)
    return key.problem(
        message=f'"{key.name}" is not a key that Claude Code reads, but "{correct_name}" is',
        remedy=f'write "{correct_name}"',
        edits=edits,
        safe=fold(key.name) == fold(correct_name),
    )


@lru_cache(1024)
def _closest_key(name: str, known_keys: Collection[str]) -> str | None:
    length = len(fold(name))
    of_similar_length = (known for known in known_keys if abs(len(known) - length) <= 2)
    return closest(name, of_similar_length, cutoff=0.84)


def _ineffective(key: _UnreadKey) -> Problem | None:
    if not key.is_in_hook or _asks_for_default(key):
        return None
    members = key.parent.members
    if key.name in _HANDLER_FIELDS and key.value is not False and "type" in members:
        message = f'a handler of type {members["type"]} has no "{key.name}"'
        return key.problem(message, "delete it", edits=(Delete(key.path),))
    for feature in _FEATURES:
        if re.search(feature.key_pattern, fold(key.name)):
            edits = _convert_timeout(key)
            return key.problem(_no_such_key(key), feature.remedy, cost=feature.cost, edits=edits)
    return None


def _asks_for_default(key: _UnreadKey) -> bool:
    """`"enabled": true` and `"disabled": false` ask for what happens anyway."""
    if "able" not in key.name:
        return False
    if key.name.startswith("dis"):
        return key.value is False
    return key.value is True


def _is_timeout_ms(key: _UnreadKey) -> bool:
    return fold(key.name) == "timeoutms"


def _convert_timeout(key: _UnreadKey) -> tuple[Edit, ...]:
    """Edits that replace a `timeout_ms` with a `timeout`. Any other key gets none."""
    if not _is_timeout_ms(key) or "timeout" in key.parent.members:
        return ()
    if type(key.value) is not int or key.value <= 0:
        return ()
    seconds = milliseconds_to_seconds(key.value)
    return Put((*key.parent.path, "timeout"), seconds), Delete(key.path)
