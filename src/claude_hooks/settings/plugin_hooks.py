"""The files that hold a plugin's hooks, and why the client may leave them out."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.files import Files
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.places import Places, same_path
from claude_hooks.settings.source import Plugin, Source
from claude_hooks.settings.violations import Violation
from claude_hooks.spec.events import EVENTS


class PluginSource(Source):
    """Hooks anywhere in a plugin's JSON file, shown as if they stood under a top-level `hooks`."""

    at: JsonPath = ("hooks",)

    @property
    def file_value(self) -> Any:
        return super().value

    @property
    def value(self) -> Any:
        return {"hooks": lookup(self.file_value, self.at)}

    def span(self, path: JsonPath, key: bool = False) -> tuple[int, int]:
        if path[:1] == ("hooks",):
            path = (*self.at, *path[1:])
        return super().span(path, key)

    def part(self, at: JsonPath, name: str) -> "PluginSource":
        """The hooks at another place in the same file."""
        source = PluginSource(self.layer, self.path, self.saved, name)
        source.at = at
        return source

    def items(self, at: JsonPath) -> list[tuple[JsonPath, Any]]:
        """The path and value of each item of a list. A lone value counts as a list of one."""
        value = lookup(self.file_value, at)
        if value is None:
            return []
        if isinstance(value, list):
            return [((*at, index), item) for index, item in enumerate(value)]
        return [(at, value)]


class _HooksFile(PluginSource):
    @cached_property
    def violations(self) -> list[Violation]:
        violations = list(super().violations)
        if self.saved.bom:
            message = "a plugin's hooks file must not start with a BOM"
            violations.append(Violation.of_text("encoding", message))
        if not isinstance(self.file_value, dict):
            return violations
        for key in self.file_value:
            if key in EVENTS:
                message = f'"{key}" must stand inside a top-level "hooks" object'
                drops_file = EVENTS[key].violation_drops_file
                violations.append(Violation("stray-hooks", message, drops_file, path=(key,)))
        return violations


class Enabled(NamedTuple):
    """A plugin whose hooks are yet to be read."""

    plugin: Plugin
    manifest: PluginSource
    marketplace_hooks: PluginSource | None = None
    """The hooks in its marketplace entry."""
    why_unloaded: str | None = None


class Loaded(NamedTuple):
    plugin: Plugin
    sources: list[PluginSource]
    why_unloaded: str | None


def load_hooks(plugins: Iterable[Enabled], places: Places, files: Files) -> list[Loaded]:
    loaded = []
    first_ids: dict[str, str] = {}
    for enabled in plugins:
        plugin = enabled.plugin
        sources = _hook_sources(plugin, enabled.manifest, files)
        why = enabled.why_unloaded or _why_broken(enabled.manifest, sources, places)
        if not why:
            first_id = first_ids.setdefault(plugin.name, plugin.id)
            if first_id != plugin.id:
                why = (
                    f"the plugin {first_id} has the same name, "
                    "and only the first one's hooks are used"
                )
        if enabled.marketplace_hooks:
            _replace_events(sources, enabled.marketplace_hooks)
            sources.append(enabled.marketplace_hooks)
        for source in sources:
            source.plugin = plugin
            if why:
                source.why_unloaded = why
        loaded.append(Loaded(plugin, sources, why))
    return loaded


def _replace_events(sources: list[PluginSource], marketplace_hooks: PluginSource) -> None:
    """Hooks in the marketplace's entry replace the plugin's, event by event, if all are valid."""
    if marketplace_hooks.violations:
        cause = marketplace_hooks.violations[0].message
        marketplace_hooks.why_unloaded = f"all hooks of its marketplace entry are dropped: {cause}"
        return
    for source in sources:
        source.replaced_events = frozenset(marketplace_hooks.settings["hooks"])


def _hook_sources(plugin: Plugin, manifest: PluginSource, files: Files) -> list[PluginSource]:
    """The usual hooks file, and then what the manifest declares, which may name that file again."""
    declared = list(_declared(plugin, manifest, files))
    usual = _hooks_file(plugin, "hooks/hooks.json", files)
    if not usual:
        return declared
    return [usual, *(source for source in declared if not same_path(source.path, usual.path))]


def _declared(plugin: Plugin, manifest: PluginSource, files: Files) -> Iterator[PluginSource]:
    for path, item in manifest.items(("hooks",)):
        if not isinstance(item, str):
            yield manifest.part(path, plugin.id)
        elif source := _hooks_file(plugin, item, files):
            yield source


def _hooks_file(plugin: Plugin, relative: str, files: Files) -> PluginSource | None:
    if _leads_out(relative):
        return None
    path = Path(os.path.normpath(plugin.root / relative))
    source = _HooksFile.read("plugin", path, files, plugin.id)
    if not source.exists:
        return None
    return source


def _leads_out(relative: str) -> bool:
    return os.path.isabs(relative) or os.path.normpath(relative).split(os.sep)[0] == ".."


def _why_broken(manifest: PluginSource, sources: list[PluginSource], places: Places) -> str | None:
    if cause := _why_manifest_rejected(manifest):
        return f"its plugin is dropped by {places.show(manifest.path)}: {cause}"
    for source in sources:
        # A file that cannot be parsed costs only itself, but a broken guard costs the plugin.
        violation = source.dropped_by
        if violation and not violation.span:
            return f"its plugin is dropped by {places.show(source.path)}: {violation.message}"
    return None


def _why_manifest_rejected(manifest: PluginSource) -> str | None:
    if manifest.text_violations:
        return manifest.text_violations[0].message
    if manifest.exists and not _is_valid_name(lookup(manifest.file_value, ("name",))):
        return 'it needs a "name" without spaces'
    if not isinstance(lookup(manifest.file_value, ("version",), ""), str):
        return '"version" must be a string'
    paths = [item for _, item in manifest.items(("hooks",)) if isinstance(item, str)]
    return _why_paths_rejected(paths)


def _is_valid_name(name: object) -> bool:
    return isinstance(name, str) and name != "" and " " not in name


def _why_paths_rejected(paths: list[str]) -> str | None:
    if not all(path.startswith("./") and path.endswith(".json") for path in paths):
        return 'a path under "hooks" must start with ./ and end with .json'
    if any(map(_leads_out, paths)):
        return 'a path under "hooks" leads out of the plugin'
    return None
