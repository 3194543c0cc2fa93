"""Following a script's references from file to file."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from claude_hooks.files import Files
from claude_hooks.install.scripts.dependencies import javascript, python, shell_scripts
from claude_hooks.install.scripts.dependencies.references import Reference
from claude_hooks.settings.scripts import language_of

_LANGUAGES = {
    ".py": "python",
    **dict.fromkeys((".sh", ".bash", ".zsh"), "sh"),
    **dict.fromkeys((".rb", ".pl"), "other"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"), "javascript"),
}
CODE_SUFFIXES = tuple(_LANGUAGES)
_CONFIGURATION_SUFFIXES = (".json", ".toml", ".yaml", ".yml", ".ini", ".conf", ".cfg", ".env")
_DATA_SUFFIXES = (*_CONFIGURATION_SUFFIXES, ".txt", ".md", ".jq", ".awk", ".wav", ".mp3")
_OWN_LOCATION = re.compile(
    r"__file__|__dirname|import\.meta|argv\[[01]\]|sys\.path\[0\]|BASH_SOURCE|\$\{?0"
)
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(?:#|//|\* ).*")
_WORD_AFTER_QUOTE_OR_SLASH = r"""["'/]([\w.-]+)"""
_QUOTED_FILE_NAME = r"""["'](?:[$#][{\w:}]+/|\./)?(\w[\w-]*(?:[./][\w-]+)*)["']"""
"""It may follow `./`, or a variable that holds a folder."""
TOOL_FOLDERS = {"node_modules", ".venv", "venv"}


@dataclass
class Dependencies:
    script: Path
    code: list[Path] = field(default_factory=list)
    """What the script imports, sources or starts, directly or not."""
    data: list[Path] = field(default_factory=list)
    """The other files that it names in or below its own folder."""
    left_behind: list[Path] = field(default_factory=list)
    """What it finds from its location but is no part of it, such as logs or the project."""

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


class _CodeFile(NamedTuple):
    path: Path
    process: _Process
    default_language: str
    """That of the file which refers to it, for when its own name and first line tell none."""


def find_dependencies(files: Files, script: Path) -> Dependencies:
    needs = _Collector(files, script).collect()
    if needs.files == [script] and script.is_symlink():
        # Python and Node look for modules beside the file that a link leads to.
        return _Collector(files, Path(os.path.realpath(script))).collect()
    return needs


class _Collector:
    def __init__(self, files: Files, script: Path) -> None:
        self._files = files
        self._script = script
        self._needs = Dependencies(script)
        self._pending = deque([_CodeFile(script, _Process.of(script), "other")])
        self._imported: list[Path] = []
        self._other_paths: list[Path] = []
        """Those that are neither imported nor a file in or below the script's folder."""

    def collect(self) -> Dependencies:
        while self._pending:
            file = self._pending.popleft()
            text = self._files.text(file.path) or ""
            language = _language(file.path, text) or file.default_language
            for reference in _references(file.path, text, language, file.process):
                if reference.is_import:
                    self._add_import(reference.path, file.process, language)
                else:
                    self._add_mention(reference.path, language)
        other_paths = dict.fromkeys(self._other_paths)
        self._needs.left_behind = [path for path in other_paths if self._is_left_behind(path)]
        return self._needs

    def _add_import(self, path: Path, process: _Process, language: str) -> None:
        if not os.path.isfile(path):
            return
        self._imported.append(path)
        if self._is_known_or_tool(path):
            return
        if _is_code(self._files, path):
            self._add_code(_CodeFile(path, process, language))
        else:
            self._needs.data.append(path)

    def _add_mention(self, path: Path, language: str) -> None:
        """For a path that is read, written or started."""
        if self._is_known_or_tool(path):
            return
        if not os.path.isfile(path) or not path.is_relative_to(self._script.parent):
            self._other_paths.append(path)
        elif _is_code(self._files, path):
            self._add_code(_CodeFile(path, _Process.of(path), language))
        elif path.name.endswith(_DATA_SUFFIXES):
            self._needs.data.append(path)

    def _add_code(self, file: _CodeFile) -> None:
        self._needs.code.append(file.path)
        self._pending.append(file)

    def _is_known_or_tool(self, path: Path) -> bool:
        other_folders = set(path.parts) - set(self._script.parts)
        return path in self._needs.files or bool(TOOL_FOLDERS & other_folders)

    def _is_left_behind(self, path: Path) -> bool:
        folder = self._script.parent
        files = self._needs.files
        if path == folder or path in files:
            return False
        if path.is_relative_to(folder):
            return os.path.isdir(path) and not any(path in file.parents for file in files)
        # A folder above counts unless it is only the way to a module there.
        outside_modules = [file for file in self._imported if folder not in file.parents]
        return not any(path in file.parents for file in outside_modules)


def _is_code(files: Files, path: Path) -> bool:
    """A link is judged by its target, so that its name cannot pass a private file off as code."""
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
    code = _COMMENT_LINE.sub("", text)
    for word in dict.fromkeys(re.findall(_WORD_AFTER_QUOTE_OR_SLASH, code)):
        if word.endswith(CODE_SUFFIXES + _DATA_SUFFIXES):
            yield Reference(file.parent / word, is_import=False)


def _quoted_names(file: Path, text: str) -> Iterator[Reference]:
    """For a language without a reader: strings that name a file, as in `require_relative "a"`."""
    for name in re.findall(_QUOTED_FILE_NAME, text):
        for path in (file.parent / name, file.parent / f"{name}{file.suffix}"):
            if os.path.isfile(path):
                yield Reference(path, is_import=False)
