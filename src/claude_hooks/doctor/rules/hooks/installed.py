"""Installed templates"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from claude_hooks.doctor.analysis.hook_code import scopes
from claude_hooks.doctor.problem import Fix, Problem, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.costs import excerpt, failure
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import CommandError
from claude_hooks.settings.source import Hook, Source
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
_MANIFEST = 'description = "Greet"\nscript = "greet.sh"\n[events.SessionStart]\n'
_CUSTOM_TEMPLATE = {
    ".claude/hook-templates/greet/template.toml": _MANIFEST,
    ".claude/hook-templates/greet/greet.sh": "#!/bin/sh\necho hello\n",
    "$ claude-hooks add greet": "",
}


class _Installed(NamedTuple):
    """A template that is installed in one scope."""

    scope: "Scope"
    name: str
    hook: Hook
    """The handler that suffers most if the template breaks."""
    is_old: bool
    """It still has the files and the command of release 0.1.0."""
    files: "dict[str, State]"

    def has_file(self, state: "State") -> bool:
        return state in self.files.values()

    def shown_file(self, state: "State") -> str | None:
        """The path to show for a file in this state, other than the dot files that git reads."""
        for name in reversed(self.files):
            if self.files[name] == state and not name.startswith("."):
                return self.scope.places.show(self.scope.own_folder / name)
        return None

    def fix(self, also_edited: bool = False) -> Fix:
        repair = partial(_restore, self, also_edited)
        return Fix(self.scope.own_folder / self.name, repair=repair, safe=not also_edited)


class _TemplateRun(NamedTuple):
    hook: Hook
    command: "TemplateCommand"
    template: "Template"


def _restore(installed: _Installed, also_edited: bool, plan: "Plan") -> None:
    from claude_hooks.install.editor import Editor
    from claude_hooks.install.templates import updating

    source = installed.scope.source
    editor = Editor(plan, Source.read(source.layer, source.path, plan))
    updating.restore(editor, installed.name, also_edited)


def _fails_closed(hook: Hook) -> bool:
    return hook.handler.get("onFailure") == "block"


def _installed_templates(snapshot: Snapshot) -> list[_Installed]:
    templates: list[_Installed] = []
    for scope in snapshot.derived(scopes).values():
        templates += _installed_in(scope)
    return templates


def _installed_in(scope: "Scope") -> Iterator[_Installed]:
    from claude_hooks.install.templates.inspecting import survey_files

    seen = set()
    for hook in sorted(scope.source.hooks, key=_fails_closed, reverse=True):
        for command in scope.templates_run_by(hook):
            # The command of a project that has moved has a finding of its own.
            if scope.own_folder not in command.script.parents or command.script in seen:
                continue
            seen.add(command.script)
            try:
                files = survey_files(scope, command)
            except CommandError:
                continue  # A file that cannot be read is reported where it is met.
            yield _Installed(scope, command.template, hook, command.is_old, files)


@rule("error", bad=example(matcher="Bash", command=_GUARD, onFailure="block"), good=_INSTALLED)
def incomplete_template(snapshot: Snapshot) -> Iterator[Problem]:
    """A file that an installed template needs is gone, or so damaged that it cannot start.

    This happens when only the settings were committed, or after a merge.
    """
    for installed in snapshot.derived(_installed_templates):
        hook = installed.hook
        if missing := installed.shown_file("missing"):
            message = f"{installed.name} lacks {missing}"
            cost = "The hook fails."
            if _fails_closed(hook):
                cost = "The hook fails, and so blocks every matching call."
        elif damaged := installed.shown_file("damaged"):
            message = f"{installed.name} needs {damaged}, which is damaged"
            cost = "The hook does not do its work, and may stop calls or let all through."
        else:
            continue
        yield Problem(
            at_field(hook, "command"),
            message=message,
            cost=cost,
            remedy="put the file back from its template",
            effect="blocks-everything" if _fails_closed(hook) else "hook-fails",
            fix=installed.fix(),
            hook=hook,
        )


@rule(
    "warning",
    bad=_INSTALLED | {f"{_FOLDER}/guard-bash.hook": "#!/usr/bin/env bash\nexec true\n"},
    good=_INSTALLED,
)
def edited_template(snapshot: Snapshot) -> Iterator[Problem]:
    """A file of an installed template is not as claude-hooks wrote it.

    A guard that has been edited may let everything through. To change a template, set its options
    or write one of your own. `claude-hooks update` shows the difference.
    """
    reported = set()
    for installed in snapshot.derived(_installed_templates):
        edited = installed.shown_file("edited")
        if not edited or edited in reported:
            continue
        reported.add(edited)
        yield Problem(
            at_field(installed.hook, "command"),
            message=f"{edited} has been edited",
            cost=f"{installed.name} may no longer do its job.",
            remedy="put the original back, as claude-hooks update --force does",
            fix=None if installed.is_old else installed.fix(also_edited=True),
            hook=installed.hook,
        )


@rule(
    "note",
    bad=_CUSTOM_TEMPLATE | {".claude/hook-templates/greet/words.txt": "welcome\n"},
    good=_CUSTOM_TEMPLATE,
)
def outdated_template(snapshot: Snapshot) -> Iterator[Problem]:
    """The installed templates differ from those that this claude-hooks would install.

    `claude-hooks update` replaces them and keeps their options. It leaves alone what a newer
    claude-hooks has installed.
    """
    by_scope: dict[Scope, list[_Installed]] = {}
    for installed in snapshot.derived(_installed_templates):
        differs = installed.is_old or installed.has_file("outdated") or installed.has_file("newer")
        if differs and not installed.shown_file("missing"):
            by_scope.setdefault(installed.scope, []).append(installed)
    for templates in by_scope.values():
        yield _version_problem(templates)


def _version_problem(templates: list[_Installed]) -> Problem:
    names = ", ".join(dict.fromkeys(installed.name for installed in templates))
    if any(installed.has_file("newer") for installed in templates):
        message = f"a newer claude-hooks has installed {names}"
        cost = "This version cannot check those files."
        remedy = "upgrade claude-hooks"
    else:
        verb = "is" if len(templates) == 1 else "are"
        message = f"{names} {verb} out of date"
        cost = "What has been improved since is missing."
        remedy = "run claude-hooks update"
    hook = templates[0].hook
    return Problem(at_field(hook, "command"), message, cost, remedy, hook=hook)


@rule(
    "error",
    bad=_INSTALLED | {"~/shells/bash": "#!/bin/sh\n", "$ PATH=~/shells": ""},
    good=_INSTALLED,
    needs="machine",
)
def no_interpreter(snapshot: Snapshot) -> Iterator[Problem]:
    """PATH lacks the interpreter that an installed template needs.

    The built-in templates need Python 3.9 or later, which may be named `python3`, `python`, `py` or
    `python3.N`.
    """
    templates = snapshot.derived(_installed_templates)
    if not templates:
        return
    from claude_hooks.install.templates.generated import NO_PYTHON
    from claude_hooks.install.templates.interpreters import missing_interpreter, python_name

    python_hooks = [installed.hook for installed in templates if "runtime" in installed.files]
    if python_hooks and not python_name(snapshot.places):
        yield Problem(
            at_field(python_hooks[0], "command"),
            message=NO_PYTHON,
            cost="The guards ask about every call, and the other templates do nothing.",
            remedy="install Python",
            effect="hook-fails",
            hook=python_hooks[0],
        )
    for installed in templates:
        if program := missing_interpreter(installed.scope, installed.name):
            where = at_field(installed.hook, "command")
            message = f"{installed.name} is run by {program}, which is not installed"
            yield failure(installed.hook, where, message, f"install {program}")


def _template_runs(snapshot: Snapshot) -> list[_TemplateRun]:
    """Each run of a template whose manifest is known here."""
    runs: list[_TemplateRun] = []
    for scope in snapshot.derived(scopes).values():
        runs += _template_runs_in(scope)
    return runs


def _template_runs_in(scope: "Scope") -> Iterator[_TemplateRun]:
    from claude_hooks.install.templates.generated import is_newer
    from claude_hooks.install.templates.inspecting import installed_version

    if is_newer(installed_version(scope)):
        return
    for hook in scope.source.hooks:
        for command in scope.commands_in(hook):
            try:
                template = scope.source_of(command.template)
            except CommandError:
                continue
            yield _TemplateRun(hook, command, template)


@rule(
    "warning",
    bad=_INSTALLED | example(matcher="Bash", command=f"{_GUARD} --denny='make deploy'"),
    good=_INSTALLED | example(matcher="Bash", command=f"{_GUARD} --deny='make deploy'"),
)
def invalid_option(snapshot: Snapshot) -> Iterator[Problem]:
    """The command of a built-in template has an option or a value that the template does not know.

    `claude-hooks templates NAME` lists the options.
    """
    for hook, command, template in snapshot.derived(_template_runs):
        # A script of the user's may read more than its manifest says.
        if template.origin != "built-in":
            continue
        for message in _argument_errors(command, template):
            yield Problem(
                at_field(hook, "command"),
                message=message,
                cost="The hook does not do what the option asks for.",
                remedy=f"correct it; claude-hooks templates {template.name} lists the options",
                hook=hook,
            )


def _argument_errors(command: "TemplateCommand", template: "Template") -> Iterator[str]:
    for argument in command.arguments:
        if argument.name == DEFERRED_ONLY or "$" in argument.value:
            continue
        option = template.options.get(argument.name)
        if not option:
            written_name = argument.value.partition("=")[0]
            yield f"{template.name} has no option {excerpt(written_name)}"
        elif not option.accepts(option.value_in([argument])):
            yield f"{template.name} does not take the value in {excerpt(argument.value)}"


@rule(
    "warning",
    bad=_INSTALLED | example("PostToolUse", "Bash", command=_GUARD),
    good=_INSTALLED | example("PreToolUse", "Bash", command=_GUARD),
)
def unserved_event(snapshot: Snapshot) -> Iterator[Problem]:
    """A guard template is registered under an event that it was not written for."""
    for hook, _, template in snapshot.derived(_template_runs):
        if template.manifest.get("guard") and hook.event not in template.events:
            yield Problem(
                at_field(hook, "command"),
                message=f"{template.name} does not serve {hook.event}",
                cost="It stops nothing there.",
                remedy=f"move it to {template.default_events[0]}",
                effect="fails-open",
                hook=hook,
            )
