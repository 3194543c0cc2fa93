"""Finding the enabled plugins: in marketplaces, and in the `skills` folders."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.files import Files
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.client_state import is_trusted
from claude_hooks.settings.places import Places
from claude_hooks.settings.plugin_hooks import Enabled, Loaded, PluginSource, load_hooks
from claude_hooks.settings.source import Plugin, Source

_MANIFEST = Path(".claude-plugin", "plugin.json")
_CATALOGUE = Path(".claude-plugin", "marketplace.json")
UNTRUSTED = "Claude Code leaves it out until you have accepted its trust dialog for this folder"


def load_plugins(places: Places, files: Files, layers: list[Source]) -> list[Loaded]:
    if not places.machine.config_dir:
        return []
    return load_hooks(_Finder(places, files, layers).enabled_plugins(), places, files)


def plugin_in(root: Path, places: Places, files: Files) -> Loaded:
    """The plugin in this folder, as if it were enabled."""
    enabled = _Finder(places, files, layers=[]).plugin_at(root, root.name, layer="user")
    return load_hooks([enabled], places, files)[0]


class _Setting(NamedTuple):
    """An entry of `enabledPlugins`."""

    value: Any
    layer: str


class _Listing(NamedTuple):
    """A plugin's entry in the catalogue of its marketplace."""

    catalogue: PluginSource
    at: JsonPath
    entry: dict[str, Any]
    is_local: bool
    """Whether the marketplace is a folder or file of the user's, whose plugins run in place."""


class _Finder:
    def __init__(self, places: Places, files: Files, layers: list[Source]) -> None:
        self.places = places
        self.files = files
        self.folder = _plugins_folder(places)
        self.settings: dict[str, _Setting] = {}
        for source in layers:
            for plugin_id, value in source.settings.get("enabledPlugins", {}).items():
                self.settings[plugin_id] = _Setting(value, source.layer)
        self._read: dict[Path, PluginSource] = {}

    def enabled_plugins(self) -> Iterator[Enabled]:
        for plugin_id, setting in self.settings.items():
            if setting.value is not True:
                continue
            if enabled := self._from_marketplace(plugin_id, setting.layer):
                yield enabled
        yield from self._from_skills_folder("user")
        if "project" in self.places.scopes:
            yield from self._from_skills_folder("project")

    def plugin_at(self, root: Path, plugin_id: str, layer: str) -> Enabled:
        manifest = self._json(root / _MANIFEST)
        name = lookup(manifest.file_value, ("name",)) or plugin_id.partition("@")[0]
        data = self.folder / "data" / re.sub(r"[^A-Za-z0-9_-]", "-", plugin_id)
        plugin = Plugin(id=plugin_id, name=str(name), root=root, data=data, enabled_in=layer)
        return Enabled(plugin, manifest)

    def _from_skills_folder(self, scope: str) -> Iterator[Enabled]:
        for path in sorted(self.places.folder(scope).glob(f"skills/*/{_MANIFEST.as_posix()}")):
            root = path.parent.parent
            manifest = self._json(path).file_value
            plugin_id = f"{lookup(manifest, ('name',), root.name)}@skills-dir"
            default = _Setting(lookup(manifest, ("defaultEnabled",), True), scope)
            setting = self.settings.get(plugin_id, default)
            if setting.value is not True:
                continue
            enabled = self.plugin_at(root, plugin_id, setting.layer)
            if scope != "user" and not is_trusted(self.places):
                enabled = enabled._replace(why_unloaded=UNTRUSTED)
            yield enabled

    def _from_marketplace(self, plugin_id: str, layer: str) -> Enabled | None:
        listing = self._listing(plugin_id)
        root = self._root(plugin_id, listing)
        if not root:
            return None
        enabled = self.plugin_at(root, plugin_id, layer)
        if not listing:
            why = f"no marketplace that Claude Code knows lists the plugin {plugin_id}"
            return enabled._replace(why_unloaded=why)
        if listing.entry.get("hooks"):
            hooks = listing.catalogue.part((*listing.at, "hooks"), plugin_id)
            return enabled._replace(marketplace_hooks=hooks)
        return enabled

    def _listing(self, plugin_id: str) -> _Listing | None:
        name, _, marketplace = plugin_id.partition("@")
        known = self._json(self.folder / "known_marketplaces.json").file_value
        record = lookup(known, (marketplace,))
        usual_location = self.folder / "marketplaces" / marketplace
        location = Path(str(lookup(record, ("installLocation",), usual_location)))
        if location.suffix != ".json":
            location /= _CATALOGUE
        catalogue = self._json(location)
        if not record:
            return None
        is_local = lookup(record, ("source", "source")) in ("directory", "file")
        for at, entry in catalogue.items(("plugins",)):
            if lookup(entry, ("name",)) == name:
                return _Listing(catalogue, at, entry, is_local)
        return None

    def _root(self, plugin_id: str, listing: _Listing | None) -> Path | None:
        if listing and listing.is_local:
            relative = listing.entry.get("source")
            if isinstance(relative, str):
                return Path(os.path.normpath(listing.catalogue.path.parent.parent / relative))
        installed = self._json(self.folder / "installed_plugins.json")
        for _, record in installed.items(("plugins", plugin_id)):
            path = lookup(record, ("installPath",))
            if isinstance(path, str) and self._is_installed_here(record):
                return Path(path)
        return None

    def _is_installed_here(self, record: Any) -> bool:
        if lookup(record, ("scope",)) not in ("project", "local"):
            return True
        project = Path(str(lookup(record, ("projectPath",))))
        if not project.is_absolute():
            return False
        return Places.at(self.places.machine, project).local_root == self.places.local_root

    def _json(self, path: Path) -> PluginSource:
        if path not in self._read:
            self._read[path] = PluginSource.read("plugin", path, self.files)
        return self._read[path]


def _plugins_folder(places: Places) -> Path:
    if chosen := places.machine.env.get("CLAUDE_CODE_PLUGIN_CACHE_DIR"):
        return Path(chosen)
    return (places.machine.config_dir or Path()) / "plugins"
