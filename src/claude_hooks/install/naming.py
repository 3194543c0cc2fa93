"""The names by which a user can point at a hook: its id, its template, or its script."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from claude_hooks.errors import CommandError
from claude_hooks.install.scope import Scope
from claude_hooks.settings.scripts import invocations
from claude_hooks.settings.source import Hook


class ScopedHook(NamedTuple):
    scope: Scope
    hook: Hook

    def is_in(self, layer: str | None, event: str | None) -> bool:
        """None stands for any layer or event."""
        return layer in (None, self.scope.layer) and event in (None, self.hook.event)


def names_of(scope: Scope, hook: Hook) -> list[str]:
    target = _target(scope, hook)
    if target is None:
        return [hook.id]
    if isinstance(target, Path):
        names = [hook.id, target.stem, target.stem.removesuffix("-hook"), target.name]
        return list(dict.fromkeys(names))
    return [hook.id, target]


def disambiguate(name: str, matches: list[ScopedHook]) -> list[ScopedHook]:
    """A name may stand for several hooks, but for only one template or script.

    A template comes before a script, so that `remove lint` takes back `add lint` in a project with
    a lint.py.
    """
    of_template = [match for match in matches if match.scope.template_of(match.hook) == name]
    if of_template:
        return of_template
    if len({_target(scope, hook) for scope, hook in matches}) < 2:
        return matches
    lines = [f"{name} could mean more than one hook. Name it by its id:"]
    for scope, hook in matches:
        target = _target(scope, hook)
        what = scope.places.show(target) if isinstance(target, Path) else f"the template {target}"
        lines.append(f"  {hook.id}  {what} on {hook.event} in {scope.layer} scope")
    raise CommandError("\n".join(lines))


def unambiguous_script_names(scopes: list[Scope]) -> list[str]:
    targets_by_name: dict[str, set[str | Path | None]] = defaultdict(set)
    for scope in scopes:
        for hook in scope.hooks:
            for name in set(names_of(scope, hook)) - {hook.id}:
                targets_by_name[name].add(_target(scope, hook))
    names = []
    for name, (target, *others) in targets_by_name.items():
        if isinstance(target, Path) and not others:
            names.append(name)
    return sorted(names)


def _target(scope: Scope, hook: Hook) -> str | Path | None:
    """The hook's template, or else its script. None for a command that runs several scripts."""
    if template := scope.template_of(hook):
        return template
    scripts = set()
    for invocation in invocations(hook.handler, scope.variables):
        if invocation.script and invocation.program not in ("source", "."):
            scripts.add(invocation.script)
    if len(scripts) == 1:
        return scripts.pop()
    return None
