"""Everything that Claude Code would load when started in one folder."""

from functools import cached_property
from pathlib import Path
from typing import Any

from claude_hooks.files import DISK, Files
from claude_hooks.jsontext.document import lookup
from claude_hooks.settings.frontmatter import frontmatter_sources
from claude_hooks.settings.places import LOCAL_SETTINGS, SETTINGS, Places, same_path
from claude_hooks.settings.plugins import load_plugins
from claude_hooks.settings.project_files import ProjectFiles
from claude_hooks.settings.source import Hook, Plugin, Source


class Setup:
    def __init__(self, places: Places, files: Files = DISK, flag: Path | None = None) -> None:
        """`files` is the disk or a plan. `flag` is a file given to the client with `--settings`."""
        self.places = places
        self.flag = flag
        self.files = files if isinstance(files, ProjectFiles) else ProjectFiles(places)

    @cached_property
    def layers(self) -> list[Source]:
        """The settings files from the lowest rank to the highest, missing writable ones too."""
        return [Source.read(layer, path, self.files) for layer, path in self._layer_paths()]

    def _layer_paths(self) -> list[tuple[str, Path]]:
        places = self.places
        paths = [(scope, places.settings_file(scope)) for scope in places.scopes]
        # Below the git root, the start folder's local file loads too, and ranks under the root's.
        nearby = places.project / LOCAL_SETTINGS
        if self.files.status(nearby) and not same_path(nearby, places.settings_file("local")):
            paths.insert(-1, ("local", nearby))
        if self.flag:
            paths.append(("flag", self.flag))
        if managed := places.machine.managed_dir:
            drop_ins = sorted(managed.glob("managed-settings.d/[!.]*.json"))
            for path in (managed / "managed-settings.json", *drop_ins):
                if self.files.status(path):
                    paths.append(("managed", path))
        return paths

    @cached_property
    def sources(self) -> list[Source]:
        """Every file that exists and whose hooks the client looks at."""
        plugins = load_plugins(self.places, self.files, self.layers)
        sources = [source for source in self.layers if source.exists]
        for plugin in plugins:
            sources += plugin.sources
        return sources + frontmatter_sources(self.places, self.files, plugins)

    @cached_property
    def hooks(self) -> list[Hook]:
        return [hook for source in self.sources for hook in source.hooks]

    @cached_property
    def unread_above(self) -> list[Source]:
        """Shared settings above the start folder, up to the git root. The client skips them."""
        places = self.places
        root = places.git_root
        if not root:
            return []
        folders = [folder for folder in places.project.parents if folder.is_relative_to(root)]
        paths = [folder / SETTINGS for folder in folders if not places.machine.is_home(folder)]
        existing = [path for path in paths if self.files.status(path)]
        return [Source.read("project", path, self.files) for path in existing]

    @cached_property
    def merged(self) -> dict[str, Any]:
        from claude_hooks.settings.merging import merge

        return merge(self.layers)

    def plugin_options(self, plugin: Plugin) -> dict[str, str]:
        """The user's options for a plugin, as its hooks get them."""
        from claude_hooks.settings.merging import javascript_text

        options = lookup(self.merged, ("pluginConfigs", plugin.id, "options"), {})
        return {name: javascript_text(value) for name, value in options.items()}
