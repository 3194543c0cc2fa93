"""Commands: paths

Paths by which a hook does not find its script.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from claude_hooks import shell
from claude_hooks.doctor.analysis.code import Code
from claude_hooks.doctor.analysis.hook_code import (
    Launch,
    Use,
    constructs,
    launches,
    launches_of,
    names_in,
    script_folders,
    scripts,
)
from claude_hooks.doctor.analysis.reading.facts import Call, Construct
from claude_hooks.doctor.analysis.script_lookup import respell
from claude_hooks.doctor.analysis.script_paths import (
    anchored,
    is_missing,
    is_tested,
    missing_code,
    relative_name,
    split_path,
    unexpanded_setting,
)
from claude_hooks.doctor.problem import Fix, Location, Problem, at
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import failure, open_effect
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.rules.scripts.common import SOURCE_COMMANDS, cost_if_missing
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup
from claude_hooks.jsontext.edits import Put
from claude_hooks.settings.scripts import language_of
from claude_hooks.wording import closest

_MAY_CHANGE_DIRECTORY = r"\bcd |chdir|cwd"
_NOT_FOUND_AFTER_CD = "Once Claude changes directory, the file is not found."
_MOST_NAMES_COMPARED = 500

_HEALTHY = with_script(guard())


@code_rule(
    "warning",
    bad=with_script(guard(), command="$CLAUDE_PROJECT_DIR/{relative}"),
    good=_HEALTHY,
)
def unquoted_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A variable that holds a folder is not quoted.

    The shell splits an unquoted `$CLAUDE_PROJECT_DIR` at spaces. The hook then works only for
    people whose project path has none.
    """
    for use, construct in constructs(snapshot, "unquoted-folder"):
        if problem := _unquoted_folder(snapshot, use, construct):
            yield problem
    for launch in launches(snapshot):
        if split := split_path(snapshot, launch):
            end, path = split
            quoted = shell.quote(path)
            fix = launch.command.replace(launch.word.start, end, quoted)
            yield _script_not_found(launch, "this path has a space", f"write {quoted}", fix)


def _unquoted_folder(snapshot: Snapshot, use: Use, construct: Construct) -> Problem | None:
    hook, code, _ = use
    variable = construct.detail
    splits_here = _has_space_here(snapshot, variable)
    if variable == "HOME" and not splits_here:
        return None
    started = _started_by_command(snapshot, code)
    if any(respell(launch.word) for launch in started):
        return None  # unexpanded-path reports it

    where = code.locate(construct.span)
    message = f"${variable} is not quoted"
    remedy = f"write {construct.replacement or 'it in double quotes'}"
    fix = code.fix_for(construct)
    for launch in started:
        if splits_here and launch.where.start == where.start:
            message += ", and its value has a space"
            return failure(hook, where, message, remedy, missing_code(launch), fix=fix)
    return Problem(
        where=where,
        message=message,
        cost="Where that path has a space, the shell splits it and the command fails.",
        remedy=remedy,
        effect=open_effect(hook),
        fix=fix,
        hook=hook,
        is_latent=not splits_here,
    )


def _has_space_here(snapshot: Snapshot, variable: str) -> bool:
    """Whether the folder in this variable is known to have a space in its path on this machine."""
    if not snapshot.on_machine or "PLUGIN" in variable:
        return False
    if variable == "HOME":
        return " " in str(snapshot.places.machine.home)
    return " " in str(snapshot.places.project)


def _started_by_command(snapshot: Snapshot, code: Code) -> list[Launch]:
    """Empty for a script."""
    return [launch for launch in launches_of(snapshot, code) if launch.command is code]


def _script_not_found(launch: Launch, message: str, remedy: str, fix: Fix | None) -> Problem:
    return failure(launch.hook, launch.where, message, remedy, missing_code(launch), fix=fix)


@code_rule(
    "error",
    bad=with_script(guard(), command="'$CLAUDE_PROJECT_DIR/{relative}'"),
    good=_HEALTHY,
)
def unexpanded_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A path is written so that nothing expands it.

    The shell does not expand a variable in single quotes, `~` in any quotes, or the Windows
    spellings `%NAME%` and `$env:NAME`. It takes typographic quotes as part of the name. Nothing
    expands the values under `env` in the settings either.
    """
    for launch in launches(snapshot):
        if not launch.invocation.script_word or launch.command.is_exec_form:
            continue
        word = launch.word
        corrected = respell(word)
        if corrected and snapshot.places.machine.platform != "win32":
            message = f"the shell does not read {word.text} as the path that is meant"
            fix = launch.command.replace(word.start, word.end, corrected)
            yield _script_not_found(launch, message, f"write {corrected}", fix)
        elif name := unexpanded_setting(launch):
            value = launch.variables[name]
            message = f'{name} is set to "{value}" under "env", where nothing is expanded'
            where = _locate_env_setting(snapshot, name)
            yield failure(launch.hook, where, message, "write the full path", missing_code(launch))


def _locate_env_setting(snapshot: Snapshot, name: str) -> Location:
    """In the last file that sets the variable, which is the one that counts."""
    path = ("env", name)
    sources = [source for source in snapshot.sources if lookup(source.value, path) is not None]
    return at(sources[-1], path)


@code_rule("warning", bad=with_script(guard(), command="{relative}"), good=_HEALTHY)
def relative_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A script is named by a relative path.

    A hook runs in the session's current directory, which follows each `cd` that Claude makes. A
    relative path works only until the first of them.
    """
    yield from _relative_paths_in_scripts(snapshot)
    yield from _relative_paths_in_commands(snapshot)


