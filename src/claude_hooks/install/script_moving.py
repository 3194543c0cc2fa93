"""Taking the scripts of a user's own hook along to another scope."""

import re
from pathlib import Path
from typing import Any

from claude_hooks.errors import Refusal
from claude_hooks.install.editor import Editor
from claude_hooks.install.own_hooks import copy_in
from claude_hooks.install.placing import named_scripts
from claude_hooks.jsontext.edits import Splice, splice
from claude_hooks.settings.places import SCOPES
from claude_hooks.settings.scripts import invocations
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.shell import Word

_CODE = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
_DATA = (
    ".json",
    ".toml",
    ".yaml",
    ".yml",
    ".ini",
    ".conf",
    ".cfg",
    ".env",
    ".txt",
    ".md",
    ".jq",
    ".awk",
    ".wav",
    ".mp3",
)
_LOOKS_UPWARD = r"""(?:__file__|import\.meta|dirname|_DIR\b).{0,80}(?:/\.\.|["']\.\.[/"']|parents\[|parent\.parent)"""
_FILE_TEST = r"""(?:\[|\btest) +(?:! +)?-[efrsx] +((?:"[^"]*"|'[^']*'|[^\s"';&|])+)"""
"""As in `[ -f x.sh ] && x.sh`."""
_TOOL_FOLDERS = {"node_modules", ".venv", "venv"}


def move_scripts(origin: Editor, hook: Hook, goal: Editor, copied: set[Path]) -> dict[str, Any]:
    project = origin.places.project
    new_paths = {}
    for found in invocations(hook.handler, origin.variables):
        script = found.script
        if not script or _TOOL_FOLDERS & set(script.parts) or not origin.plan.status(script):
            continue
        if found.program in ("source", ".") and origin.folder / "hooks" not in script.parents:
            # A profile or an .env file is the surroundings of a hook, not a part of it.
            continue
        is_scopes_own = origin.folder in script.parents
        if is_scopes_own or (goal.layer == "user" and project in script.parents) or _is_only_here(goal, script):
            if not (why := _why_bound(origin, hook, script)):
                new_paths[script] = _copy_with_neighbours(origin, script, goal)
                copied |= {script} if is_scopes_own else set()
            elif _can_reach(goal, script) and origin.own_folder not in script.parents:
                origin.plan.notes.append(f"{origin.places.show(script)} stays where it is, as {why}.")
                new_paths[script] = script
            else:
                raise Refusal(f"{script} would not work in another folder, as {why}")
        elif project in script.parents:
            new_paths[script] = script
    return repointed(origin, hook.handler, goal, new_paths)


def _why_bound(origin: Editor, hook: Hook, script: Path) -> str | None:
    """Why the script works only where it is."""
    text = origin.plan.text(script) or ""
    if re.search(r"\bcd [^;&|]*\.claude\b", hook.action):
        return "the command changes into its folder"
    if re.search(_LOOKS_UPWARD, text):
        return "it finds files above its own folder"
    for folder in filter(Path.is_dir, script.parent.iterdir()):
        if re.search(rf"(?:from |import |[\"')}}]/|\./){re.escape(folder.name)}\b[./ ]", text):
            return f"it uses the folder {folder.name} beside it"
    return None


def _can_reach(goal: Editor, script: Path) -> bool:
    if goal.layer == "project":
        return goal.places.project in script.parents
    return goal.layer == "local" or goal.places.is_personal(script)


def _is_only_here(goal: Editor, script: Path) -> bool:
    """Whether the team would lack this text file from the user's home."""
    return goal.layer == "project" and goal.places.is_personal(script) and "\0" not in (goal.plan.text(script) or "\0")


def _copy_with_neighbours(origin: Editor, script: Path, goal: Editor) -> Path:
    """What the script imports, sources or reads from its own folder is copied too."""
    pending = [script]
    for path in pending:
        content = origin.plan.read(path)
        if not content:
            continue
        is_data = path != script and path.suffix not in _CODE
        made = copy_in(goal, path, content, is_data)
        if path == script:
            arrived = made
        elif made.name != path.name:
            raise Refusal(f"{script.name} needs {path.name}, but {goal.scripts_folder} has another file of that name")
        others = () if is_data else _neighbours(path)
        pending += [other for other in others if other not in pending and _uses(origin, path, other)]
    return arrived


def _neighbours(script: Path) -> list[Path]:
    """Data counts only in a folder of hooks: elsewhere, a name such as package.json means the project's."""
    suffixes = _CODE + _DATA if "hooks" in script.parent.parts[-2:] else _CODE
    return sorted(
        path
        for path in script.parent.iterdir()
        if path != script and path.is_file() and not path.is_symlink() and path.name.endswith(suffixes)
    )


def _uses(origin: Editor, script: Path, other: Path) -> bool:
    imported = rf"|(?:from |import |\./){re.escape(other.stem)}\b" if other.suffix in _CODE else ""
    return bool(re.search(rf"(?<![\w.-]){re.escape(other.name)}\b{imported}", origin.plan.text(script) or ""))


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
        is_imported = any(
            _uses(origin, other, script)
            for other in _neighbours(script)
            if other.suffix in _CODE and other not in scripts
        )
        if not is_run and not is_imported and not script.is_symlink():
            origin.plan.delete(script, anywhere=origin.anywhere)
            origin.plan.spare_folders += [folder for folder in script.parents if origin.folder in folder.parents]
