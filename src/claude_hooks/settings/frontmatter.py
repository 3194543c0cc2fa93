"""Hooks in the YAML frontmatter of skills, commands and agents."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claude_hooks.files import Files, Text, Unreadable, decode
from claude_hooks.jsontext.document import MAX_DEPTH, JsonPath, lookup
from claude_hooks.settings.client_state import is_trusted
from claude_hooks.settings.places import Places
from claude_hooks.settings.plugin_hooks import Loaded
from claude_hooks.settings.plugins import UNTRUSTED
from claude_hooks.settings.source import Hook, Source
from claude_hooks.settings.violations import Violation

if TYPE_CHECKING:
    from yaml import Mark, Node, YAMLError

_FRONTMATTER = re.compile(r"---[ \t]*\r?\n(.*?)---", re.DOTALL)
_HOOKS_KEY = r"""(?m)^["']?hooks["']?\s*:"""
_NAME = r"""(?m)^name: *["']?([^"'\r\n#]*[^"'\s#])"""
_VALUE_WITH_PUNCTUATION = r"""(?m)^(?!hooks:)([\w-]+): +(?=.*(?:[{}\[\]*&#!|>%@`]|: ))[^"'|>\s].*"""
"""A top-level key, other than `hooks`, whose unquoted value holds what YAML takes for syntax."""
_INTEGER = r"[-+]?\d{1,18}"
_FLOAT = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_MAX_VALUES = 20_000
_KEYWORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class FrontmatterSource(Source):
    def _parse(self) -> None:
        import yaml

        self._value: Any = {}
        self._spans: dict[JsonPath, tuple[int, int]] = {}
        self._key_spans: dict[JsonPath, tuple[int, int]] = {}
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]
        try:
            if root := _compose(_head(self.text)):
                self._value = self._convert(root, ())
        except yaml.YAMLError as error:
            self.text_violations.append(self._syntax_violation(error))
        except RecursionError:
            message = f"the frontmatter has more than {_MAX_VALUES:,} values or {MAX_DEPTH} levels"
            self.text_violations.append(Violation.of_text("too-deep", message))

    def _syntax_violation(self, error: "YAMLError") -> Violation:
        mark = getattr(error, "problem_mark", None)
        offset = self._offset(mark) if mark else 0
        cause = getattr(error, "problem", "it has a control character")
        message = f"the frontmatter is not valid YAML: {cause}"
        return Violation.of_text("syntax", message, span=(offset, offset))

    def _convert(self, node: "Node", path: JsonPath) -> Any:
        """By YAML 1.2, as in the client, where `yes` is a string. PyYAML's loaders follow 1.1."""
        if len(self._spans) > _MAX_VALUES or len(path) > MAX_DEPTH:
            raise RecursionError
        self._spans[path] = self._span(node)
        if isinstance(node.value, str):
            return _scalar_value(node)
        if getattr(node, "id", "") == "sequence":
            return [self._convert(item, (*path, index)) for index, item in enumerate(node.value)]
        members = {}
        for key, item in node.value:
            if isinstance(key.value, str):
                members[key.value] = item
                self._key_spans[(*path, key.value)] = self._span(key)
        return {name: self._convert(item, (*path, name)) for name, item in members.items()}

    def _span(self, node: "Node") -> tuple[int, int]:
        return self._offset(node.start_mark), self._offset(node.end_mark)

    def _offset(self, mark: "Mark") -> int:
        # The opening `---` is line 0 of the file.
        line = min(mark.line + 1, len(self._line_starts) - 1)
        return min(self._line_starts[line] + mark.column, len(self.text))

    @property
    def value(self) -> Any:
        return self._value

    def span(self, path: JsonPath, key: bool = False) -> tuple[int, int]:
        while path and path not in self._spans:
            path = path[:-1]
        if key and path in self._key_spans:
            return self._key_spans[path]
        return self._spans.get(path, (0, 0))

    @cached_property
    def hooks(self) -> list[Hook]:
        """An agent's Stop hook runs when that agent stops."""
        hooks = []
        for hook in super().hooks:
            if self.layer == "agent" and hook.event == "Stop":
                hook = hook._replace(event="SubagentStop")
            hooks.append(hook)
        return hooks


def _head(text: str) -> str:
    """The text between the two `---`."""
    match = _FRONTMATTER.match(text)
    if not match:
        return ""
    return match[1]


def _compose(head: str) -> "Node | None":
    import yaml

    root: Node | None
    try:
        root = yaml.compose(head, yaml.BaseLoader)
    except yaml.YAMLError:
        root = yaml.compose(_corrected(head), yaml.BaseLoader)
    return root


def _corrected(head: str) -> str:
    """The client's second try forgives tabs, and punctuation in a value such as a description."""
    head = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), head)
    return re.sub(_VALUE_WITH_PUNCTUATION, r"\1: text", head)


