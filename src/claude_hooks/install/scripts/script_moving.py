"""Taking the scripts of a user's own hook along to another scope."""

import re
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
from claude_hooks.install.templates.placing import named_scripts
from claude_hooks.jsontext.edits import Splice, splice
from claude_hooks.settings.places import SCOPES
from claude_hooks.settings.scripts import invocations
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.shell import Word

_LOOKS_UPWARD = r"""(?:__file__|import\.meta|dirname|_DIR\b).{0,80}(?:/\.\.|["']\.\.[/"']|parents\[|parent\.parent)"""
_FILE_TEST = r"""(?:(?:\[|\btest) +(?:! +)?-[efrsx]|\bcat) +((?:"[^"]*"|'[^']*'|[^\s"';&|])+)"""
"""As in `[ -f x.sh ] && x.sh`, or `cat x.sh >/dev/null && sh x.sh`."""


def move_scripts(origin: Editor, hook: Hook, goal: Editor, copied: set[Path]) -> dict[str, Any]:
    project = origin.places.project
    new_paths = {}
    for found in invocations(hook.handler, origin.variables):
        script = found.script
        if not script or TOOL_FOLDERS & set(script.parts) or not origin.plan.status(script):
            continue
        if found.program in ("source", ".") and origin.folder / "hooks" not in script.parents:
            # A profile or an .env file is the surroundings of a hook, not a part of it.
            continue
        is_scopes_own = origin.folder in script.parents
        if is_scopes_own or (goal.layer == "user" and project in script.parents) or _is_only_here(goal, script):
            needs = find_dependencies(origin.plan, script)
            if not (why := _why_bound(origin, hook, needs)):
                new_paths[script] = copy_script(goal, needs, script.name)
                copied |= {script} if is_scopes_own else set()
            elif _can_reach(goal, script) and origin.own_folder not in script.parents:
                origin.plan.notes.append(f"{origin.places.show(script)} stays where it is, as {why}.")
                new_paths[script] = script
            else:
                raise CommandError(f"{script} would not work in another folder, as {why}")
        elif project in script.parents:
            new_paths[script] = script
    return repointed(origin, hook.handler, goal, new_paths)


def _why_bound(origin: Editor, hook: Hook, needs: Dependencies) -> str | None:
    """Why the script works only where it is."""
    if re.search(r"\bcd [^;&|]*\.claude\b", hook.action):
        return "the command changes into its folder"
    for path in needs.left_behind:
        if needs.script.parent in path.parents:
            return f"it uses the folder {path.name} beside it"
    # The regex also sees the ways upward that cannot be followed, since the hook works now and must go on working.
    if needs.left_behind or re.search(_LOOKS_UPWARD, origin.plan.text(needs.script) or ""):
        return "it finds files above its own folder"
    return None


def _can_reach(goal: Editor, script: Path) -> bool:
    if goal.layer == "project":
        return goal.places.project in script.parents
    return goal.layer == "local" or goal.places.is_personal(script)


def _is_only_here(goal: Editor, script: Path) -> bool:
    """Whether the team would lack this text file from the user's home."""
    return goal.layer == "project" and goal.places.is_personal(script) and "\0" not in (goal.plan.text(script) or "\0")


def repointed(origin: Editor, handler: dict[str, Any], goal: Editor, paths: dict[Path, Path]) -> dict[str, Any]:
    found = invocations(handler, origin.variables)
    words = [(each.script_word, paths[each.script]) for each in found if each.script_word and each.script in paths]
    if not words:
        return handler
    if "args" not in handler:
        for test in re.finditer(_FILE_TEST, handler["command"]):
            word = Word(test[1], test.start(1))
            tested = origin.places.project / (word.expand(origin.variables) or "")
            words += [(word, paths[tested])] if tested in paths else []
        splices = [Splice(word.start, word.end, goal.word_for(path)) for word, path in words]
        return handler | {"command": splice(handler["command"], splices)}
    arguments = [handler["command"], *handler["args"]]
    for word, path in words:
        arguments[word.start + 1] = goal.argument_for(path)
    return handler | {"command": arguments[0], "args": arguments[1:]}


def delete_originals(origin: Editor, scripts: set[Path]) -> None:
    # Such as a status line's command, a permission rule or a skill's hook.
    elsewhere = [
        source.value | {"hooks": None} if source.layer in SCOPES and isinstance(source.value, dict) else source.value
        for source in (Setup(origin.places, origin.plan).sources if scripts else ())
    ]
    for script in scripts:
        is_run = script in named_scripts(origin, script.name) or script.name in repr(elsewhere)
        if not is_run and not _is_named_by_neighbour(origin, script, scripts) and not script.is_symlink():
            origin.plan.delete(script, anywhere=origin.anywhere)
            origin.plan.spare_folders += [folder for folder in script.parents if origin.folder in folder.parents]


def _is_named_by_neighbour(origin: Editor, script: Path, leaving: set[Path]) -> bool:
    """Any mention counts: a file that is kept for nothing costs less than one that is missed."""
    mention = rf"(?<![\w.-]){re.escape(script.name)}\b|(?:from |import |\./){re.escape(script.stem)}\b"
    for other in script.parent.iterdir():
        is_staying_code = other.suffix in CODE_SUFFIXES and other not in leaving
        if is_staying_code and re.search(mention, origin.plan.text(other) or ""):
            return True
    return False
