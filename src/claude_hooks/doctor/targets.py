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

_SKIPPED = {
    ".git",
    ".hg",
    ".svn",
    "node_modules",
    ".venv",
    "venv",
    "__pycache__",
    ".tox",
    "site-packages",
}
# The schema's address, a permissions table, or the list of a common event.
_LOOKS_LIKE_SETTINGS = (
    r"claude-code-settings"
    r'|"permissions"\s*:\s*\{'
    r'|"(?:P\w+ToolUse|SessionStart|Stop)"\s*:\s*\['
)
_FRONTMATTER_FOLDERS = ("skills", "commands", "agents")
_SETTINGS_NAMES = ("settings.json", "settings.local.json")


class Target(NamedTuple):
    kind: Literal["project", "plugin", "file"]
    root: Path
    only: tuple[Path, ...] = ()
    """The files to check. Empty for all that it has."""

    def look(self, files: Files = DISK, layer: str | None = None) -> Snapshot:
        """`layer` is the scope that a `settings.json` or a lone file is meant for."""
        setup = self._setup(files, layer)
        sources = setup.sources
        if self.only:
            sources = [source for source in sources if source.path in self.only]
        # The client also reads from the folders above, which are targets of their own.
        inside = os.path.join(self.root, "")
        sources = [source for source in sources if str(source.path).startswith(inside)]
        return Snapshot(setup, sources, whole_project=self.kind == "project" and layer != "user")

    def _setup(self, files: Files, layer: str | None) -> Setup:
        setup = Setup(_places(self.root), files)
        if self.kind != "project" or layer:
            setup.sources = list(self._sources(setup, layer))
            setup.layers = [source for source in setup.sources if type(source) is Source]
        elif not _has_frontmatter_folder(self.root):
            setup.sources = [source for source in setup.layers if source.exists]
        return setup

    def _sources(self, setup: Setup, layer: str | None) -> Iterator[Source]:
        if self.kind == "plugin":
            yield from _plugin_sources(self.root, setup)
            return
        for path in self.only or [self.root / ".claude" / "settings.json"]:
            if path.suffix != ".md":
                yield Source.read(layer or _layer_by_name(path), path, setup.files)
            elif source := frontmatter_file(path, setup.files):
                yield source


def _has_frontmatter_folder(project: Path) -> bool:
    return any(os.path.isdir(f"{project}/.claude/{name}") for name in _FRONTMATTER_FOLDERS)


def _plugin_sources(root: Path, setup: Setup) -> Iterator[Source]:
    plugin = plugin_in(root, setup.places, setup.files)
    yield from plugin.sources
    for source in frontmatter_sources(setup.places, setup.files, [plugin]):
        if source.plugin:
            yield source


def _layer_by_name(path: Path) -> str:
    """A lone file counts as one that is passed with --settings, unless it is named as a policy."""
    if any(name.startswith("managed-settings") for name in path.parts[-2:]):
        return "managed"
    return "flag"


@lru_cache(1)
def _places(root: Path) -> Places:
    return Places.at(Machine(), root)


def targets(paths: Iterable[Path]) -> list[Target]:
    """One for each project or plugin, however many of its files are named."""
    groups: dict[tuple[str, Path], list[Target]] = {}
    for path in paths:
        for target in _targets_at(path):
            place = target.only[0] if target.kind == "file" else target.root
            groups.setdefault((target.kind, place), []).append(target)
    return [_merged(group) for group in groups.values()]


def _merged(group: list[Target]) -> Target:
    """One target that covers these, which are parts of the same project or plugin."""
    if any(not target.only for target in group):
        return group[0]._replace(only=())
    paths = dict.fromkeys(path for target in group for path in target.only)
    return group[0]._replace(only=tuple(paths))


def _targets_at(path: Path) -> list[Target]:
    if not os.path.isdir(path) or path.name in _SETTINGS_NAMES:
        return [_owner(path)]
    if path.name == ".claude":
        return [Target("project", path.parent)]
    if below := list(_walk(path)):
        return below
    return [_owner(file) for file in _loose_files(path)]


def _owner(path: Path) -> Target:
    """The target that checks this file."""
    folder = path.parent
    if folder.name == ".claude" and path.name in (*_SETTINGS_NAMES, "hooks.json"):
        return Target("project", folder.parent, only=(path,))
    if folder.name == ".claude-plugin":
        if path.name == "plugin.json":
            return Target("plugin", folder.parent)
        return Target("plugin", folder.parent, only=(path,))
    if folder.name == "hooks" and path.name == "hooks.json":
        root = folder.parent
        if root.name == ".claude" and not os.path.isdir(root / ".claude-plugin"):
            # It is laid out as in a plugin, but lies in a project's own folder.
            return Target("project", root.parent, only=(path,))
        return Target("plugin", root, only=(path,))
    return _owner_further_up(path)


def _owner_further_up(path: Path) -> Target:
    for folder in path.parents:
        if path.suffix == ".md" and os.path.isdir(folder / ".claude-plugin"):
            return Target("plugin", folder, only=(path,))
        if folder.name == ".claude":
            if path.suffix == ".json":
                return Target("file", folder.parent, only=(path,))
            return Target("project", folder.parent, only=(path,))
    return Target("file", path.parent, only=(path,))


def _loose_files(folder: Path) -> list[Path]:
    """For a folder of settings files under other names, or a part of a `.claude` folder."""
    paths = sorted(folder.glob("*.json"))
    if ".claude" in folder.parts:
        paths += sorted(folder.glob("**/*.md"))
    return [path for path in paths if path.suffix == ".md" or _looks_like_settings(path)]


def _looks_like_settings(path: Path) -> bool:
    return bool(re.search(_LOOKS_LIKE_SETTINGS, DISK.text(path) or ""))


def _walk(top: Path) -> Iterator[Target]:
    for folder, subfolders, names in os.walk(top):
        if ".claude" in subfolders:
            yield Target("project", Path(folder))
        if _is_plugin(folder, subfolders):
            yield Target("plugin", Path(folder))
        for name in names:
            if _is_managed_file(folder, name):
                yield Target("file", Path(folder), only=(Path(folder, name),))
        subfolders[:] = sorted(name for name in subfolders if _is_searched(name))


def _is_searched(name: str) -> bool:
    return name not in _SKIPPED and not name.startswith(".claude")


def _is_managed_file(folder: str, name: str) -> bool:
    if name == "managed-settings.json":
        return True
    return name.endswith(".json") and folder.endswith("managed-settings.d")


def _is_plugin(folder: str, subfolders: list[str]) -> bool:
    if ".claude-plugin" in subfolders:
        return True
    if "hooks" not in subfolders:
        return False
    # A plugin needs no manifest, but other tools have a hooks.json too.
    return "CLAUDE_PLUGIN_ROOT" in (DISK.text(Path(folder, "hooks", "hooks.json")) or "")
