"""Whether a path may be read or changed."""

from __future__ import annotations

import os

from claude_hooks_runtime import globs, paths
from claude_hooks_runtime.guard import DENY, Findings
from claude_hooks_runtime.patterns import own_patterns
from claude_hooks_runtime.secret_files import SecretFiles
from claude_hooks_runtime.shell.syntax import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.hook import Call

_LOCK_NAMES = """
    package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
    uv.lock poetry.lock pipfile.lock pdm.lock pixi.lock pylock.toml conda-lock.yml cargo.lock go.sum go.work.sum
    gemfile.lock composer.lock mix.lock pubspec.lock podfile.lock package.resolved packages.lock.json paket.lock
    gradle.lockfile flake.lock .terraform.lock.hcl chart.lock renv.lock conan.lock stack.yaml.lock module.bazel.lock
"""
_LOCK_FILES = set(_LOCK_NAMES.split())
_ACCESS_FILES = ".ssh/config .ssh/authorized_keys .aws/config"
_GIT_SCRATCH = (".lock", "/info/exclude", "/COMMIT_EDITMSG", "/MERGE_MSG")
_REASONS = {
    "secret": "holds secrets. Use a sample such as .env.example, or ask the user for what you need.",
    "search": "holds secrets, and this search would print lines of it. Exclude it, or list file names only.",
    "lock-file": "is written by its package manager. Change the manifest and let that tool update it.",
    "git-data": "is git's own data. Use a git command.",
    "read-only": "may be read but not changed. Ask the user to change it.",
}


class Files:
    def __init__(self, call: Call) -> None:
        project = paths.real(call.project)
        self.findings = Findings("protect-files")
        self._secrets = SecretFiles(project, call.values("secret"), call.values("exempt"))
        self.is_named_secret = self._secrets.covers
        self._read_only = own_patterns([*_ACCESS_FILES.split(), *call.values("read-only")], project)
        self._own_folders = (project + "/", paths.real(paths.home()) + "/")
        self._harmless: set[tuple[str, bool]] = set()

    def is_secret(self, path: str) -> bool:
        return any(map(self._secrets.covers, self._spellings(path)))

    def is_protected(self, path: str) -> bool:
        return bool(self._fault(path, is_change=True))

    def read(self, path: str, decision: str = DENY) -> None:
        if fault := self._fault(path, is_change=False):
            self.flag(*fault, decision)

    def change(self, path: str, decision: str = DENY) -> None:
        if fault := self._fault(path, is_change=True):
            self.flag(*fault, decision)

    def flag(self, rule: str, path: str, decision: str = DENY) -> None:
        self.findings.add(decision, rule, f"{shown(path)} {_REASONS[rule]}")

    def _fault(self, pattern: str, is_change: bool) -> tuple[str, str] | None:
        """The rule that forbids it, and the path that the rule covers."""
        if (pattern, is_change) in self._harmless:
            return None
        found = [pattern]
        if globs.has_wildcard(pattern) and not os.path.lexists(pattern):
            # `find . -exec …` on every file is a search, like `grep -r`, and names no file in particular.
            found = [pattern[:-5]] if pattern.endswith("/**/*") else globs.expand(pattern) or [pattern.rstrip("*")]
        for path in found:
            for spelling in self._spellings(path):
                if rule := self._rule(spelling, is_change):
                    return rule, spelling
        self._harmless.add((pattern, is_change))
        return None

    def _rule(self, path: str, is_change: bool) -> str:
        if self._secrets.covers(path):
            return "secret"
        if not is_change or (paths.is_temporary(path) and not path.startswith(self._own_folders)):
            return ""
        if "/.git/" in path.lower() + "/" and not path.endswith(_GIT_SCRATCH):
            rule = "git-data"
        else:
            rule = "lock-file" if is_lock_file(path) else "read-only" * self._read_only.covers(path)
        return "" if not rule or self._secrets.exempt.covers(path) else rule

    def _spellings(self, path: str) -> list[str]:
        """The path as given and as its links lead, with a slash after a folder."""
        folder, _, name = path.rpartition("/")
        real_folder = paths.real_folder(folder)
        spellings = [path] if real_folder == folder else [f"{real_folder}/{name}", path]
        if exists(path):
            spellings += [paths.real(path)] if os.path.islink(path) else []
            if os.path.isdir(path):
                return [spelling.rstrip("/") + "/" for spelling in spellings]
        return spellings


def is_lock_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _LOCK_FILES


def exists(path: str) -> bool:
    """Far quicker than a stat that raises."""
    return os.access(path, os.F_OK, follow_symlinks=os.name == "nt")
