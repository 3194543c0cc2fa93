"""The names by which a user can point at a hook: its id, its template, or its script."""

from collections import defaultdict
from pathlib import Path

from claude_hooks.errors import CommandError
from claude_hooks.install.scope import Scope
from claude_hooks.settings.scripts import invocations
from claude_hooks.settings.source import Hook


def names_of(scope: Scope, hook: Hook) -> list[str]:
    meaning = _meaning(scope, hook)
    if meaning is None:
        return [hook.id]
    if isinstance(meaning, Path):
        return list(dict.fromkeys([hook.id, meaning.stem, meaning.stem.removesuffix("-hook"), meaning.name]))
    return [hook.id, meaning]


def meant_by(name: str, found: list[tuple[Scope, Hook]]) -> list[tuple[Scope, Hook]]:
    """A name may stand for several hooks, but for only one template or script.

    A template comes before a script, so that `remove lint` takes back `add lint` in a project with a lint.py.
    """
    if of_template := [(scope, hook) for scope, hook in found if scope.template_of(hook) == name]:
        return of_template
    if len({_meaning(scope, hook) for scope, hook in found}) < 2:
        return found
    lines = [f"{name} could mean more than one hook. Name it by its id:"]
    for scope, hook in found:
        meaning = _meaning(scope, hook)
        what = scope.places.show(meaning) if isinstance(meaning, Path) else f"the template {meaning}"
        lines.append(f"  {hook.id}  {what} on {hook.event} in {scope.layer} scope")
    raise CommandError("\n".join(lines))


def unambiguous_script_names(scopes: list[Scope]) -> list[str]:
    meanings: dict[str, set[str | Path | None]] = defaultdict(set)
    for scope in scopes:
        for hook in scope.hooks:
            for name in set(names_of(scope, hook)) - {hook.id}:
                meanings[name].add(_meaning(scope, hook))
    return sorted(name for name, meant in meanings.items() if len(meant) == 1 and isinstance(meant.pop(), Path))


def _meaning(scope: Scope, hook: Hook) -> str | Path | None:
    """The hook's template, or else its script. A command that runs several scripts is named after none of them."""
    if template := scope.template_of(hook):
        return template
    started = invocations(hook.handler, scope.variables)
    scripts = {found.script for found in started if found.script and found.program not in ("source", ".")}
    if len(scripts) == 1:
        return scripts.pop()
    return None
