"""Everything that Claude Code would load when started in one folder."""

from functools import cached_property
from pathlib import Path
from typing import Any

from claude_hooks.files import DISK, Files
from claude_hooks.settings.frontmatter import frontmatter_sources
from claude_hooks.settings.places import LOCAL_SETTINGS, SETTINGS, Places, same_path
from claude_hooks.settings.plugins import load_plugins
from claude_hooks.settings.project_files import ProjectFiles
from claude_hooks.settings.source import Hook, Source


class Setup:
    def __init__(self, places: Places, files: Files = DISK, flag: Path | None = None) -> None:
        """`files` is the disk or a plan. `flag` is a file given to Claude Code with `--settings`."""
        self.places, self.flag = places, flag
        self.files = files if isinstance(files, ProjectFiles) else ProjectFiles(places)

    @cached_property
    def layers(self) -> list[Source]:
        """The settings files from the lowest rank to the highest, missing writable ones included."""
        return [Source.read(layer, path, self.files) for layer, path in self._layer_paths()]

    def _layer_paths(self) -> list[tuple[str, Path]]:
        places = self.places
        paths = [(scope, places.settings_file(scope)) for scope in places.scopes]
        own_local = places.project / LOCAL_SETTINGS
        if self.files.status(own_local) and not same_path(own_local, places.settings_file("local")):
            paths.insert(-1, ("local", own_local))
        if self.flag:
            paths.append(("flag", self.flag))
        if managed := places.machine.managed_dir:
            found = [managed / "managed-settings.json", *sorted(managed.glob("managed-settings.d/[!.]*.json"))]
            paths += [("managed", path) for path in found if self.files.status(path)]
        return paths

    @cached_property
    def sources(self) -> list[Source]:
        """Every file that exists and whose hooks the client looks at."""
        plugins = load_plugins(self.places, self.files, self.layers)
        return [
            *(source for source in self.layers if source.exists),
            *(source for plugin in plugins for source in plugin.sources),
            *frontmatter_sources(self.places, self.files, plugins),
        ]

    @cached_property
    def hooks(self) -> list[Hook]:
        return [hook for source in self.sources for hook in source.hooks]

    @cached_property
    def unread_above(self) -> list[Source]:
        """Shared settings between the start folder and the git root, which the client does not look for."""
        places = self.places
        root = places.git_root
        folders = [folder for folder in places.project.parents if root and folder.is_relative_to(root)]
        paths = [folder / SETTINGS for folder in folders if not places.machine.is_home(folder)]
        return [Source.read("project", path, self.files) for path in paths if self.files.status(path)]

    @cached_property
    def merged(self) -> dict[str, Any]:
        from claude_hooks.settings.merging import merge

        return merge(self.layers)
