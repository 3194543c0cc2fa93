"""Where things are. The home directory, the environment and the managed folder enter only here."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from claude_hooks.errors import CommandError, UsageError
from claude_hooks.files import DISK

SCOPES = ("user", "project", "local")
SETTINGS = Path(".claude", "settings.json")
LOCAL_SETTINGS = Path(".claude", "settings.local.json")

_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


class Machine(NamedTuple):
    """The defaults describe no machine at all, which is what `lint` checks against."""

    env: Mapping[str, str] = {}
    platform: str = "linux"
    home: Path | None = None
    config_dir: Path | None = None
    managed_dir: Path | None = None
    state_dir: Path | None = None

    @classmethod
    def detect(cls, env: Mapping[str, str] = os.environ, platform: str = sys.platform) -> "Machine":
        def folder(name: str) -> Path | None:
            return Path(os.path.abspath(env[name])) if env.get(name) else None

        def absolute_folder(name: str) -> Path | None:
            """A relative one, such as an unexpanded `~`, would put private files into the project."""
            return folder(name) if platform == "win32" or os.path.isabs(env.get(name, "")) else None

        home = absolute_folder("USERPROFILE" if platform == "win32" else "HOME")
        state = absolute_folder("LOCALAPPDATA" if platform == "win32" else "XDG_STATE_HOME")
        state = state or (home / ".local" / "state" if home else None)
        return cls(
            env=env,
            platform=platform,
            home=home,
            config_dir=folder("CLAUDE_CONFIG_DIR") or (home / ".claude" if home else None),
            managed_dir=folder("CLAUDE_HOOKS_MANAGED_DIR") or Path(_MANAGED_FOLDERS.get(platform, "/etc/claude-code")),
            state_dir=state / "claude-hooks" if state else None,
        )

    @property
    def client_state_file(self) -> Path | None:
        """`.claude.json`, where the client records which folders are trusted."""
        folder = self.config_dir if self.env.get("CLAUDE_CONFIG_DIR") else self.home
        return folder / ".claude.json" if folder else None

    def is_home(self, folder: Path) -> bool:
        return self.home is not None and same_path(folder, self.home)

    def within_home(self, path: Path) -> Path | None:
        """The path from the home directory, which may itself be reached through a link."""
        homes = (self.home, os.path.realpath(self.home)) if self.home else ()
        return next((path.relative_to(home) for home in homes if path.is_relative_to(home)), None)


class Places(NamedTuple):
    machine: Machine
    project: Path
    """The folder that Claude Code is started in."""
    git_root: Path | None
    git_dir: Path | None
    """The repository's own data, which all of its worktrees share."""
    local_root: Path
    """The folder whose local settings load: the git root, or for a worktree the main checkout's."""

    @classmethod
    def at(cls, machine: Machine, project: Path) -> "Places":
        git_root = next((folder for folder in (project, *project.parents) if os.path.lexists(folder / ".git")), None)
        git_dir, main_root = _repository(git_root) if git_root else (None, None)
        shares_local = main_root and machine.platform != "win32" and not machine.is_home(main_root)
        local_root = main_root if main_root and shares_local and _is_own(main_root) else project
        return cls(machine, project, git_root, git_dir, local_root)

    @classmethod
    def find(cls, machine: Machine, project: Path | None = None) -> "Places":
        """The given folder, or else the project that the current folder belongs to."""
        if project:
            if not os.path.isdir(project):
                raise UsageError(f"{project}: no such folder")
            return cls.at(machine, Path(os.path.realpath(project)))
        try:
            here = cls.at(machine, Path.cwd())
        except FileNotFoundError:
            raise CommandError("the current folder no longer exists") from None
        for folder in (here.project, *here.project.parents):
            if machine.is_home(folder):
                return here
            if (
                os.path.lexists(folder / SETTINGS)
                or os.path.lexists(folder / LOCAL_SETTINGS)
                or folder == here.git_root
            ):
                return cls.at(machine, folder)
        return here

    @property
    def branch(self) -> str | None:
        """The branch that is checked out, if any."""
        if not self.git_root:
            return None
        head = DISK.text(_own_git_dir(self.git_root) / "HEAD") or ""
        if not head.startswith("ref: refs/heads/"):
            return None
        return head.removeprefix("ref: refs/heads/").partition("\n")[0].strip()

    def folder(self, scope: str) -> Path:
        """The `.claude` folder of a writable scope."""
        if scope != "user":
            return (self.project if scope == "project" else self.local_root) / ".claude"
        if not self.machine.config_dir:
            raise CommandError("there are no user settings, because neither HOME nor CLAUDE_CONFIG_DIR is set")
        return self.machine.config_dir

    def settings_file(self, scope: str) -> Path:
        return self.folder(scope) / (LOCAL_SETTINGS if scope == "local" else SETTINGS).name

    def is_users_own(self, scope: str) -> bool:
        """Whether this project or local scope is really the user's folder, as in the home directory."""
        folder, config_dir = self.folder(scope), self.machine.config_dir
        shares_folder = config_dir is not None and same_path(folder, config_dir)
        return scope != "user" and (shares_folder or self.machine.is_home(folder.parent))

    def is_personal(self, path: Path) -> bool:
        """Whether it lies in the home directory, and outside the project."""
        is_at_home = self.machine.within_home(path) is not None
        return is_at_home and not Path(os.path.realpath(path.parent)).is_relative_to(self.project)

    @property
    def scopes(self) -> list[str]:
        """The scopes that exist here, lowest first."""
        if not self.machine.config_dir:
            return ["project", "local"]
        is_one_file = same_path(self.folder("project"), self.machine.config_dir)
        return ["user", "local"] if is_one_file else list(SCOPES)

    def show(self, path: Path) -> str:
        """A path as short as is clear: from the project, or from the home directory."""
        if path.is_relative_to(self.project) and not self.machine.is_home(self.project):
            return str(path.relative_to(self.project))
        rest = self.machine.within_home(path)
        return str("~" / rest if rest else path)


def record_path(layer: str, folder: Path) -> Path:
    return folder / ("claude-hooks.local.toml" if layer == "local" else "claude-hooks.toml")


def same_path(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _own_git_dir(root: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that names the folder."""
    pointer = DISK.text(root / ".git") or ""
    if not pointer.startswith("gitdir:") or "\0" in pointer:
        return root / ".git"
    return root / pointer.removeprefix("gitdir:").strip()


def _repository(root: Path) -> tuple[Path, Path]:
    """The shared git folder and the main checkout, read from git's own pointer files."""
    own = _own_git_dir(root)
    if own == root / ".git":
        return own, root
    shared = Path(os.path.realpath(own / (DISK.text(own / "commondir") or ".").strip("\r\n\0")))
    points_back = (DISK.text(own / "gitdir") or "").strip("\r\n\0")
    is_worktree = points_back and shared.name == ".git" and same_path(own / points_back, root / ".git")
    return shared, shared.parent if is_worktree else root


def _is_own(root: Path) -> bool:
    paths = (path for path in (root, root / ".git", root / ".claude") if os.path.lexists(path))
    return not hasattr(os, "geteuid") or all(os.lstat(path).st_uid == os.geteuid() for path in paths)
