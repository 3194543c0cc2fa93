"""The two promises that fixes keep, checked by comparing the set-up before and after any fix.

1. No fix brings in an error, or wakes a hook that blocks everything.
2. No safe fix lets more happen without asking, or changes what a working hook runs.

For the second, a file that the client drops counts as if it loaded. So its valid settings may come
back into force, but a fix cannot add a permission just because the file was dropped.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache
from pathlib import Path

from claude_hooks.dispatch.matching.firing import identity
from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.fixes import behaviour, same_code
from claude_hooks.doctor.fixes.approving import may_approve
from claude_hooks.doctor.fixes.behaviour import Version
from claude_hooks.doctor.fixes.breach import Breach, changed_hook, name_of, place_of, subjects_of
from claude_hooks.doctor.fixes.loosening import InForce, Loosening, loosenings
from claude_hooks.doctor.fixes.state import State
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.source import Hook, Source
from claude_hooks.spec.keys import MODES_IGNORED_IN_PROJECTS

# A program finds other programs and libraries through these, whether or not it names them.
_SEARCH_VARIABLES = ("PATH", "PYTHONPATH", "NODE_OPTIONS", "BASH_ENV", "CLAUDE_CODE_SHELL_PREFIX")


def new_errors(before: State, after: State, fixed: list[Finding]) -> Iterator[Breach]:
    """Breaches of the first promise. `fixed` are the findings of `before` whose fixes were made."""
    for name in after.snapshot.failed_rules.keys() - before.snapshot.failed_rules.keys():
        yield Breach(f"it would give a result that the rule {name} fails to check")
    for hook in after.snapshot.hooks:
        blocker = after.blocker(hook)
        if blocker and not _blocked_already(before, after, hook):
            name = name_of(after, hook)
            reason = f"it would wake {name}, which blocks everything: {_describe(blocker)}"
            yield Breach(reason, subjects_of(after, hook), blocker)
    # An error that has just been fixed is no excuse for another with the same message.
    known = Counter(map(_error_key, before.all_findings)) - Counter(map(_error_key, fixed))
    for finding in after.all_findings:
        if finding.severity != "error":
            continue
        known[_error_key(finding)] -= 1
        if known[_error_key(finding)] < 0:
            subjects = subjects_of(after, finding.problem.hook)
            yield Breach(f"it would bring in an error: {_describe(finding)}", subjects, finding)


def _error_key(finding: Finding) -> Hashable:
    return finding.rule.name, finding.problem.where.file, finding.problem.message


def _blocked_already(before: State, after: State, hook: Hook) -> bool:
    old = before.counterpart(hook, after)
    if old is None or before.blocker(old) is None:
        return False
    # A failure that is now fixed may have kept the hook from getting as far as blocking.
    return before.failures(old) <= after.failures(hook)


def new_risks(before: State, after: State) -> Iterator[Breach]:
    """Breaches of the second promise."""
    yield from _loosened_settings(before, after)
    for hook in before.whole.hooks:
        if not _is_valid(hook):
            continue
        if why := _why_hook_changes(before, after, hook):
            yield changed_hook(before, hook, why)
    yield from changed_code(before, after)
    for hook in after.whole.hooks:
        if _is_valid(hook):
            yield from _new_reach(before, after, hook)


def _loosened_settings(before: State, after: State) -> Iterator[Breach]:
    in_force = _in_force(before.whole)
    for old, new in after.sources_changed_since(before):
        for loosening in loosenings(old.validation.kept, new.validation.kept, in_force):
            yield Breach(f"it would {_effect(loosening)}", _places(new, loosening))
        if old.dropped_by and not new.dropped_by:
            yield from _risks_of_loading(before, new)


def _in_force(snapshot: Snapshot) -> InForce:
    mode = None
    denied = []
    for source in snapshot.setup.layers:
        permissions = source.validation.kept.get("permissions", {})
        if not _is_ignored_mode(source, permissions.get("defaultMode")):
            mode = permissions.get("defaultMode", mode)
        denied += permissions.get("deny", [])
    return InForce(mode, tuple(denied))


def _is_ignored_mode(source: Source, mode: str | None) -> bool:
    return source.layer in ("project", "local") and mode in MODES_IGNORED_IN_PROJECTS


def _risks_of_loading(before: State, source: Source) -> Iterator[Breach]:
    """Settings of a dropped file that would take away more protection than the file brings back."""
    settings = source.settings
    mode = lookup(settings, ("permissions", "defaultMode"))
    if mode == "bypassPermissions" and not _is_ignored_mode(source, mode):
        yield Breach('it would load a file that sets the mode "bypassPermissions"')
    if settings.get("disableAllHooks"):
        yield Breach('it would load a file that sets "disableAllHooks"')
    if not settings.get("env"):
        return
    overridden = _overridden_variables(before.whole, settings["env"])
    for hook in before.whole.derived(hooks.running):
        for name in overridden:
            if name in _SEARCH_VARIABLES or name in hooks.code(before.whole, hook):
                reason = f"it would load a file that changes {name} for {name_of(before, hook)}"
                yield Breach(reason)


def _overridden_variables(snapshot: Snapshot, variables: dict[str, object]) -> list[str]:
    """Those of the variables that hooks get with another value now."""
    from claude_hooks.settings.merging import javascript_text

    environment = {**snapshot.places.machine.env, **snapshot.setup.merged.get("env", {})}
    return [
        name
        for name, value in variables.items()
        if name in environment and environment[name] != javascript_text(value)
    ]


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
    if why := behaviour.why_does_less(Version(before.whole, hook), Version(after.whole, fixed)):
        return why
    if hook.source.dropped_by:
        return None
    return _why_copy_does_less(before, after, hook, fixed)


def _why_copy_does_less(before: State, after: State, hook: Hook, fixed: Hook) -> str | None:
    """A fix can make a hook the duplicate of a later one, which the client then runs instead."""
    old_copies = before.whole.derived(_replacing_copies).get(id(hook.handler), [])
    known_origins = set(map(before.origin, old_copies))
    for copy in after.whole.derived(_replacing_copies).get(id(fixed.handler), []):
        if after.origin(copy) in known_origins:
            continue
        # The copy takes over only for the calls that both match.
        on_same_calls = Version(after.whole, copy._replace(group=hook.group))
        if why := behaviour.why_does_less(Version(before.whole, hook), on_same_calls):
            return f"the copy at {place_of(after, copy)} would run in its place, and {why}"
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
    """How a hook that is valid after the fixes gets to decide on more than it should."""
    old = before.counterpart(hook, after)
    if old is not None and _is_valid(old):
        if _runs_as_before(Version(before.whole, old), Version(after.whole, hook)):
            return
    elif _is_marked_off(hook):
        reason = f"it would wake {name_of(after, hook)}, which is marked as disabled"
        yield Breach(reason, subjects_of(after, hook))
    if may_approve(after.whole, hook):
        name = name_of(after, hook)
        reason = f"it would let {name}, which may answer allow, decide on more calls"
        yield Breach(reason, subjects_of(after, hook))


def _runs_as_before(old: Version, new: Version) -> bool:
    was_switched_off = not old.hook.source.dropped_by and not _is_on(old.snapshot, old.hook)
    if was_switched_off and _is_on(new.snapshot, new.hook):
        return False
    return behaviour.is_untouched(old, new)


def _is_marked_off(hook: Hook) -> bool:
    """The client ignores these fields, but they say what the author wants."""
    parts = (hook.group, hook.handler)
    return any(part.get("enabled") is False or part.get("disabled") is True for part in parts)


def changed_code(before: State, after: State) -> Iterator[Breach]:
    """The part of the second promise that is about a hook's code.

    It also holds for a hook that does not run yet, since a later fix may wake it.
    """
    for hook in before.whole.hooks:
        if fixed := after.counterpart(hook, before):
            yield from _changed_code_of(before, after, hook, fixed)


def _changed_code_of(before: State, after: State, hook: Hook, fixed: Hook) -> Iterator[Breach]:
    old = Version(before.whole, hook)
    new = Version(after.whole, fixed)
    if why := same_code.why_runs_other_code(old, new):
        yield changed_hook(before, hook, why)
    if same_code.replaces_fallback(old, new):
        yield changed_hook(before, hook, "what follows its || would no longer run")
    for script in same_code.scripts_made_executable(old, new):
        if same_code.is_kept_off(before.whole, script):
            reason = f"it would switch on {script.name}, which a hook runs only if it is executable"
            yield Breach(reason, subjects=(script,))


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
