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
from claude_hooks.settings.plugins import UNTRUSTED, Loaded
from claude_hooks.settings.source import Hook, Source
from claude_hooks.settings.violations import Violation

if TYPE_CHECKING:
    from yaml import Mark, Node

_FRONTMATTER = re.compile(r"---[ \t]*\r?\n(.*?)---", re.DOTALL)
_MAX_VALUES = 20_000
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class FrontmatterSource(Source):
    def _parse(self) -> None:
        import yaml

        self._value: Any = {}
        self._spans: dict[JsonPath, tuple[int, int]] = {}
        self._key_spans: dict[JsonPath, tuple[int, int]] = {}
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", self.text))]
        head = _head(self.text)
        try:
            try:
                root = yaml.compose(head, yaml.BaseLoader)
            except yaml.YAMLError:
                root = yaml.compose(_corrected(head), yaml.BaseLoader)
            self._value = self._convert(root, ()) if root else {}
        except yaml.YAMLError as error:
            mark, problem = (
                getattr(error, "problem_mark", None),
                getattr(error, "problem", "it has a control character"),
            )
            offset = self._offset(mark) if mark else 0
            message = f"the frontmatter is not valid YAML: {problem}"
            self.text_violations.append(Violation("syntax", message, True, span=(offset, offset)))
        except RecursionError:
            message = f"the frontmatter has more than {_MAX_VALUES:,} values or {MAX_DEPTH} levels"
            self.text_violations.append(Violation("too-deep", message, True, span=(0, 0)))

    def _convert(self, node: "Node", path: JsonPath) -> Any:
        """By YAML 1.2, as in the client, where `yes` is a string. PyYAML's own loaders follow 1.1."""
        if len(self._spans) > _MAX_VALUES or len(path) > MAX_DEPTH:
            raise RecursionError
        self._spans[path] = self._span(node)
        if isinstance(node.value, str):
            return node.value if getattr(node, "style", None) else _plain_value(node.value)
        if getattr(node, "id", "") == "sequence":
            return [self._convert(item, (*path, index)) for index, item in enumerate(node.value)]
        members = {key.value: (key, item) for key, item in node.value if isinstance(key.value, str)}
        self._key_spans.update({(*path, name): self._span(key) for name, (key, _) in members.items()})
        return {name: self._convert(item, (*path, name)) for name, (_, item) in members.items()}

    def _span(self, node: "Node") -> tuple[int, int]:
        return self._offset(node.start_mark), self._offset(node.end_mark)

    def _offset(self, mark: "Mark") -> int:
        # The opening `---` is line 0 of the file.
        return min(self._line_starts[min(mark.line + 1, len(self._line_starts) - 1)] + mark.column, len(self.text))

    @property
    def value(self) -> Any:
        return self._value

    def span(self, path: JsonPath, key: bool = False) -> tuple[int, int]:
        while path and path not in self._spans:
            path = path[:-1]
        return (key and self._key_spans.get(path)) or self._spans.get(path, (0, 0))

    @cached_property
    def hooks(self) -> list[Hook]:
        """An agent's Stop hook runs when that agent stops."""
        renamed = {"Stop": "SubagentStop"} if self.layer == "agent" else {}
        return [hook._replace(event=renamed.get(hook.event, hook.event)) for hook in super().hooks]


def _head(text: str) -> str:
    found = _FRONTMATTER.match(text)
    return found[1] if found else ""


def _corrected(head: str) -> str:
    """The client's second try forgives tabs, and punctuation in a one-line value such as a description."""
    head = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), head)
    return re.sub(r"""(?m)^(?!hooks:)([\w-]+): +(?=.*(?:[{}\[\]*&#!|>%@`]|: ))[^"'|>\s].*""", r"\1: text", head)


def _plain_value(text: str) -> Any:
    if text.lower() in _WORDS and text in (text.lower(), text.upper(), text.title()):
        return _WORDS[text.lower()]
    if re.fullmatch(r"[-+]?\d{1,18}", text, re.ASCII):
        return int(text)
    return float(text) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text, re.ASCII) else text


def frontmatter_sources(places: Places, files: Files, plugins: list[Loaded]) -> list[Source]:
    folders = _project_folders(places)
    own = [places.machine.config_dir] if places.machine.config_dir else []
    # Of two with one name, the user's skill wins, but the project's agent.
    sources = [*_skills(own + folders, "", places, files), *_agents(folders, own, places, files)]
    for plugin, _, why_unloaded in plugins:
        for source in _skills([plugin.root], f"{plugin.name}:", places, files):
            source.plugin, source.why_unloaded = plugin, why_unloaded or source.why_unloaded
            sources.append(source)
    return list(sources)


def frontmatter_file(path: Path, files: Files) -> FrontmatterSource | None:
    """A skill, command or agent on its own, if it has hooks."""
    saved, layer = _saved(path, files), "agent" if "agents" in path.parts[-3:] else "skill"
    return FrontmatterSource(layer, path, saved, path.stem) if _has_hooks(saved) else None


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


def _saved(path: Path, files: Files) -> Text:
    try:
        content = files.read(path)
    except Unreadable:
        content = None
    return decode(content.data) if content else Text("")


def _has_hooks(saved: Text) -> bool:
    return saved.codec == "utf-8" and bool(re.search(r"""(?m)^["']?hooks["']?\s*:""", _head(saved.text)))


def _shadowed(path: Path, winner: Path, places: Places) -> str | None:
    return None if path == winner else f"{places.show(winner)} has the same name, and is used instead"


def _skills(folders: list[Path], prefix: str, places: Places, files: Files) -> Iterator[FrontmatterSource]:
    named = [(path.parent.name, path) for folder in folders for path in sorted(folder.glob("skills/*/SKILL.md"))]
    for commands in (folder / "commands" for folder in folders):
        paths = sorted(commands.glob("**/*.md")) if files.status(commands) else []
        named += [(":".join(path.relative_to(commands).with_suffix("").parts), path) for path in paths]
    winners = dict(reversed(named))
    for name, path in named:
        if _has_hooks(saved := _saved(path, files)):
            source = FrontmatterSource("skill", path, saved, prefix + name)
            source.why_unloaded = _shadowed(path, winners[name], places)
            yield source


def _agents(folders: list[Path], own: list[Path], places: Places, files: Files) -> Iterator[FrontmatterSource]:
    winners: dict[str, Path] = {}
    for folder in folders + own:
        for path in sorted(folder.glob("agents/**/*.md")):
            saved = _saved(path, files)
            found = re.search(r"""(?m)^name: *["']?([^"'\r\n#]*[^"'\s#])""", _head(saved.text))
            name = found[1] if found else path.stem
            source = FrontmatterSource("agent", path, saved, name) if _has_hooks(saved) else None
            if found and not (source and source.dropped_by):
                winners.setdefault(name, path)
            if not source:
                continue
            source.why_unloaded = _shadowed(path, winners.get(name, path), places)
            if not (found and lookup(source.value, ("description",))):
                source.why_unloaded = 'Claude Code skips an agent without a "name" and a "description"'
            elif folder not in own and not is_trusted(places):
                source.why_unloaded = UNTRUSTED
            yield source
