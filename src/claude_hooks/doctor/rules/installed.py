"""Installed templates"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from claude_hooks.doctor.finding import Fix, Problem, at_field, example, rule
from claude_hooks.doctor.hook_code import scopes
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import Refusal
from claude_hooks.settings.source import Hook

if TYPE_CHECKING:
    from claude_hooks.changes.plan import Plan
    from claude_hooks.install.inspecting import State
    from claude_hooks.install.scope import Scope

_FOLDER = ".claude/hooks/claude-hooks"
_INSTALLED = {"$ claude-hooks add guard-bash": ""}
_OWN = {
    ".claude/hook-templates/greet/template.toml": 'description = "Greet"\nscript = "greet.sh"\n[events.SessionStart]\n',
    ".claude/hook-templates/greet/greet.sh": "#!/bin/sh\necho hello\n",
    "$ claude-hooks add greet": "",
}


class Installed(NamedTuple):
    scope: "Scope"
    name: str
    hook: Hook
    """The handler that suffers most if the template breaks."""
    is_old: bool
    """It still has the files and the command of release 0.1.0."""
    files: "dict[str, State]"

    def first(self, *states: "State") -> str | None:
        """The path of a file in one of these states, as it is shown. What git needs to know is left out."""
        names = [name for name, state in self.files.items() if state in states and not name.startswith(".")]
        return self.scope.places.show(self.scope.own_folder / names[-1]) if names else None

    def fix(self, also_edited: bool = False) -> Fix:
        return Fix(self.scope.own_folder / self.name, repair=partial(_restore, self, also_edited), safe=not also_edited)


def _restore(installed: Installed, also_edited: bool, plan: "Plan") -> None:
    from claude_hooks.install import updating
    from claude_hooks.install.editor import Editor
    from claude_hooks.settings.source import Source

    source = installed.scope.source
    updating.restore(Editor(plan, Source.read(source.layer, source.path, plan)), installed.name, also_edited)


def _blocks(hook: Hook) -> bool:
    return hook.handler.get("onFailure") == "block"


def _installed(snapshot: Snapshot) -> list[Installed]:
    found = []
    for scope in snapshot.derived(scopes).values():
        from claude_hooks.install.inspecting import survey_files

        seen = set()
        for hook in sorted(scope.source.hooks, key=_blocks, reverse=True):
            command = scope.command_of(hook)
            # The command of a project that has moved has a finding of its own.
            if command and scope.own_folder in command.script.parents and command.script not in seen:
                seen.add(command.script)
                try:
                    found.append(Installed(scope, command.template, hook, command.is_old, survey_files(scope, command)))
                except Refusal:
                    continue  # a file that cannot be read, which is reported where it is met
    return found


@rule(
    "error",
    bad=example(matcher="Bash", command=f'bash "$CLAUDE_PROJECT_DIR"/{_FOLDER}/guard-bash.hook', onFailure="block"),
    good=_INSTALLED,
)
def incomplete_template(snapshot: Snapshot) -> Iterator[Problem]:
    """A file that an installed template needs is gone, or so damaged that it cannot start.

    This happens when only the settings were committed, or after a merge.
    """
    for each in snapshot.derived(_installed):
        missing, damaged = each.first("missing"), each.first("damaged")
        if missing or damaged:
            yield Problem(
                at_field(each.hook, "command"),
                f"{each.name} lacks {missing}" if missing else f"{each.name} needs {damaged}, which is damaged",
                "The hook fails, and so blocks every matching call." if _blocks(each.hook) else "The hook fails.",
                "put the file back from its template",
                "blocks-everything" if _blocks(each.hook) else "hook-fails",
                each.fix(),
                each.hook,
            )


@rule(
    "warning",
    bad=_INSTALLED | {f"{_FOLDER}/guard-bash.hook": "#!/usr/bin/env bash\nexec true\n"},
    good=_INSTALLED,
)
def edited_template(snapshot: Snapshot) -> Iterator[Problem]:
    """A file of an installed template is not as claude-hooks wrote it.

    A guard that has been edited may let everything through. To change a template, set its options or write one of
    your own. `claude-hooks update` shows the difference.
    """
    told = set()
    for each in snapshot.derived(_installed):
        if (edited := each.first("edited")) and edited not in told:
            told.add(edited)
            yield Problem(
                at_field(each.hook, "command"),
                f"{edited} has been edited",
                f"{each.name} may no longer do its job.",
                "put the original back, as claude-hooks update --force does",
                fix=None if each.is_old else each.fix(also_edited=True),
                hook=each.hook,
            )


@rule(
    "note",
    bad=_OWN | {".claude/hook-templates/greet/words.txt": "welcome\n"},
    good=_OWN,
)
def outdated_template(snapshot: Snapshot) -> Iterator[Problem]:
    """The installed templates differ from those that this claude-hooks would install.

    `claude-hooks update` keeps their options. It leaves alone what a newer claude-hooks has installed.
    """
    by_scope: dict[Scope, list[Installed]] = {}
    for each in snapshot.derived(_installed):
        is_stale = each.is_old or {"outdated", "newer"} & set(each.files.values())
        if is_stale and not each.first("missing"):
            by_scope.setdefault(each.scope, []).append(each)
    for stale in by_scope.values():
        hook, names = stale[0].hook, ", ".join(dict.fromkeys(each.name for each in stale))
        if any("newer" in each.files.values() for each in stale):
            message = f"a newer claude-hooks has installed {names}"
            cost, remedy = "This version cannot check those files.", "upgrade claude-hooks"
        else:
            message = f"{names} {'is' if len(stale) == 1 else 'are'} out of date"
            cost, remedy = "What has been improved since is missing.", "run claude-hooks update"
        yield Problem(at_field(hook, "command"), message, cost, remedy, hook=hook)


@rule(
    "error", bad=_INSTALLED | {"~/shells/bash": "#!/bin/sh\n", "$ PATH=~/shells": ""}, good=_INSTALLED, needs="machine"
)
def no_python(snapshot: Snapshot) -> Iterator[Problem]:
    """The templates need Python 3.9 or later, and PATH has none.

    It may be named `python3`, `python`, `py` or `python3.N`.
    """
    for each in snapshot.derived(_installed):
        if "runtime" in each.files:
            from claude_hooks.install.generated import NO_PYTHON
            from claude_hooks.install.pythons import python_name

            if not python_name(snapshot.places):
                cost = "The guards ask about every call, and the other templates do nothing."
                where = at_field(each.hook, "command")
                yield Problem(where, NO_PYTHON, cost, "install Python", "hook-fails", hook=each.hook)
            return
