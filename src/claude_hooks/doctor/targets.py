"""What `lint` checks: the projects, plugins and lone files at or under some paths."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.files import DISK, Files
from claude_hooks.settings.frontmatter import frontmatter_file, frontmatter_sources
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.plugins import plugin_in
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Source

_SKIPPED = {".git", ".hg", ".svn", "node_modules", ".venv", "venv", "__pycache__", ".tox", "site-packages"}
_LOOKS_LIKE_SETTINGS = r'claude-code-settings|"permissions"\s*:\s*\{|"(?:P\w+ToolUse|SessionStart|Stop)"\s*:\s*\['
_SETTINGS_NAMES = ("settings.json", "settings.local.json")


class Target(NamedTuple):
    kind: Literal["project", "plugin", "file"]
    root: Path
    only: tuple[Path, ...] = ()
    """Empty for all that it has."""

    def look(self, files: Files = DISK, layer: str | None = None) -> Snapshot:
        """`layer` is the scope that a `settings.json` or a lone file is meant for."""
        setup = Setup(_places(self.root), files)
        if self.kind == "project" and not layer:
            if not any(os.path.isdir(f"{self.root}/.claude/{name}") for name in ("skills", "commands", "agents")):
                setup.sources = [source for source in setup.layers if source.exists]
            sources = setup.sources
        else:
            sources = setup.sources = list(self._sources(setup, layer))
            setup.layers = [source for source in sources if type(source) is Source]
        if self.only:
            sources = [source for source in sources if source.path in self.only]
        # The client also reads from the folders above, which are targets of their own.
        inside = os.path.join(self.root, "")
        sources = [source for source in sources if str(source.path).startswith(inside)]
        return Snapshot(setup, sources, whole_project=self.kind == "project" and layer != "user")

    def _sources(self, setup: Setup, layer: str | None) -> Iterator[Source]:
        if self.kind == "plugin":
            loaded = plugin_in(self.root, setup.places, setup.files)
            yield from loaded.sources
            skills = frontmatter_sources(setup.places, setup.files, [loaded])
            yield from (source for source in skills if source.plugin)
            return
        for path in self.only or [self.root / ".claude" / "settings.json"]:
            if path.suffix == ".md":
                yield from filter(None, [frontmatter_file(path, setup.files)])
            else:
                is_managed = any(name.startswith("managed-settings") for name in path.parts[-2:])
                yield Source.read(layer or ("managed" if is_managed else "flag"), path, setup.files)


@lru_cache(1)
def _places(root: Path) -> Places:
    return Places.at(Machine(), root)


def targets(paths: Iterable[Path]) -> list[Target]:
    """One for each project or plugin, however many of its files are named."""
    found: dict[tuple[str, Path], list[Target]] = {}
    for path in paths:
        for target in _under(path) if os.path.isdir(path) and path.name not in _SETTINGS_NAMES else [_owner(path)]:
            found.setdefault((target.kind, target.only[0] if target.kind == "file" else target.root), []).append(target)
    return [
        same[0]._replace(only=tuple({path: None for each in same for path in each.only}) * all(t.only for t in same))
        for same in found.values()
    ]


def _owner(path: Path) -> Target:
    folder = path.parent
    if folder.name == ".claude" and path.name in (*_SETTINGS_NAMES, "hooks.json"):
        return Target("project", folder.parent, (path,))
    if folder.name == ".claude-plugin":
        return Target("plugin", folder.parent, () if path.name == "plugin.json" else (path,))
    if (folder.name, path.name) == ("hooks", "hooks.json"):
        is_stray = folder.parent.name == ".claude" and not os.path.isdir(folder.parent / ".claude-plugin")
        return (
            Target("project", folder.parent.parent, (path,)) if is_stray else Target("plugin", folder.parent, (path,))
        )
    if ".claude" in path.parts[:-1] or path.suffix == ".md":
        for folder in path.parents:
            if path.suffix == ".md" and os.path.isdir(folder / ".claude-plugin"):
                return Target("plugin", folder, (path,))
            if folder.name == ".claude":
                return Target("file" if path.suffix == ".json" else "project", folder.parent, (path,))
    return Target("file", path.parent, (path,))


def _under(top: Path) -> list[Target]:
    if top.name == ".claude":
        return [Target("project", top.parent)]
    found = list(_walk(top))
    if found:
        return found
    # A folder of settings files under other names, or a part of a `.claude` folder.
    files = [*sorted(top.glob("*.json")), *(sorted(top.glob("**/*.md")) if ".claude" in top.parts else ())]
    return [
        _owner(path) for path in files if path.suffix == ".md" or re.search(_LOOKS_LIKE_SETTINGS, DISK.text(path) or "")
    ]


def _walk(top: Path) -> Iterator[Target]:
    for folder, folders, names in os.walk(top):
        if ".claude" in folders:
            yield Target("project", Path(folder))
        if ".claude-plugin" in folders or ("hooks" in folders and _is_plugin_file(Path(folder, "hooks", "hooks.json"))):
            yield Target("plugin", Path(folder))
        for name in names:
            if name == "managed-settings.json" or (name.endswith(".json") and folder.endswith("managed-settings.d")):
                yield Target("file", Path(folder), (Path(folder, name),))
        folders[:] = sorted(name for name in folders if name not in _SKIPPED and not name.startswith(".claude"))


def _is_plugin_file(path: Path) -> bool:
    """A plugin needs no manifest, but other tools have a hooks.json too."""
    return "CLAUDE_PLUGIN_ROOT" in (DISK.text(path) or "")
