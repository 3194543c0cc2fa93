"""Reading a project's files without following its links to other places.

A repository may be untrusted. Its link to a file in the home directory would have that file quoted
in a finding, shown in a diff or copied.
"""

import os
from functools import cached_property
from pathlib import Path

from claude_hooks.files import Content, Files, Unreadable
from claude_hooks.settings.places import Machine, Places

_follows_all_links = False


def follow_all_links() -> None:
    """For the rest of this run, as --follow-links asks."""
    global _follows_all_links
    _follows_all_links = True


class OutsideLink(Unreadable):
    def __init__(self, path: Path) -> None:
        target = os.path.realpath(path)
        cause = f"leads to {target}, outside the project's files. To use it, add --follow-links"
        super().__init__(path, cause)


class ProjectFiles(Files):
    """The disk, without what a project's links reach outside it."""

    def __init__(self, places: Places, follow_links: bool = False) -> None:
        self.places = places
        self.follow_links = follow_links or _follows_all_links
        self.unread_links: dict[Path, None] = {}
        """The paths that were asked for and refused, in order."""

    def read(self, path: Path) -> Content | None:
        self.refuse_outside_link(path)
        return super().read(path)

    def refuse_outside_link(self, path: Path) -> None:
        if self.follow_links or not self._passes_a_projects_link(path):
            return
        if os.path.exists(path) and not self.is_inside(Path(os.path.realpath(path))):
            self.unread_links[path] = None
            raise OutsideLink(path)

    def is_inside(self, target: Path) -> bool:
        """Whether a path without links is one of the project's files. Git's own data are not."""
        for root in self._real_roots:
            if not target.is_relative_to(root):
                continue
            if ".git" not in map(str.lower, target.relative_to(root).parts):
                return True
        return False

    @cached_property
    def _roots(self) -> list[Path]:
        places = self.places
        # Some keep their whole home directory in git. `lint` knows no machine, but must not open
        # that up either.
        machine = places.machine if places.machine.home else Machine.detect()
        if not places.git_root or machine.is_home(places.git_root):
            return [places.project]
        # `lint` may be given a project that is itself behind one of the repository's links.
        real_top = os.path.realpath(places.git_root)
        if not Path(os.path.realpath(places.project)).is_relative_to(real_top):
            return [places.git_root]
        return [places.git_root, places.project, places.local_root]

    @cached_property
    def _real_roots(self) -> set[Path]:
        return {Path(os.path.realpath(root)) for root in self._roots}

    @cached_property
    def _prefixes(self) -> tuple[str, ...]:
        places = self.places
        folders = (places.project, places.local_root, places.git_root)
        return tuple(os.path.join(folder, "") for folder in folders if folder)

    def _passes_a_projects_link(self, path: Path) -> bool:
        """Cheap in the usual case, where there is no link at all."""
        name = str(path)
        while name.startswith(self._prefixes) and name != os.path.dirname(name):
            if os.path.islink(name) and self._is_in_project(Path(name)):
                return True
            name = os.path.dirname(name)
        return False

    def _is_in_project(self, link: Path) -> bool:
        """The links in the home directory and its Claude Code folder are the user's own."""
        machine = self.places.machine
        if machine.is_home(self.places.project):
            return False
        if machine.config_dir and link.is_relative_to(machine.config_dir):
            return False
        return any(root in link.parents for root in self._roots)
