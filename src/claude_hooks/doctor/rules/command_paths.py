"""Commands: paths"""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from claude_hooks import shell
from claude_hooks.doctor.code_rules import failure, guard, open_effect, with_script
from claude_hooks.doctor.finding import Fix, Problem, at, example, rule
from claude_hooks.doctor.hook_code import Launch, flaws, launches, launches_of, respell, uses
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import closest
from claude_hooks.jsontext.document import lookup
from claude_hooks.jsontext.edits import Put
from claude_hooks.settings.scripts import language_of
from claude_hooks.spec.answers import effects

_HEALTHY = with_script(guard())
_PERSONAL = r"""["']?(?:/Users/|/home/|/root/|/mnt/[a-z]/|[A-Za-z]:[\\/])"""
_GENERATED = {"node_modules", ".venv", "venv", "dist", "build", "target", "vendor"}


def _missing_code(launch: Launch) -> int:
    """Python and dash exit 2 when they cannot open the script, which the client sees through only on a stop."""
    exits_2 = not launch.invocation.is_direct and language_of(launch.invocation.program or "") in ("python", "sh")
    is_passed_on = not launch.context.status_lost and not launch.context.may_fail
    return 2 if exits_2 and is_passed_on and effects(launch.hook.event).takes_on_failure else 127


@rule("warning", bad=with_script(guard(), command="$CLAUDE_PROJECT_DIR/{relative}"), good=_HEALTHY)
def unquoted_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A variable that holds a folder is not quoted.

    The shell splits an unquoted `$CLAUDE_PROJECT_DIR` at spaces. The hook then works only for people whose project path
    has none.
    """
    for (hook, code, _), flaw in flaws(snapshot, "unquoted-folder"):
        folder = snapshot.places.machine.home if flaw.detail == "HOME" else snapshot.places.project
        splits_here = snapshot.on_machine and " " in str(folder) and "PLUGIN" not in flaw.detail
        if flaw.detail == "HOME" and not splits_here:
            continue
        where = code.locate(flaw.span)
        message, remedy = f"${flaw.detail} is not quoted", f"write {flaw.replacement or 'it in double quotes'}"
        started = (one for one in launches_of(snapshot, code) if one.command is code and one.where.start == where.start)
        if splits_here and (launch := next(started, None)):
            message += ", and its value has a space"
            yield failure(hook, where, message, remedy, _missing_code(launch), fix=code.mend(flaw))
        else:
            cost = "Where that path has a space, the shell splits it and the command fails."
            yield Problem(where, message, cost, remedy, open_effect(hook), code.mend(flaw), hook)
    for launch in launches(snapshot):
        if split := _split_path(snapshot, launch):
            end, path = split
            fix = launch.command.replace(launch.word.start, end, shell.quote(path))
            remedy = f"write {shell.quote(path)}"
            yield failure(launch.hook, launch.where, "this path has a space", remedy, _missing_code(launch), fix=fix)


def _split_path(snapshot: Snapshot, launch: Launch) -> tuple[int, str] | None:
    """The end and the text of a file's name that was written out with its spaces."""
    if launch.path is None or _is_file(launch) or launch.command.is_exec_form:
        return None
    for word in launch.invocation.words[1:8]:
        text = launch.command.text[launch.word.start : word.end]
        if word.start > launch.word.start and snapshot.files.status(snapshot.places.project / text):
            return word.end, text
    return None


def _is_file(launch: Launch) -> bool:
    return launch.status is not None and not stat.S_ISDIR(launch.status)


