"""The enabled plugins, and the files that hold their hooks."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.files import Files
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.client_state import is_trusted
from claude_hooks.settings.places import Places, same_path
from claude_hooks.settings.source import Source
from claude_hooks.settings.violations import Violation
from claude_hooks.spec.events import EVENTS

_MANIFEST = Path(".claude-plugin", "plugin.json")
_CATALOGUE = Path(".claude-plugin", "marketplace.json")
UNTRUSTED = "Claude Code leaves it out until you have accepted its trust dialog for this folder"


class Plugin(NamedTuple):
    id: str
    root: Path
    data: Path
    enabled_in: str
    """The layer that enables it."""
    manifest: "PluginSource"

    @property
    def name(self) -> str:
        return str(lookup(self.manifest.file_value, ("name",)) or self.id.partition("@")[0])

    def options(self, settings: dict[str, Any]) -> dict[str, str]:
        from claude_hooks.settings.merging import javascript_text

        options = lookup(settings, ("pluginConfigs", self.id, "options"), {})
        return {name: javascript_text(value) for name, value in options.items()}


class PluginSource(Source):
    """Hooks that stand anywhere in a plugin's JSON file, shown as if they stood under a top-level `hooks`."""

    at: JsonPath = ("hooks",)

    @property
    def file_value(self) -> Any:
        return super().value

    @property
    def value(self) -> Any:
        return {"hooks": lookup(self.file_value, self.at)}

    def span(self, path: JsonPath, key: bool = False) -> tuple[int, int]:
        return super().span((*self.at, *path[1:]) if path[:1] == ("hooks",) else path, key)

    def part(self, at: JsonPath) -> "PluginSource":
        source = PluginSource(self.layer, self.path, self.saved, self.name)
        source.at = at
        return source


class _HooksFile(PluginSource):
    @cached_property
    def violations(self) -> list[Violation]:
        violations = list(super().violations)
        if self.saved.bom:
            violations.append(
                Violation("encoding", "a plugin's hooks file must not start with a BOM", True, span=(0, 0))
            )
        for key in self.file_value if isinstance(self.file_value, dict) else ():
            if key in EVENTS:
                message = f'"{key}" must stand inside a top-level "hooks" object'
                violations.append(Violation("stray-hooks", message, EVENTS[key].violation_drops_file, (key,)))
        return violations


class Loaded(NamedTuple):
    plugin: Plugin
    sources: list[PluginSource]
    why_unloaded: str | None


def load_plugins(places: Places, files: Files, layers: list[Source]) -> list[Loaded]:
    return _load(_Finder(places, files, layers).plugins(), places, files) if places.machine.config_dir else []


def plugin_in(root: Path, places: Places, files: Files) -> Loaded:
    """The plugin in this folder, as if it were enabled."""
    return _load([(_Finder(places, files, [])._plugin(root.name, root, "user"), None, None)], places, files)[0]


def _load(plugins: "Iterable[_Found]", places: Places, files: Files) -> list[Loaded]:
    loaded: list[Loaded] = []
    owners: dict[str, str] = {}
    for plugin, entry, why in plugins:
        sources = _hooks_file(plugin, "hooks/hooks.json", files)
        sources += [source for source in _declared(plugin, files) if not _is_among(source, sources)]
        why = why or _why_broken(plugin, sources, places)
        if not why and owners.setdefault(plugin.name, plugin.id) != plugin.id:
            why = f"the plugin {owners[plugin.name]} has the same name, and only the first one's hooks are used"
        for source in sources:
            source.plugin, source.why_unloaded = plugin, why
        if entry:
            sources.append(_replace_hooks(plugin, sources, entry[0].part(entry[1]), why))
        loaded.append(Loaded(plugin, sources, why))
    return loaded


def _replace_hooks(plugin: Plugin, own: list[PluginSource], entry: PluginSource, why: str | None) -> PluginSource:
    """Hooks in the marketplace's entry replace the plugin's own, event by event, unless any of them is invalid."""
    entry.plugin, entry.name, entry.why_unloaded = plugin, plugin.id, why
    if entry.violations:
        entry.why_unloaded = why or f"all hooks of its marketplace entry are dropped: {entry.violations[0].message}"
    else:
        for source in own:
            source.replaced_events = frozenset(entry.settings["hooks"])
    return entry


def _is_among(source: PluginSource, sources: list[PluginSource]) -> bool:
    return any(same_path(source.path, other.path) for other in sources)


def _hooks_file(plugin: Plugin, relative: str, files: Files) -> list[PluginSource]:
    if _leads_out(relative):
        return []
    source = _HooksFile.read("plugin", Path(os.path.normpath(plugin.root / relative)), files, plugin.id)
    return [source] if source.exists else []


def _leads_out(relative: str) -> bool:
    return os.path.isabs(relative) or os.path.normpath(relative).split(os.sep)[0] == ".."


def _items(holder: PluginSource, at: JsonPath) -> list[tuple[JsonPath, Any]]:
    value = lookup(holder.file_value, at)
    if isinstance(value, list):
        return [((*at, index), item) for index, item in enumerate(value)]
    return [] if value is None else [(at, value)]


