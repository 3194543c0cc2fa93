"""Commands: paths"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from claude_hooks import shell
from claude_hooks.doctor.analysis.hook_code import (
    Launch,
    constructs,
    launches,
    launches_of,
    names_in,
    respell,
    script_folders,
    scripts,
    uses,
)
from claude_hooks.doctor.analysis.script_paths import (
    anchored,
    is_missing,
    is_tested,
    missing_code,
    relative_name,
    split_path,
    unexpanded_setting,
)
from claude_hooks.doctor.problem import Fix, Problem, Severity, at
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import failure, open_effect
from claude_hooks.doctor.rules.examples import example, guard, with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup
from claude_hooks.jsontext.edits import Put
from claude_hooks.settings.scripts import language_of
from claude_hooks.wording import closest

_HEALTHY = with_script(guard())
_WHERE_IT_FAILS: dict[str, tuple[str, Severity]] = {
    "user": ("In any other project", "warning"),
    "local": ("Started in a subfolder or a worktree", "note"),
}
_PERSONAL = r"""["']?(?:/Users/|/home/|/root/|/mnt/[a-z]/|[A-Za-z]:[\\/])"""


@code_rule("warning", bad=with_script(guard(), command="$CLAUDE_PROJECT_DIR/{relative}"), good=_HEALTHY)
def unquoted_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A variable that holds a folder is not quoted.

    The shell splits an unquoted `$CLAUDE_PROJECT_DIR` at spaces. The hook then works only for people whose project path
    has none.
    """
    for (hook, code, _), construct in constructs(snapshot, "unquoted-folder"):
        folder = snapshot.places.machine.home if construct.detail == "HOME" else snapshot.places.project
        splits_here = snapshot.on_machine and " " in str(folder) and "PLUGIN" not in construct.detail
        is_respelt = any(one.command is code and respell(one.word) for one in launches_of(snapshot, code))
        if is_respelt or (construct.detail == "HOME" and not splits_here):
            continue
        where = code.locate(construct.span)
        message, remedy = (
            f"${construct.detail} is not quoted",
            f"write {construct.replacement or 'it in double quotes'}",
        )
        started = (one for one in launches_of(snapshot, code) if one.command is code and one.where.start == where.start)
        if splits_here and (launch := next(started, None)):
            message += ", and its value has a space"
            yield failure(hook, where, message, remedy, missing_code(launch), fix=code.fix_for(construct))
        else:
            cost = "Where that path has a space, the shell splits it and the command fails."
            yield Problem(
                where,
                message,
                cost,
                remedy,
                open_effect(hook),
                code.fix_for(construct),
                hook,
                is_latent=not splits_here,
            )
    for launch in launches(snapshot):
        if split := split_path(snapshot, launch):
            end, path = split
            fix = launch.command.replace(launch.word.start, end, shell.quote(path))
            remedy = f"write {shell.quote(path)}"
            yield failure(launch.hook, launch.where, "this path has a space", remedy, missing_code(launch), fix=fix)


@code_rule("error", bad=with_script(guard(), command="'$CLAUDE_PROJECT_DIR/{relative}'"), good=_HEALTHY)
def unexpanded_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A path is written so that nothing expands it.

    The shell does not expand a variable in single quotes, `~` in any quotes, or the Windows spellings `%NAME%` and
    `$env:NAME`, and takes typographic quotes as part of the name. Nothing expands the values under `env` either.
    """
    for launch in launches(snapshot):
        word, code = launch.word, missing_code(launch)
        if not launch.invocation.script_word or launch.command.is_exec_form:
            continue
        if (respelt := respell(word)) and snapshot.places.machine.platform != "win32":
            fix = launch.command.replace(word.start, word.end, respelt)
            message = f"the shell does not read {word.text} as the path that is meant"
            yield failure(launch.hook, launch.where, message, f"write {respelt}", code, fix=fix)
        elif name := unexpanded_setting(launch):
            message = f'{name} is set to "{launch.variables[name]}" under "env", where nothing is expanded'
            setter = next(one for one in reversed(snapshot.sources) if lookup(one.value, ("env", name)) is not None)
            yield failure(launch.hook, at(setter, ("env", name)), message, "write the full path", code)


@code_rule("warning", bad=with_script(guard(), command="{relative}"), good=_HEALTHY)
def relative_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A script is named by a relative path.

    A hook runs in the session's current directory, which follows each `cd` that Claude makes. A relative path works
    until then.
    """
    yield from _relative_calls(snapshot)
    for launch in launches(snapshot):
        hook, name = launch.hook, relative_name(launch)
        is_at_start = hook.event == "Setup" or (hook.event, hook.matcher) == ("SessionStart", "startup")
        if not name or is_missing(snapshot, launch) or split_path(snapshot, launch):
            continue
        plugin = hook.source.plugin
        if plugin and snapshot.files.status(plugin.root / name):
            variable = "CLAUDE_PLUGIN_ROOT"
        elif is_at_start or plugin or is_tested(launch):
            continue
        else:
            variable = "CLAUDE_PROJECT_DIR"
        written, fix = anchored(launch, variable, name)
        cost = f"Once Claude changes directory, the file is not found. {_cost_if_missing(launch)}"
        yield Problem(
            launch.where,
            f"{name} is a relative path",
            cost,
            f"write {written}",
            open_effect(hook),
            fix,
            hook,
            is_latent=True,
        )


def _cost_if_missing(launch: Launch) -> str:
    return failure(launch.hook, launch.where, "", "", missing_code(launch)).cost


def _relative_calls(snapshot: Snapshot) -> Iterator[Problem]:
    """Those in a script, where only a path under `.claude` is surely meant from the project's root."""
    for launch, script in scripts(snapshot):
        if ".claude/" not in script.text or launch.invocation.follows_cd or re.search(r"\bcd |chdir|cwd", script.text):
            continue
        for call in script.facts.calls:
            name = call.words[
                1 if call.words[1:] and (call.words[0] in (".", "source") or language_of(call.words[0])) else 0
            ]
            if name.startswith((".claude/", "./.claude/")):
                cost, remedy = (
                    "Once Claude changes directory, the file is not found.",
                    "start it with $CLAUDE_PROJECT_DIR",
                )
                message, hook = f"{name} is a relative path", launch.hook
                yield Problem(
                    script.locate(call.span), message, cost, remedy, open_effect(hook), hook=hook, is_latent=True
                )


@code_rule("error", bad=with_script(guard(), command='python3 "$CLAUDE_PROJECT_DIR"/guard.py'), good=_HEALTHY)
def missing_script(snapshot: Snapshot) -> Iterator[Problem]:
    """The command names a file that does not exist.

    Usually the hook then fails and the call goes ahead. But Python and `sh` exit 2 for a missing file, which blocks
    every matching call or prompt.
    """
    for launch in launches(snapshot):
        if launch.template and launch.template.script.is_relative_to(launch.hook.source.path.parent):
            continue  # incomplete-template reports it, and can put it back
        if launch.path and is_missing(snapshot, launch) and not split_path(snapshot, launch):
            name = launch.word.text if "\\" in launch.word.text else snapshot.places.show(launch.path)
            message = f"{name} {'is a folder' if launch.status else 'does not exist'}"
            other = _lookalike(snapshot, launch.path)
            remedy = f"did you mean {snapshot.places.show(other)}?" if other else "restore the file or correct the path"
            fix = None
            if moved := _moved_with_project(snapshot, launch):
                written, fix = moved
                remedy = f"the project has moved; write {written}"
            yield failure(launch.hook, launch.where, message, remedy, missing_code(launch), fix=fix)


def _moved_with_project(snapshot: Snapshot, launch: Launch) -> tuple[str, Fix | None] | None:
    """A local hook names its script by an absolute path, which goes stale when the project is moved or renamed."""
    source, parts = launch.hook.source, launch.path.parts if launch.path else ()
    root = source.path.parent.parent
    if source.layer != "local" or not launch.path or launch.path.is_relative_to(root):
        return None
    for start in range(2, len(parts)):
        if snapshot.files.status(path := root.joinpath(*parts[start:])) and not os.path.exists(Path(*parts[:start])):
            word = launch.word
            if not launch.command.is_exec_form:
                written = shell.quote(path.as_posix())
                return written, launch.command.replace(word.start, word.end, written)
            field = ("command",) if word.start < 0 else ("args", word.start)
            return str(path), Fix(source.path, (Put((*launch.hook.path, *field), str(path)),), safe=True)
    return None


def _lookalike(snapshot: Snapshot, path: Path) -> Path | None:
    for folder, names in [(path.parent, names_in(path.parent)), *snapshot.derived(script_folders).items()]:
        if names and (name := closest(path.name, names[:500])) and folder / name != path:
            return folder / name
    return None


@code_rule("warning", bad=example(command="[ -x /Users/me/guard.sh ] && /Users/me/guard.sh"), good=_HEALTHY)
def machine_specific_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A shared file names a script by a path on one person's machine.

    The hook works there, and fails for everyone else.
    """
    for launch in launches(snapshot):
        word, hook, project = launch.invocation.script_word, launch.hook, snapshot.places.project
        if not word or hook.source.layer not in ("project", "plugin") or is_missing(snapshot, launch):
            continue
        is_inside = word.text.lstrip("\"'").startswith(f"{project}/")
        if is_inside or re.match(_PERSONAL, word.text):
            remedy, fix = 'start it with "$CLAUDE_PROJECT_DIR", or move the hook to your own settings', None
            if is_inside and launch.path and launch.path.is_relative_to(project):
                written, fix = anchored(launch, "CLAUDE_PROJECT_DIR", str(launch.path.relative_to(project)))
                remedy = f"write {written}"
            cost = "The hook fails for everyone else who uses this file."
            yield Problem(
                launch.where,
                "this path belongs to one machine",
                cost,
                remedy,
                open_effect(hook),
                fix,
                hook,
                is_latent=True,
            )


@code_rule(
    "note",
    bad=with_script("date >> .claude/calls.log"),
    good=with_script('date >> "$CLAUDE_PROJECT_DIR"/.claude/calls.log'),
)
def relative_path_in_code(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook reads or writes a file under `.claude` by a relative path.

    Once Claude changes directory, that names another file, or none.
    """
    for hook, code, _ in uses(snapshot):
        if ".claude/" not in code.text or re.search(r"\bcd |chdir", code.text + hook.action):
            continue
        if found := re.search(
            r"""(?m)^[^#\n]*?(?:[<>=] ?| -\w*f |\b(?:cat|open|Path|Sync)[ (])["']?((?:\./)?\.claude/)""",
            code.text,
        ):
            where = code.where(*found.span(1))
            if not any(one.where.start == where.start for one in launches_of(snapshot, code)):
                cost, remedy = "It goes astray once Claude changes directory.", "start it with $CLAUDE_PROJECT_DIR"
                yield Problem(where, "this path is relative to the current directory", cost, remedy, hook=hook)


def _in_layer(name: str, files: dict[str, object]) -> dict[str, object]:
    return {name if path == ".claude/settings.json" else path: content for path, content in files.items()}


@code_rule("warning", bad=_in_layer("~/.claude/settings.json", _HEALTHY), good=_HEALTHY)
def project_path_in_personal_hook(snapshot: Snapshot) -> Iterator[Problem]:
    """A user or local hook finds its script through `$CLAUDE_PROJECT_DIR`.

    A user hook runs in every project, and works only in those that have this script. A local hook gets a note: it also
    loads in subfolders and worktrees, and there the variable names those. Not reported if the command tests for the
    script.
    """
    for launch, _ in scripts(snapshot):
        hook, layer = launch.hook, launch.hook.source.layer
        if layer not in _WHERE_IT_FAILS or "CLAUDE_PROJECT_DIR" not in launch.word.text:
            continue
        if launch.context.may_fail or launch.context.branches or is_tested(launch):
            continue
        elsewhere, severity = _WHERE_IT_FAILS[layer]
        message = f"a {layer} hook finds its script through $CLAUDE_PROJECT_DIR"
        cost = f"{elsewhere}, the file is not found. {_cost_if_missing(launch)}"
        remedy = "use the script's absolute path"
        yield Problem(launch.where, message, cost, remedy, hook=hook, severity=severity, is_latent=True)


@code_rule(
    "note",
    bad=example(command="~/.claude/hooks/guard.sh") | {"~/.claude/hooks/guard.sh": "#!/bin/sh\n"},
    good=_HEALTHY,
)
def home_path_in_shared_hook(snapshot: Snapshot) -> Iterator[Problem]:
    """The shared project file runs a script from the home directory.

    The repository does not bring that script along.
    """
    for launch in launches(snapshot):
        is_home = launch.invocation.script_word and launch.word.text.lstrip('"').startswith(("~/", "$HOME", "${HOME"))
        if (
            is_home
            and launch.hook.source.layer == "project"
            and not (is_missing(snapshot, launch) or respell(launch.word))
        ):
            cost = "The hook fails for anyone who has not put the script there."
            remedy = "keep the script in .claude/hooks, or move the hook to your user settings"
            yield Problem(
                launch.where, "a shared hook runs a script in the home directory", cost, remedy, hook=launch.hook
            )