def _relative_paths_in_scripts(snapshot: Snapshot) -> Iterator[Problem]:
    """In a script, only a path under `.claude` is sure to be relative to the project's root."""
    for launch, script in scripts(snapshot):
        if ".claude/" not in script.text:
            continue
        if launch.invocation.follows_cd or re.search(_MAY_CHANGE_DIRECTORY, script.text):
            continue
        for call in script.facts.calls:
            name = _file_run_by(call)
            if name.startswith((".claude/", "./.claude/")):
                yield Problem(
                    where=script.locate(call.span),
                    message=f"{name} is a relative path",
                    cost=_NOT_FOUND_AFTER_CD,
                    remedy="start it with $CLAUDE_PROJECT_DIR",
                    effect=open_effect(launch.hook),
                    hook=launch.hook,
                    is_latent=True,
                )


def _file_run_by(call: Call) -> str:
    """The script that an interpreter or `source` is given, or else the program itself."""
    program, *arguments = call.words
    if arguments and (program in SOURCE_COMMANDS or language_of(program)):
        return arguments[0]
    return program


def _relative_paths_in_commands(snapshot: Snapshot) -> Iterator[Problem]:
    for launch in launches(snapshot):
        name = relative_name(launch)
        if not name or is_missing(snapshot, launch) or split_path(snapshot, launch):
            continue
        variable = _variable_to_start_from(snapshot, launch, name)
        if variable is None:
            continue
        corrected, fix = anchored(launch, variable, name)
        yield Problem(
            where=launch.where,
            message=f"{name} is a relative path",
            cost=f"{_NOT_FOUND_AFTER_CD} {cost_if_missing(launch)}",
            remedy=f"write {corrected}",
            effect=open_effect(launch.hook),
            fix=fix,
            hook=launch.hook,
            is_latent=True,
        )


def _variable_to_start_from(snapshot: Snapshot, launch: Launch, name: str) -> str | None:
    """The variable that should come before a relative path. None if the path may stay as it is."""
    hook = launch.hook
    if plugin := hook.source.plugin:
        return "CLAUDE_PLUGIN_ROOT" if snapshot.files.status(plugin.root / name) else None
    is_startup = hook.event == "SessionStart" and hook.matcher == "startup"
    runs_before_any_cd = is_startup or hook.event == "Setup"
    if runs_before_any_cd or is_tested(launch):
        return None
    return "CLAUDE_PROJECT_DIR"


@code_rule(
    "error",
    bad=with_script(guard(), command='python3 "$CLAUDE_PROJECT_DIR"/guard.py'),
    good=_HEALTHY,
)
def missing_script(snapshot: Snapshot) -> Iterator[Problem]:
    """The command names a file that does not exist.

    Usually the hook then fails and the call goes ahead. But Python and `sh` exit 2 for a missing
    file, which blocks every matching call or prompt.
    """
    for launch in launches(snapshot):
        settings_folder = launch.hook.source.path.parent
        if launch.template and launch.template.script.is_relative_to(settings_folder):
            continue  # incomplete-template reports it, and can put it back
        if launch.path and is_missing(snapshot, launch) and not split_path(snapshot, launch):
            yield _missing_script_problem(snapshot, launch, launch.path)


def _missing_script_problem(snapshot: Snapshot, launch: Launch, path: Path) -> Problem:
    name = snapshot.places.show(path)
    if "\\" in launch.word.text:
        name = launch.word.text
    message = f"{name} does not exist"
    if launch.status:
        message = f"{name} is a folder"

    fix = None
    if new_path := _path_after_move(snapshot, launch, path):
        corrected, fix = _point_to(launch, new_path)
        remedy = f"the project has moved; write {corrected}"
    elif similar := _similar_file(snapshot, path):
        remedy = f"did you mean {snapshot.places.show(similar)}?"
    else:
        remedy = "restore the file or correct the path"
    return _script_not_found(launch, message, remedy, fix)


def _path_after_move(snapshot: Snapshot, launch: Launch, path: Path) -> Path | None:
    """Where the script is now, if the project has been moved or renamed.

    A local hook names its script by an absolute path, which then goes stale.
    """
    source = launch.hook.source
    project = source.path.parent.parent
    if source.layer != "local" or path.is_relative_to(project):
        return None
    # Any folder on the path that is gone may have been the project. Try the outermost first.
    for depth in range(2, len(path.parts)):
        old_project = Path(*path.parts[:depth])
        new_path = project.joinpath(*path.parts[depth:])
        if snapshot.files.status(new_path) and not os.path.exists(old_project):
            return new_path
    return None


def _point_to(launch: Launch, path: Path) -> tuple[str, Fix | None]:
    """How the hook must write this path, and the fix that puts it in place of its script's."""
    hook, word = launch.hook, launch.word
    if not launch.command.is_exec_form:
        quoted = shell.quote(path.as_posix())
        return quoted, launch.command.replace(word.start, word.end, quoted)
    # In exec form a word's `start` is its index in `args`, or -1 for `command`.
    field = ("command",) if word.start < 0 else ("args", word.start)
    edit = Put((*hook.path, *field), str(path))
    return str(path), Fix(hook.source.path, edits=(edit,), safe=True)


def _similar_file(snapshot: Snapshot, path: Path) -> Path | None:
    """A file with nearly this name, in the same folder or where scripts are usually kept."""
    listings = [(path.parent, names_in(path.parent)), *snapshot.derived(script_folders).items()]
    for folder, names in listings:
        name = closest(path.name, names[:_MOST_NAMES_COMPARED])
        if name and folder / name != path:
            return folder / name
    return None