def _declared(plugin: Plugin, files: Files) -> Iterator[PluginSource]:
    for where, item in _items(plugin.manifest, ("hooks",)):
        if isinstance(item, str):
            yield from _hooks_file(plugin, item, files)
        else:
            source = plugin.manifest.part(where)
            source.name = plugin.id
            yield source


def _why_broken(plugin: Plugin, sources: list[PluginSource], places: Places) -> str | None:
    manifest, name = plugin.manifest, lookup(plugin.manifest.file_value, ("name",))
    paths = [item for _, item in _items(manifest, ("hooks",)) if isinstance(item, str)]
    if manifest.text_violations:
        cause = manifest.text_violations[0].message
    elif manifest.exists and not (isinstance(name, str) and name and " " not in name):
        cause = 'it needs a "name" without spaces'
    elif not isinstance(lookup(manifest.file_value, ("version",), ""), str):
        cause = '"version" must be a string'
    elif not all(path.startswith("./") and path.endswith(".json") for path in paths):
        cause = 'a path under "hooks" must start with ./ and end with .json'
    elif any(map(_leads_out, paths)):
        cause = 'a path under "hooks" leads out of the plugin'
    else:
        # A file that cannot be parsed costs only itself, but a broken guard costs the plugin.
        broken = [source for source in sources if source.dropped_by and not source.dropped_by.span]
        if not broken or not (violation := broken[0].dropped_by):
            return None
        manifest, cause = broken[0], violation.message
    return f"its plugin is dropped by {places.show(manifest.path)}: {cause}"


_Found = tuple[Plugin, tuple[PluginSource, JsonPath] | None, str | None]


class _Finder:
    def __init__(self, places: Places, files: Files, layers: list[Source]) -> None:
        self.places, self.files, machine = places, files, places.machine
        cache = machine.env.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
        self.folder = Path(cache) if cache else (machine.config_dir or Path()) / "plugins"
        self.switches = {
            name: (value, source.layer)
            for source in layers
            for name, value in source.settings.get("enabledPlugins", {}).items()
        }
        self._read: dict[Path, PluginSource] = {}

    def plugins(self) -> Iterator[_Found]:
        """Each plugin, the place of hooks in its marketplace entry, and why the client leaves it out."""
        config_dir = self.places.machine.config_dir
        if not config_dir:
            return
        for name, (value, layer) in self.switches.items():
            if value is True and (found := self._from_marketplace(name, layer)):
                yield found
        for scope in ("user", "project") if "project" in self.places.scopes else ("user",):
            for path in sorted(self.places.folder(scope).glob(f"skills/*/{_MANIFEST.as_posix()}")):
                root, manifest = path.parent.parent, self._json(path).file_value
                name = f"{lookup(manifest, ('name',), root.name)}@skills-dir"
                value, layer = self.switches.get(name, (lookup(manifest, ("defaultEnabled",), True), scope))
                if value is True:
                    is_allowed = scope == "user" or is_trusted(self.places)
                    yield self._plugin(name, root, layer), None, None if is_allowed else UNTRUSTED

    def _from_marketplace(self, name: str, layer: str) -> _Found | None:
        short, _, market = name.partition("@")
        known = lookup(self._json(self.folder / "known_marketplaces.json").file_value, (market,))
        location = Path(str(lookup(known, ("installLocation",), self.folder / "marketplaces" / market)))
        catalogue = self._json(location if location.suffix == ".json" else location / _CATALOGUE)
        entries = (item for item in _items(catalogue, ("plugins",)) if lookup(item[1], ("name",)) == short)
        at, entry = next(entries, ((), None)) if known else ((), None)
        origin = lookup(entry, ("source",))
        if lookup(known, ("source", "source")) in ("directory", "file") and isinstance(origin, str):
            root: Path | None = Path(os.path.normpath(catalogue.path.parent.parent / origin))
        else:
            root = self._installed(name)
        if not root:
            return None
        why = None if entry else f"no marketplace that Claude Code knows lists the plugin {name}"
        return self._plugin(name, root, layer), (catalogue, (*at, "hooks")) if lookup(entry, ("hooks",)) else None, why

    def _installed(self, name: str) -> Path | None:
        for _, record in _items(self._json(self.folder / "installed_plugins.json"), ("plugins", name)):
            path, project = lookup(record, ("installPath",)), Path(str(lookup(record, ("projectPath",))))
            is_here = (
                project.is_absolute() and Places.at(self.places.machine, project).local_root == self.places.local_root
            )
            if isinstance(path, str) and (lookup(record, ("scope",)) not in ("project", "local") or is_here):
                return Path(path)
        return None

    def _plugin(self, name: str, root: Path, layer: str) -> Plugin:
        data = self.folder / "data" / re.sub(r"[^A-Za-z0-9_-]", "-", name)
        return Plugin(name, root, data, layer, self._json(root / _MANIFEST))

    def _json(self, path: Path) -> PluginSource:
        if path not in self._read:
            self._read[path] = PluginSource.read("plugin", path, self.files)
        return self._read[path]