@rule("error", bad=with_script(guard(), command="'$CLAUDE_PROJECT_DIR/{relative}'"), good=_HEALTHY)
def unexpanded_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A path is written so that nothing expands it.

    The shell does not expand a variable in single quotes, `~` in any quotes, or the Windows spellings `%NAME%` and
    `$env:NAME`. Nothing expands the values under `env` either.
    """
    for launch in launches(snapshot):
        word, code = launch.word, _missing_code(launch)
        if not launch.invocation.script_word or launch.command.is_exec_form:
            continue
        if (respelt := respell(word)) and snapshot.places.machine.platform != "win32":
            fix = launch.command.replace(word.start, word.end, respelt)
            message = f"the shell does not read {word.text} as the path that is meant"
            yield failure(launch.hook, launch.where, message, f"write {respelt}", code, fix=fix)
        elif name := _unexpanded_setting(launch):
            message = f'{name} is set to "{launch.variables[name]}" under "env", where nothing is expanded'
            setter = next(one for one in reversed(snapshot.sources) if lookup(one.value, ("env", name)) is not None)
            yield failure(launch.hook, at(setter, ("env", name)), message, "write the full path", code)


def _unexpanded_setting(launch: Launch) -> str | None:
    name = launch.word.text.lstrip('"${').partition("/")[0].strip('"}')
    return name if "$" in launch.word.text[:2] and launch.variables.get(name, "").startswith(("$", "~")) else None


def _relative_name(launch: Launch) -> str | None:
    word = launch.invocation.script_word
    if word is None or launch.invocation.follows_cd or word.text.startswith(('"$C', "$C")) or "\\" in word.text:
        return None
    if launch.command.is_exec_form:
        name: str | None = word.text
    else:
        name = shell.Word(re.sub(r'^("?)(?:\$PWD|\$\{PWD\}|\$\(pwd\))', r"\1.", word.text), 0).expand({})
    return os.path.normpath(name) if name and not re.match(r"""[/~$%"'\\]|\w:""", name) else None


@rule("warning", bad=with_script(guard(), command="{relative}"), good=_HEALTHY)
def relative_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A script is named by a relative path.

    A hook runs in the session's current directory, which follows each `cd` that Claude makes. A relative path works
    until then.
    """
    for launch in launches(snapshot):
        hook, name = launch.hook, _relative_name(launch)
        is_at_start = hook.event == "Setup" or (hook.event, hook.matcher) == ("SessionStart", "startup")
        if not name or _is_missing(snapshot, launch) or _split_path(snapshot, launch):
            continue
        plugin = hook.source.plugin
        if plugin and snapshot.files.status(plugin.root / name):
            variable = "CLAUDE_PLUGIN_ROOT"
        elif is_at_start or plugin or _is_tested(launch):
            continue
        else:
            variable = "CLAUDE_PROJECT_DIR"
        written, fix = _anchored(launch, variable, name)
        then = failure(hook, launch.where, "", "", _missing_code(launch))
        cost = f"Once Claude changes directory, the file is not found. {then.cost}"
        yield Problem(
            launch.where, f"{name} is a relative path", cost, f"write {written}", open_effect(hook), fix, hook
        )


def _anchored(launch: Launch, variable: str, name: str) -> tuple[str, Fix | None]:
    word, hook = launch.word, launch.hook
    is_certain = _is_file(launch) or variable == "CLAUDE_PLUGIN_ROOT" or (launch.path is None and "PWD" in word.text)
    if not launch.command.is_exec_form:
        written = shell.path_under(variable, name)
        return written, launch.command.replace(word.start, word.end, written, is_certain)
    written, place = f"${{{variable}}}/{name}", ("command",) if word.start < 0 else ("args", word.start)
    return written, Fix(hook.source.path, (Put((*hook.path, *place), written),), safe=is_certain)


def _is_tested(launch: Launch) -> bool:
    """The command names the file twice, as in `[ -x a.sh ] && ./a.sh`."""
    name = os.path.basename(launch.word.text.strip("\"'"))
    return bool(name) and launch.command.text.count(name) > 1 and bool(re.search("-[efrsx] ", launch.command.text))


def _is_missing(snapshot: Snapshot, launch: Launch) -> bool:
    if launch.path is None or (launch.hook.source.plugin and _relative_name(launch)):
        return False
    if snapshot.places.machine.platform == "win32" and "\\" in launch.word.text:
        return False
    if _is_file(launch) or (launch.status and not launch.invocation.is_direct and launch.invocation.program != "bash"):
        return False
    text = launch.word.text
    # Exec form has rules of its own for what a shell would have read.
    if re.search(r"""[\s"'~]|\$(?!\{CLAUDE_P)|\{CLAUDE_PLUGIN""" if launch.command.is_exec_form else r"[*?]", text):
        return False
    is_built = not snapshot.on_machine and _GENERATED.intersection(launch.path.parts[-4:])
    is_conditional = any(re.search("uname|OSTYPE|REMOTE| -[defx] ", one.test) for one in launch.context.branches)
    return not (is_built or is_conditional or _is_tested(launch) or _unexpanded_setting(launch))


