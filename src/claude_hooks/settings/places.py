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

_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}
_MANAGED_FOLDER_ELSEWHERE = "/etc/claude-code"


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
        if platform == "win32":
            home = _folder_from(env, "USERPROFILE")
            state = _folder_from(env, "LOCALAPPDATA")
        else:
            home = _absolute_folder_from(env, "HOME")
            state = _absolute_folder_from(env, "XDG_STATE_HOME")
        config_dir = _folder_from(env, "CLAUDE_CONFIG_DIR")
        if home:
            state = state or home / ".local" / "state"
            config_dir = config_dir or home / ".claude"
        usual_managed_dir = Path(_MANAGED_FOLDERS.get(platform, _MANAGED_FOLDER_ELSEWHERE))
        return cls(
            env=env,
            platform=platform,
            home=home,
            config_dir=config_dir,
            managed_dir=_folder_from(env, "CLAUDE_HOOKS_MANAGED_DIR") or usual_managed_dir,
            state_dir=state / "claude-hooks" if state else None,
        )

    @property
    def client_state_file(self) -> Path | None:
        """`.claude.json`, where the client records which folders are trusted."""
        folder = self.config_dir if self.env.get("CLAUDE_CONFIG_DIR") else self.home
        if not folder:
            return None
        return folder / ".claude.json"

    def is_home(self, folder: Path) -> bool:
        return self.home is not None and same_path(folder, self.home)

    def within_home(self, path: Path) -> Path | None:
        """The path from the home directory, which may itself be reached through a link."""
        if not self.home:
            return None
        for home in (self.home, os.path.realpath(self.home)):
            if path.is_relative_to(home):
                return path.relative_to(home)
        return None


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
        git_root = _git_root(project)
        if not git_root:
            return cls(machine, project, git_root=None, git_dir=None, local_root=project)
        git_dir, main_root = _repository(git_root)
        if machine.platform == "win32" or machine.is_home(main_root) or not _is_ours(main_root):
            return cls(machine, project, git_root, git_dir, local_root=project)
        return cls(machine, project, git_root, git_dir, local_root=main_root)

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
            if _has_settings(folder) or folder == here.git_root:
                return cls.at(machine, folder)
        return here

    @property
    def branch(self) -> str | None:
        """The branch that is checked out, if any."""
        if not self.git_root:
            return None
        head = DISK.text(_checkout_git_dir(self.git_root) / "HEAD") or ""
        if not head.startswith("ref: refs/heads/"):
            return None
        return head.removeprefix("ref: refs/heads/").partition("\n")[0].strip()

    def folder(self, scope: str) -> Path:
        """The `.claude` folder of a writable scope."""
        if scope == "project":
            return self.project / ".claude"
        if scope != "user":
            return self.local_root / ".claude"
        if not self.machine.config_dir:
            raise CommandError(
                "there are no user settings, because neither HOME nor CLAUDE_CONFIG_DIR is set"
            )
        return self.machine.config_dir

    def settings_file(self, scope: str) -> Path:
        if scope == "local":
            return self.folder(scope) / LOCAL_SETTINGS.name
        return self.folder(scope) / SETTINGS.name

    def is_users_own(self, scope: str) -> bool:
        """Whether this project or local scope is really the user's folder, as it is at home."""
        folder = self.folder(scope)
        if scope == "user":
            return False
        if self.machine.config_dir and same_path(folder, self.machine.config_dir):
            return True
        return self.machine.is_home(folder.parent)

    def is_personal(self, path: Path) -> bool:
        """Whether it lies in the home directory, and outside the project."""
        is_at_home = self.machine.within_home(path) is not None
        return is_at_home and not Path(os.path.realpath(path.parent)).is_relative_to(self.project)

    @property
    def scopes(self) -> list[str]:
        """The scopes that exist here, lowest first."""
        if not self.machine.config_dir:
            return ["project", "local"]
        if same_path(self.folder("project"), self.machine.config_dir):
            return ["user", "local"]
        return list(SCOPES)

    def show(self, path: Path) -> str:
        """A path as short as is clear: from the project, or from the home directory."""
        if path.is_relative_to(self.project) and not self.machine.is_home(self.project):
            return str(path.relative_to(self.project))
        if rest := self.machine.within_home(path):
            return str("~" / rest)
        return str(path)


def record_path(layer: str, folder: Path) -> Path:
    if layer == "local":
        return folder / "claude-hooks.local.toml"
    return folder / "claude-hooks.toml"


def same_path(first: Path, second: Path) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)


def _folder_from(env: Mapping[str, str], variable: str) -> Path | None:
    if not env.get(variable):
        return None
    return Path(os.path.abspath(env[variable]))


def _absolute_folder_from(env: Mapping[str, str], variable: str) -> Path | None:
    """A relative one, such as an unexpanded `~`, would put private files into the project."""
    if not os.path.isabs(env.get(variable, "")):
        return None
    return _folder_from(env, variable)


def _has_settings(folder: Path) -> bool:
    return os.path.lexists(folder / SETTINGS) or os.path.lexists(folder / LOCAL_SETTINGS)


def _git_root(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        if os.path.lexists(folder / ".git"):
            return folder
    return None


def _checkout_git_dir(root: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that names the folder."""
    pointer = DISK.text(root / ".git") or ""
    if not pointer.startswith("gitdir:") or "\0" in pointer:
        return root / ".git"
    return root / pointer.removeprefix("gitdir:").strip()


def _repository(root: Path) -> tuple[Path, Path]:
    """The shared git folder and the main checkout, read from git's own pointer files."""
    git_dir = _checkout_git_dir(root)
    if git_dir == root / ".git":
        return git_dir, root
    shared = Path(os.path.realpath(git_dir / _read_pointer(git_dir / "commondir")))
    back = _read_pointer(git_dir / "gitdir")
    is_worktree = back and shared.name == ".git" and same_path(git_dir / back, root / ".git")
    if is_worktree:
        return shared, shared.parent
    return shared, root


def _read_pointer(path: Path) -> str:
    return (DISK.text(path) or "").strip("\r\n\0")


def _is_ours(root: Path) -> bool:
    """Whether the checkout belongs to the user who runs this."""
    if not hasattr(os, "geteuid"):
        return True
    paths = [path for path in (root, root / ".git", root / ".claude") if os.path.lexists(path)]
    return all(os.lstat(path).st_uid == os.geteuid() for path in paths)
