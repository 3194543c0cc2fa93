"""Following a script's references from file to file."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from claude_hooks.files import Files
from claude_hooks.install.scripts.dependencies import javascript, python, shell_scripts
from claude_hooks.install.scripts.dependencies.references import Reference
from claude_hooks.settings.scripts import language_of

_LANGUAGES = {".py": "python", ".sh": "sh", ".bash": "sh", ".zsh": "sh", ".rb": "other", ".pl": "other"}
_LANGUAGES |= dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"), "javascript")
CODE_SUFFIXES = tuple(_LANGUAGES)
_CONFIGURATION_SUFFIXES = (".json", ".toml", ".yaml", ".yml", ".ini", ".conf", ".cfg", ".env")
_DATA_SUFFIXES = (*_CONFIGURATION_SUFFIXES, ".txt", ".md", ".jq", ".awk", ".wav", ".mp3")
_OWN_LOCATION = re.compile(r"__file__|__dirname|import\.meta|argv\[[01]\]|sys\.path\[0\]|BASH_SOURCE|\$\{?0")
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(?:#|//|\* ).*")
TOOL_FOLDERS = {"node_modules", ".venv", "venv"}


@dataclass
class Dependencies:
    script: Path
    code: list[Path] = field(default_factory=list)
    """What the script imports, sources or starts, directly or not."""
    data: list[Path] = field(default_factory=list)
    """The other files that it names in or below its own folder."""
    left_behind: list[Path] = field(default_factory=list)
    """What it finds from its own location, but is not a part of it: a folder of logs, or the project around it."""

    @property
    def files(self) -> list[Path]:
        return [self.script, *self.code, *self.data]


@dataclass
class _Process:
    """What a started file shares with those that it imports or sources."""

    search_path: list[Path]
    shell_variables: dict[str, Path]

    @classmethod
    def of(cls, script: Path) -> "_Process":
        return cls([script.parent], {"0": script})


def find_dependencies(files: Files, script: Path) -> Dependencies:
    found = _follow(files, script)
    if found.files == [script] and script.is_symlink():
        # Python and Node look for modules beside the file that a link leads to.
        return _follow(files, Path(os.path.realpath(script)))
    return found


def _follow(files: Files, script: Path) -> Dependencies:
    found = Dependencies(script)
    others: list[Path] = []
    imported: list[Path] = []
    pending = [(script, _Process.of(script), "other")]
    for file, process, importers_language in pending:
        text = files.text(file) or ""
        language = _language(file, text) or importers_language
        for path, is_import in _references(file, text, language, process):
            if is_import and os.path.isfile(path):
                imported.append(path)
            if path in found.files or TOOL_FOLDERS & (set(path.parts) - set(script.parts)):
                continue
            is_within = path.is_relative_to(script.parent)
            if not os.path.isfile(path) or not (is_import or is_within):
                if not is_import:
                    others.append(path)
            elif _is_code(files, path):
                found.code.append(path)
                pending.append((path, process if is_import else _Process.of(path), language))
            elif is_import or path.name.endswith(_DATA_SUFFIXES):
                found.data.append(path)
    found.left_behind = [path for path in dict.fromkeys(others) if _is_left_behind(found, path, imported)]
    return found


def _is_left_behind(found: Dependencies, path: Path, imported: list[Path]) -> bool:
    folder = found.script.parent
    if path == folder or path in found.files:
        return False
    if path.is_relative_to(folder):
        return os.path.isdir(path) and not any(path in file.parents for file in found.files)
    # A folder above counts unless it is only the way to a module there.
    return not any(path in file.parents and folder not in file.parents for file in imported)


def _is_code(files: Files, path: Path) -> bool:
    """A link is judged by the file that it leads to, so that its name cannot pass a private file off as code."""
    return _language(Path(os.path.realpath(path)), files.text(path) or "") is not None


def _language(file: Path, text: str) -> str | None:
    if file.suffix in _LANGUAGES:
        return _LANGUAGES[file.suffix]
    if not text.startswith("#!"):
        return None
    for word in text[2:].partition("\n")[0].split():
        if language := language_of(word):
            return language
    return "other"


def _references(file: Path, text: str, language: str, process: _Process) -> Iterator[Reference]:
    if "\0" in text:
        return
    if language == "python":
        yield from python.references(file, text, process.search_path)
    elif language == "javascript":
        yield from javascript.references(file, text)
    elif language in ("sh", "bash"):
        yield from shell_scripts.references(file, text, process.shell_variables)
    else:
        yield from _quoted_names(file, text)
    yield from _mentioned_neighbours(file, text)


def _mentioned_neighbours(file: Path, text: str) -> Iterator[Reference]:
    """For code that finds its own folder in a way that the readers cannot follow.

    Only in a folder of hooks: elsewhere, a name such as package.json usually means the project's.
    """
    if "hooks" not in file.parent.parts[-2:] or not _OWN_LOCATION.search(text):
        return
    for word in dict.fromkeys(re.findall(r"""["'/]([\w.-]+)""", _COMMENT_LINE.sub("", text))):
        if word.endswith(CODE_SUFFIXES + _DATA_SUFFIXES):
            yield Reference(file.parent / word, is_import=False)


def _quoted_names(file: Path, text: str) -> Iterator[Reference]:
    """For a language without a reader: any string that is the name of a file here, as in `require_relative "a"`."""
    for name in re.findall(r"""["'](?:[$#][{\w:}]+/|\./)?(\w[\w-]*(?:[./][\w-]+)*)["']""", text):
        for path in (file.parent / name, file.parent / f"{name}{file.suffix}"):
            if os.path.isfile(path):
                yield Reference(path, is_import=False)