def _scalar_value(node: "Node") -> Any:
    text = node.value
    if getattr(node, "style", None):
        return text  # In quotes, or a block of text.
    if text.lower() in _KEYWORDS and text in (text.lower(), text.upper(), text.title()):
        return _KEYWORDS[text.lower()]
    if re.fullmatch(_INTEGER, text, re.ASCII):
        return int(text)
    if re.fullmatch(_FLOAT, text, re.ASCII):
        return float(text)
    return text


def frontmatter_sources(places: Places, files: Files, plugins: list[Loaded]) -> list[Source]:
    project_folders = _project_folders(places)
    user_folders = []
    if places.machine.config_dir:
        user_folders.append(places.machine.config_dir)
    # Of two with one name, the user's skill wins, but the project's agent.
    sources: list[Source] = []
    sources += _skills(user_folders + project_folders, places, files)
    sources += _agents(project_folders + user_folders, places, files)
    for plugin, _, why_unloaded in plugins:
        for source in _skills([plugin.root], places, files, prefix=f"{plugin.name}:"):
            source.plugin = plugin
            if why_unloaded:
                source.why_unloaded = why_unloaded
            sources.append(source)
    return sources


def frontmatter_file(path: Path, files: Files) -> FrontmatterSource | None:
    """A skill, command or agent on its own, if it has hooks."""
    saved = _read(path, files)
    if not _has_hooks(saved):
        return None
    layer = "agent" if "agents" in path.parts[-3:] else "skill"
    return FrontmatterSource(layer, path, saved, path.stem)


def _project_folders(places: Places) -> list[Path]:
    """Unlike settings, these are looked for upward, as far as the git root."""
    folders = []
    for folder in (places.project, *places.project.parents):
        if places.machine.is_home(folder):
            break
        folders.append(folder / ".claude")
        # Without a home there is no machine, and nothing outside the project is read.
        if folder == places.git_root or not (places.git_root or places.machine.home):
            break
    return folders


def _read(path: Path, files: Files) -> Text:
    """A file that is missing or cannot be read counts as empty."""
    try:
        content = files.read(path)
    except Unreadable:
        return Text("")
    if not content:
        return Text("")
    return decode(content.data)


def _has_hooks(saved: Text) -> bool:
    return saved.codec == "utf-8" and bool(re.search(_HOOKS_KEY, _head(saved.text)))


def _why_shadowed(path: Path, winner: Path, places: Places) -> str | None:
    if path == winner:
        return None
    return f"{places.show(winner)} has the same name, and is used instead"


def _skills(
    folders: list[Path], places: Places, files: Files, prefix: str = ""
) -> Iterator[FrontmatterSource]:
    """The skills and commands that have hooks. Of two with one name, the first wins."""
    winners: dict[str, Path] = {}
    for name, path in _skill_files(folders, files):
        winner = winners.setdefault(name, path)
        saved = _read(path, files)
        if _has_hooks(saved):
            source = FrontmatterSource("skill", path, saved, prefix + name)
            source.why_unloaded = _why_shadowed(path, winner, places)
            yield source


def _skill_files(folders: list[Path], files: Files) -> Iterator[tuple[str, Path]]:
    """The name and file of each skill, and then of each command."""
    for folder in folders:
        for path in sorted(folder.glob("skills/*/SKILL.md")):
            yield path.parent.name, path
    for folder in folders:
        commands = folder / "commands"
        if files.status(commands):
            for path in sorted(commands.glob("**/*.md")):
                yield ":".join(path.relative_to(commands).with_suffix("").parts), path


def _agents(folders: list[Path], places: Places, files: Files) -> Iterator[FrontmatterSource]:
    """The agents that have hooks. Of two with one name, the first that loads wins."""
    winners: dict[str, Path] = {}
    for folder in folders:
        for path in sorted(folder.glob("agents/**/*.md")):
            saved = _read(path, files)
            name = _agent_name(saved)
            if not _has_hooks(saved):
                if name:
                    winners.setdefault(name, path)
                continue
            source = FrontmatterSource("agent", path, saved, name or path.stem)
            if name and not source.dropped_by:
                winners.setdefault(name, path)
            winner = winners.get(source.name, path)
            source.why_unloaded = _why_agent_unloaded(source, folder, winner, places)
            yield source


def _agent_name(saved: Text) -> str | None:
    match = re.search(_NAME, _head(saved.text))
    if not match:
        return None
    return match[1]


def _why_agent_unloaded(source: Source, folder: Path, winner: Path, places: Places) -> str | None:
    if not (_agent_name(source.saved) and lookup(source.value, ("description",))):
        return 'Claude Code skips an agent without a "name" and a "description"'
    if folder != places.machine.config_dir and not is_trusted(places):
        return UNTRUSTED
    return _why_shadowed(source.path, winner, places)
