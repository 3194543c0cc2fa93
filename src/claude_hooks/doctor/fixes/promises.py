"""The two promises that fixes keep, checked for every rule by comparing the set-up before and after.

1. No fix brings in an error, or wakes a hook that blocks everything.
2. No safe fix lets more happen without asking, or changes what a working hook runs.

For the second, a file that the client drops counts as if it loaded. So what stands validly in it may come back, and
nothing is let in under cover of the dropped file.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from claude_hooks.dispatch.matching.firing import identity
from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.fixes import behaviour
from claude_hooks.doctor.fixes.approving import may_approve
from claude_hooks.doctor.fixes.behaviour import Version
from claude_hooks.doctor.fixes.loosening import InForce, Loosening, loosenings
from claude_hooks.doctor.fixes.state import State
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.source import Hook, Source
from claude_hooks.spec.keys import MODES_IGNORED_IN_PROJECTS

# A program finds other programs and libraries through these, whether or not it names them.
_SEARCH_VARIABLES = ("PATH", "PYTHONPATH", "NODE_OPTIONS", "BASH_ENV", "CLAUDE_CODE_SHELL_PREFIX")


class Breach(NamedTuple):
    reason: str
    """A sentence that starts with "it would"."""
    subjects: tuple[Hashable, ...] = ()
    """Where to look first for the fix that is to blame: the origins of hooks, scripts, and places in settings."""
    finding: Finding | None = None
    """The new finding, whose own fix may set things right."""


def new_errors(before: State, after: State, fixed: list[Finding]) -> Iterator[Breach]:
    """Breaches of the first promise. `fixed` are the findings of `before` whose fixes were made."""
    for name in after.snapshot.failed_rules.keys() - before.snapshot.failed_rules.keys():
        yield Breach(f"it would give a result that the rule {name} fails to check")
    for hook in after.snapshot.hooks:
        if (blocker := after.blocker(hook)) and not _blocked_already(before, after, hook):
            reason = f"it would wake {_name(after, hook)}, which blocks everything: {_describe(blocker)}"
            yield Breach(reason, _subjects(after, hook), blocker)
    # One that has just been fixed is no excuse for another with the same words.
    known = Counter(map(_error_key, before.all_findings)) - Counter(map(_error_key, fixed))
    for finding in after.all_findings:
        if finding.severity != "error":
            continue
        known[_error_key(finding)] -= 1
        if known[_error_key(finding)] < 0:
            subjects = _subjects(after, finding.problem.hook)
            yield Breach(f"it would bring in an error: {_describe(finding)}", subjects, finding)


def _error_key(finding: Finding) -> Hashable:
    return finding.rule.name, finding.problem.where.file, finding.problem.message


def _blocked_already(before: State, after: State, hook: Hook) -> bool:
    """Another failure may have kept it from getting that far."""
    old = before.counterpart(hook, after)
    return old is not None and before.blocker(old) is not None and before.failures(old) <= after.failures(hook)


def new_risks(before: State, after: State) -> Iterator[Breach]:
    """Breaches of the second promise."""
    in_force = _in_force(before.whole)
    for old, new in after.sources_changed_since(before):
        for loosening in loosenings(old.validation.kept, new.validation.kept, in_force):
            yield Breach(f"it would {_effect(loosening)}", _places(new, loosening))
        if old.dropped_by and not new.dropped_by:
            yield from _sweeping_returns(before, new)
    for hook in before.whole.hooks:
        if _is_valid(hook) and (why := _why_hook_changes(before, after, hook)):
            yield Breach(f"it would change {_name(before, hook)}: {why}", _subjects(before, hook))
    yield from changed_code(before, after)
    for hook in after.whole.hooks:
        if _is_valid(hook):
            yield from _new_reach(before, after, hook)


def _in_force(snapshot: Snapshot) -> InForce:
    mode, denied = None, []
    for source in snapshot.setup.layers:
        permissions = source.validation.kept.get("permissions", {})
        if not _is_ignored_mode(source, permissions.get("defaultMode")):
            mode = permissions.get("defaultMode", mode)
        denied += permissions.get("deny", [])
    return InForce(mode, tuple(denied))


def _is_ignored_mode(source: Source, mode: str | None) -> bool:
    return source.layer in ("project", "local") and mode in MODES_IGNORED_IN_PROJECTS


def _sweeping_returns(before: State, source: Source) -> Iterator[Breach]:
    """What stands in a dropped file, and would do away with more than the file brings back."""
    settings = source.settings
    mode = lookup(settings, ("permissions", "defaultMode"))
    if mode == "bypassPermissions" and not _is_ignored_mode(source, mode):
        yield Breach('it would load a file that sets the mode "bypassPermissions"')
    if settings.get("disableAllHooks"):
        yield Breach('it would load a file that sets "disableAllHooks"')
    if not settings.get("env"):
        return
    from claude_hooks.settings.merging import javascript_text

    environment = {**before.whole.places.machine.env, **before.whole.setup.merged.get("env", {})}
    changed = [name for name, value in settings["env"].items() if environment.get(name) != javascript_text(value)]
    for hook in before.whole.derived(hooks.running):
        for name in changed:
            if name in environment and (name in _SEARCH_VARIABLES or name in hooks.code(before.whole, hook)):
                yield Breach(f"it would load a file that changes {name} for {_name(before, hook)}")


def _is_valid(hook: Hook) -> bool:
    """Whether some call starts the hook, provided that its file loads and hooks are on."""
    if hook.dropped_by and not hook.source.dropped_by:
        return False
    return hook.path not in _invalid_handlers(hook.source) and hooks.can_fire(hook)


@lru_cache(16)
def _invalid_handlers(source: Source) -> set[JsonPath]:
    return {entry.path for entry in source.validation.entries if entry.violation}


def _is_on(snapshot: Snapshot, hook: Hook) -> bool:
    off = snapshot.firing.why_off(hook)
    return off is None or off.kind == "duplicate"


def _why_hook_changes(before: State, after: State, hook: Hook) -> str | None:
    fixed = after.counterpart(hook, before)
    if fixed is None or not _is_valid(fixed):
        return "it would no longer run"
    if _is_on(before.whole, hook) and not _is_on(after.whole, fixed):
        return "it would be switched off"
    old, new = Version(before.whole, hook), Version(after.whole, fixed)
    if why := behaviour.why_does_less(old, new):
        return why
    if hook.source.dropped_by:
        return None
    replaced_before = before.whole.derived(_replacing_copies).get(id(hook.handler), [])
    known_copies = set(map(before.origin, replaced_before))
    for copy in after.whole.derived(_replacing_copies).get(id(fixed.handler), []):
        # The copy takes over only for the calls that both match.
        if after.origin(copy) not in known_copies:
            same_calls = Version(after.whole, copy._replace(group=hook.group))
            if why := behaviour.why_does_less(old, same_calls):
                return f"the copy at {_place(after, copy)} would run in its place, and {why}"
    return None


def _replacing_copies(snapshot: Snapshot) -> dict[int, list[Hook]]:
    """For each handler, the later equal ones that the client runs instead for some call."""
    copies: dict[int, list[Hook]] = {}
    last: dict[Hashable, Hook] = {}
    for hook in reversed(snapshot.hooks):
        if hook.dropped_by or not hooks.can_fire(hook):
            continue
        for subject in hooks.subjects(hook):
            winner = last.setdefault((identity(hook), subject), hook)
            if winner is not hook:
                copies.setdefault(id(hook.handler), []).append(winner)
    return copies


def _new_reach(before: State, after: State, hook: Hook) -> Iterator[Breach]:
    new = Version(after.whole, hook)
    earlier = before.counterpart(hook, after)
    is_untouched = False
    if earlier is not None and _is_valid(earlier):
        was_switched_off = not earlier.source.dropped_by and not _is_on(before.whole, earlier)
        is_switched_on = was_switched_off and _is_on(after.whole, hook)
        is_untouched = not is_switched_on and behaviour.is_untouched(Version(before.whole, earlier), new)
    elif _is_marked_off(hook):
        yield Breach(f"it would wake {_name(after, hook)}, which is marked as disabled", _subjects(after, hook))
    if not is_untouched and may_approve(after.whole, hook):
        reason = f"it would let {_name(after, hook)}, which may answer allow, decide on more calls"
        yield Breach(reason, _subjects(after, hook))


def _is_marked_off(hook: Hook) -> bool:
    """The client ignores these fields, but they say what the author wants."""
    return any(part.get("enabled") is False or part.get("disabled") is True for part in (hook.group, hook.handler))


def changed_code(before: State, after: State) -> Iterator[Breach]:
    """The part of the second promise that also holds for a hook that does not run yet, as a later fix may wake it."""
    for hook in before.whole.hooks:
        if fixed := after.counterpart(hook, before):
            yield from _changed_code_of(before, after, hook, fixed)


def _changed_code_of(before: State, after: State, hook: Hook, fixed: Hook) -> Iterator[Breach]:
    old, new = Version(before.whole, hook), Version(after.whole, fixed)
    if why := behaviour.why_runs_other_code(old, new):
        yield Breach(f"it would change {_name(before, hook)}: {why}", _subjects(before, hook))
    if behaviour.replaces_fallback(old, new):
        reason = f"it would change {_name(before, hook)}: what follows its || would no longer run"
        yield Breach(reason, _subjects(before, hook))
    for script in behaviour.scripts_made_executable(old, new):
        if behaviour.is_kept_off(before.whole, script):
            yield Breach(f"it would switch on {script.name}, which a hook runs only if it is executable", (script,))


def _subjects(state: State, hook: Hook | None) -> tuple[Hashable, ...]:
    if hook is None:
        return ()
    return state.origin(hook), *hooks.scripts(state.whole, hook)


def _places(source: Source, loosening: Loosening) -> tuple[tuple[Path, JsonPath], ...]:
    path: JsonPath = tuple(loosening.key.split("."))
    places = [path]
    items = lookup(source.value, path)
    if isinstance(items, list):
        places += [(*path, index) for index, item in enumerate(items) if item == loosening.value]
    return tuple((source.path, place) for place in places)


def _effect(loosening: Loosening) -> str:
    if loosening.is_lost:
        return f"take away {loosening.shown}"
    if loosening.key == "permissions.allow":
        return f"allow {loosening.value} without asking"
    return f"put {loosening.shown} in force"


def _describe(finding: Finding) -> str:
    return f"{finding.problem.message} [{finding.rule.name}]"


def _name(state: State, hook: Hook) -> str:
    return f"the {hook.event} hook at {_place(state, hook)}"


def _place(state: State, hook: Hook) -> str:
    return f"{state.snapshot.places.show(hook.source.path)}:{hook.line}"