@rule("error", bad=with_script(guard(), command='python3 "$CLAUDE_PROJECT_DIR"/guard.py'), good=_HEALTHY)
def missing_script(snapshot: Snapshot) -> Iterator[Problem]:
    """The command names a file that does not exist.

    Usually the hook then fails and the call goes ahead. But Python and `sh` exit 2 for a missing file, which blocks
    every matching call or prompt.
    """
    for launch in launches(snapshot):
        if launch.path and _is_missing(snapshot, launch) and not _split_path(snapshot, launch):
            name = launch.word.text if "\\" in launch.word.text else snapshot.places.show(launch.path)
            message = f"{name} {'is a folder' if launch.status else 'does not exist'}"
            other = _lookalike(snapshot, launch.path)
            remedy = f"did you mean {snapshot.places.show(other)}?" if other else "restore the file or correct the path"
            fix = None
            if moved := _moved_with_project(snapshot, launch):
                written, fix = moved
                remedy = f"the project has moved; write {written}"
            yield failure(launch.hook, launch.where, message, remedy, _missing_code(launch), fix=fix)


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
    folders = [path.parent, *(snapshot.places.folder(scope) / "hooks" for scope in snapshot.places.scopes)]
    for folder in folders:
        names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
        if (name := closest(path.name, names[:500])) and folder / name != path:
            return folder / name
    return None


@rule("warning", bad=example(command="[ -x /Users/me/guard.sh ] && /Users/me/guard.sh"), good=_HEALTHY)
def machine_specific_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A shared file names a script by a path on one person's machine.

    The hook works there, and fails for everyone else.
    """
    for launch in launches(snapshot):
        word, hook, project = launch.invocation.script_word, launch.hook, snapshot.places.project
        if not word or hook.source.layer not in ("project", "plugin") or _is_missing(snapshot, launch):
            continue
        is_inside = word.text.lstrip("\"'").startswith(f"{project}/")
        if is_inside or re.match(_PERSONAL, word.text):
            remedy, fix = 'start it with "$CLAUDE_PROJECT_DIR", or move the hook to your own settings', None
            if is_inside and launch.path and launch.path.is_relative_to(project):
                written, fix = _anchored(launch, "CLAUDE_PROJECT_DIR", str(launch.path.relative_to(project)))
                remedy = f"write {written}"
            cost = "The hook fails for everyone else who uses this file."
            yield Problem(launch.where, "this path belongs to one machine", cost, remedy, open_effect(hook), fix, hook)


@rule(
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
            r"""(?m)^[^#\n]*?(?:[<>] ?|\b(?:cat|source|open|Path|Sync)[ (]|^\s*\. )["']?((?:\./)?\.claude/)""",
            code.text,
        ):
            where = code.where(*found.span(1))
            if not any(one.where.start == where.start for one in launches_of(snapshot, code)):
                cost, remedy = "It goes astray once Claude changes directory.", "start it with $CLAUDE_PROJECT_DIR"
                yield Problem(where, "this path is relative to the current directory", cost, remedy, hook=hook)


def _in_layer(name: str, files: dict[str, object]) -> dict[str, object]:
    return {name if path == ".claude/settings.json" else path: content for path, content in files.items()}


@rule("note", bad=_in_layer("~/.claude/settings.json", _HEALTHY), good=_HEALTHY)
def project_path_in_personal_hook(snapshot: Snapshot) -> Iterator[Problem]:
    """A user or local hook finds its script through `$CLAUDE_PROJECT_DIR`.

    A user hook runs in every project, and a local hook also in subfolders and worktrees, where `$CLAUDE_PROJECT_DIR`
    names another folder.
    """
    elsewhere = {"user": "In a project without that file", "local": "Started in a subfolder or a worktree"}
    for launch in launches(snapshot):
        layer = launch.hook.source.layer
        if layer in elsewhere and launch.script and "CLAUDE_PROJECT_DIR" in launch.word.text and not _is_tested(launch):
            message = f"a {layer} hook finds its script through $CLAUDE_PROJECT_DIR"
            cost = f"{elsewhere[layer]}, the hook fails."
            yield Problem(launch.where, message, cost, "use the script's absolute path", hook=launch.hook)


@rule(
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
        if is_home and launch.hook.source.layer == "project" and not _is_missing(snapshot, launch):
            cost = "The hook fails for anyone who has not put the script there."
            remedy = "keep the script in .claude/hooks, or move the hook to your user settings"
            yield Problem(
                launch.where, "a shared hook runs a script in the home directory", cost, remedy, hook=launch.hook
            )
