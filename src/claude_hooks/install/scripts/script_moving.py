"""Taking the scripts of a user's own hook along to another scope."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor
from claude_hooks.install.scripts.dependencies.collecting import (
    CODE_SUFFIXES,
    TOOL_FOLDERS,
    Dependencies,
    find_dependencies,
)
from claude_hooks.install.scripts.script_copying import copy_script
from claude_hooks.install.scripts.upward_paths import looks_upward
from claude_hooks.install.templates.placing import named_scripts
from claude_hooks.jsontext.edits import Splice, splice
from claude_hooks.settings.places import SCOPES
from claude_hooks.settings.scripts import Invocation, invocations
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.shell import Word

_FILE_TEST = r"""(?:(?:\[|\btest) +(?:! +)?-[efrsx]|\bcat) +((?:"[^"]*"|'[^']*'|[^\s"';&|])+)"""
"""As in `[ -f x.sh ] && x.sh`, or `cat x.sh >/dev/null && sh x.sh`."""
_CD_INTO_CLAUDE_FOLDER = r"\bcd [^;&|]*\.claude\b"


def move_scripts(origin: Editor, hook: Hook, goal: Editor, copied: set[Path]) -> dict[str, Any]:
    """Returns the handler for the new scope. The old scope's scripts are added to `copied`."""
    new_paths = {}
    for invocation in invocations(hook.handler, origin.variables):
        script = _script_of(origin, invocation)
        if not script:
            continue
        if _needs_copy(origin, goal, script):
            new_paths[script] = _copy_or_keep(origin, hook, goal, script, copied)
        elif origin.places.project in script.parents:
            new_paths[script] = script
    return _with_new_paths(origin, hook.handler, goal, new_paths)


def _script_of(origin: Editor, invocation: Invocation) -> Path | None:
    """The file that is run, if it exists and is a part of the hook."""
    script = invocation.script
    if not script or TOOL_FOLDERS & set(script.parts) or not origin.plan.status(script):
        return None
    if invocation.program in ("source", ".") and origin.folder / "hooks" not in script.parents:
        # A profile or an .env file is the surroundings of a hook, not a part of it.
        return None
    return script


def _needs_copy(origin: Editor, goal: Editor, script: Path) -> bool:
    if origin.folder in script.parents:
        return True
    if goal.layer == "user":
        return origin.places.project in script.parents
    if goal.layer == "project" and goal.places.is_personal(script):
        # The team would lack a file from the user's home. Only text files are copied.
        text = goal.plan.text(script)
        if text:
            return "\0" not in text
    return False


def _copy_or_keep(
    origin: Editor, hook: Hook, goal: Editor, script: Path, copied: set[Path]
) -> Path:
    """Returns where the new scope finds the script."""
    needs = find_dependencies(origin.plan, script)
    reason = _why_bound(origin, hook, needs)
    if not reason:
        if origin.folder in script.parents:
            copied.add(script)
        return copy_script(goal, needs, script.name)
    if not _can_reach(goal, script) or origin.own_folder in script.parents:
        raise CommandError(f"{script} would not work in another folder, as {reason}")
    origin.plan.notes.append(f"{origin.places.show(script)} stays where it is, as {reason}.")
    return script


def _why_bound(origin: Editor, hook: Hook, needs: Dependencies) -> str | None:
    """Why the script works only where it is."""
    if re.search(_CD_INTO_CLAUDE_FOLDER, hook.action):
        return "the command changes into its folder"
    for path in needs.left_behind:
        if needs.script.parent in path.parents:
            return f"it uses the folder {path.name} beside it"
    # The hook works now and must go on working, so a guess is reason enough.
    if needs.left_behind or looks_upward(origin.plan.text(needs.script) or ""):
        return "it finds files above its own folder"
    return None


def _can_reach(goal: Editor, script: Path) -> bool:
    if goal.layer == "project":
        return goal.places.project in script.parents
    return goal.layer == "local" or goal.places.is_personal(script)


def _with_new_paths(
    origin: Editor, handler: dict[str, Any], goal: Editor, new_paths: dict[Path, Path]
) -> dict[str, Any]:
    replacements = []
    for invocation in invocations(handler, origin.variables):
        if invocation.script_word and invocation.script in new_paths:
            replacements.append((invocation.script_word, new_paths[invocation.script]))
    if not replacements:
        return handler
    if "args" in handler:
        words = [handler["command"], *handler["args"]]
        for word, path in replacements:
            # In exec form, `start` is the index in `args`, or -1 for the command.
            words[word.start + 1] = goal.argument_for(path)
        return handler | {"command": words[0], "args": words[1:]}
    replacements += _in_file_tests(origin, handler["command"], new_paths)
    splices = [Splice(word.start, word.end, goal.word_for(path)) for word, path in replacements]
    return handler | {"command": splice(handler["command"], splices)}


def _in_file_tests(
    origin: Editor, command: str, new_paths: dict[Path, Path]
) -> Iterator[tuple[Word, Path]]:
    """Each word with which the command tests for one of the scripts, and the script's new path."""
    for test in re.finditer(_FILE_TEST, command):
        word = Word(test[1], test.start(1))
        tested = origin.places.project / (word.expand(origin.variables) or "")
        if tested in new_paths:
            yield word, new_paths[tested]


def delete_originals(origin: Editor, scripts: set[Path]) -> None:
    """Delete those of the copied scripts that nothing else needs."""
    if not scripts:
        return
    other_settings = _other_settings_as_text(origin)
    for script in scripts:
        if script in named_scripts(origin, script.name) or script.name in other_settings:
            continue
        if not _is_named_by_neighbour(origin, script, scripts) and not script.is_symlink():
            origin.delete_file(script)


def _other_settings_as_text(origin: Editor) -> str:
    """All but the scopes' hooks: a status line's command, a permission rule, a skill's hook."""
    values = []
    for source in Setup(origin.places, origin.plan).sources:
        if source.layer in SCOPES and isinstance(source.value, dict):
            values.append(source.value | {"hooks": None})
        else:
            values.append(source.value)
    return repr(values)


def _is_named_by_neighbour(origin: Editor, script: Path, leaving: set[Path]) -> bool:
    """Any mention counts: a file that is kept for nothing costs less than one that is lost."""
    by_name = rf"(?<![\w.-]){re.escape(script.name)}\b"
    as_module = rf"(?:from |import |\./){re.escape(script.stem)}\b"
    for other in script.parent.iterdir():
        is_staying_code = other.suffix in CODE_SUFFIXES and other not in leaving
        if is_staying_code and re.search(f"{by_name}|{as_module}", origin.plan.text(other) or ""):
            return True
    return False
