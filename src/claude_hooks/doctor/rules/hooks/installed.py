"""Installed templates"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from claude_hooks.doctor.analysis.hook_code import scopes
from claude_hooks.doctor.problem import Fix, Problem, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.costs import excerpt, failure
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import CommandError
from claude_hooks.settings.source import Hook
from claude_hooks_runtime.hook import DEFERRED_ONLY

if TYPE_CHECKING:
    from claude_hooks.changes.plan import Plan
    from claude_hooks.install.scope import Scope
    from claude_hooks.install.templates.catalogue import Template
    from claude_hooks.install.templates.commands import TemplateCommand
    from claude_hooks.install.templates.inspecting import State

_FOLDER = ".claude/hooks/claude-hooks"
_GUARD = f'bash "$CLAUDE_PROJECT_DIR"/{_FOLDER}/guard-bash.hook'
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
    from claude_hooks.install.editor import Editor
    from claude_hooks.install.templates import updating
    from claude_hooks.settings.source import Source

    source = installed.scope.source
    updating.restore(Editor(plan, Source.read(source.layer, source.path, plan)), installed.name, also_edited)


def _blocks(hook: Hook) -> bool:
    return hook.handler.get("onFailure") == "block"


def _installed(snapshot: Snapshot) -> list[Installed]:
    found = []
    for scope in snapshot.derived(scopes).values():
        from claude_hooks.install.templates.inspecting import survey_files

        seen = set()
        for hook in sorted(scope.source.hooks, key=_blocks, reverse=True):
            for command in scope.templates_run_by(hook):
                # The command of a project that has moved has a finding of its own.
                if scope.own_folder in command.script.parents and command.script not in seen:
                    seen.add(command.script)
                    with suppress(CommandError):  # a file that cannot be read, which is reported where it is met
                        found.append(
                            Installed(scope, command.template, hook, command.is_old, survey_files(scope, command))
                        )
    return found


@rule(
    "error",
    bad=example(matcher="Bash", command=_GUARD, onFailure="block"),
    good=_INSTALLED,
)
def incomplete_template(snapshot: Snapshot) -> Iterator[Problem]:
    """A file that an installed template needs is gone, or so damaged that it cannot start.

    This happens when only the settings were committed, or after a merge.
    """
    for each in snapshot.derived(_installed):
        missing, damaged = each.first("missing"), each.first("damaged")
        if missing or damaged:
            cost = "The hook fails, and so blocks every matching call." if _blocks(each.hook) else "The hook fails."
            yield Problem(
                at_field(each.hook, "command"),
                f"{each.name} lacks {missing}" if missing else f"{each.name} needs {damaged}, which is damaged",
                cost if missing else "The hook does not do its work, and may stop calls or let all through.",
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
def no_interpreter(snapshot: Snapshot) -> Iterator[Problem]:
    """PATH lacks the interpreter that an installed template needs.

    The built-in templates need Python 3.9 or later, which may be named `python3`, `python`, `py` or `python3.N`.
    """
    installed = snapshot.derived(_installed)
    if not installed:
        return
    from claude_hooks.install.templates.generated import NO_PYTHON
    from claude_hooks.install.templates.interpreters import missing_interpreter, python_name

    need_python = [each for each in installed if "runtime" in each.files]
    if need_python and not python_name(snapshot.places):
        hook = need_python[0].hook
        cost = "The guards ask about every call, and the other templates do nothing."
        yield Problem(at_field(hook, "command"), NO_PYTHON, cost, "install Python", "hook-fails", hook=hook)
    for each in installed:
        if program := missing_interpreter(each.scope, each.name):
            message = f"{each.name} is run by {program}, which is not installed"
            yield failure(each.hook, at_field(each.hook, "command"), message, f"install {program}")


def _handlers(snapshot: Snapshot) -> "list[tuple[Hook, TemplateCommand, Template]]":
    """Each run of a template whose manifest is known here."""
    found = []
    for scope in snapshot.derived(scopes).values():
        from claude_hooks.install.templates.generated import is_newer
        from claude_hooks.install.templates.inspecting import installed_version

        if is_newer(installed_version(scope)):
            continue
        for hook in scope.source.hooks:
            for command in scope.commands_in(hook):
                with suppress(CommandError):
                    found.append((hook, command, scope.source_of(command.template)))
    return found


@rule(
    "warning",
    bad=_INSTALLED | example(matcher="Bash", command=f"{_GUARD} --denny='make deploy'"),
    good=_INSTALLED | example(matcher="Bash", command=f"{_GUARD} --deny='make deploy'"),
)
def invalid_option(snapshot: Snapshot) -> Iterator[Problem]:
    """The command of a built-in template has an option or a value that the template does not know.

    `claude-hooks templates NAME` lists the options.
    """
    for hook, command, template in snapshot.derived(_handlers):
        if template.origin != "built-in":  # A script of the user's may read more than its manifest says.
            continue
        for argument in command.arguments:
            option = template.options.get(argument.name)
            if argument.name == DEFERRED_ONLY or "$" in argument.value:
                continue
            if not option:
                message = f"{template.name} has no option {excerpt(argument.value.partition('=')[0])}"
            elif not option.accepts(option.value_in([argument])):
                message = f"{template.name} does not take the value in {excerpt(argument.value)}"
            else:
                continue
            remedy = f"correct it; claude-hooks templates {template.name} lists the options"
            cost = "The hook does not do what the option asks for."
            yield Problem(at_field(hook, "command"), message, cost, remedy, hook=hook)


@rule(
    "warning",
    bad=_INSTALLED | example("PostToolUse", "Bash", command=_GUARD),
    good=_INSTALLED | example("PreToolUse", "Bash", command=_GUARD),
)
def unserved_event(snapshot: Snapshot) -> Iterator[Problem]:
    """A guard's handler stands under an event that the guard was not written for."""
    for hook, _, template in snapshot.derived(_handlers):
        if template.manifest.get("guard") and hook.event not in template.events:
            yield Problem(
                at_field(hook, "command"),
                f"{template.name} does not serve {hook.event}",
                "It stops nothing there.",
                f"move it to {template.default_events[0]}",
                "fails-open",
                hook=hook,
            )
