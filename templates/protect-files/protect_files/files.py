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
    uv.lock poetry.lock pipfile.lock pdm.lock pixi.lock pylock.toml conda-lock.yml cargo.lock go.sum
    go.work.sum gemfile.lock composer.lock mix.lock pubspec.lock podfile.lock package.resolved
    packages.lock.json paket.lock gradle.lockfile flake.lock .terraform.lock.hcl chart.lock
    renv.lock conan.lock stack.yaml.lock module.bazel.lock
"""
_LOCK_FILES = set(_LOCK_NAMES.split())
_ACCESS_FILES = (".ssh/config", ".ssh/authorized_keys", ".aws/config")
_GIT_SCRATCH = (".lock", "/info/exclude", "/COMMIT_EDITMSG", "/MERGE_MSG")
_REASONS = {
    "secret": (
        "holds secrets. Use a sample such as .env.example, or ask the user for what you need."
    ),
    "search": (
        "holds secrets, and this search would print lines of it. "
        "Exclude it, or list file names only."
    ),
    "lock-file": (
        "is written by its package manager. Change the manifest and let that tool update it."
    ),
    "git-data": "is git's own data. Use a git command.",
    "read-only": "may be read but not changed. Ask the user to change it.",
}


class Problem:
    """A path that may not be used, and the rule that covers it."""

    def __init__(self, rule: str, path: str) -> None:
        self.rule = rule
        self.path = path


class Files:
    def __init__(self, call: Call) -> None:
        project = paths.real(call.project)
        self.findings = Findings("protect-files")
        self._secrets = SecretFiles(project, call.values("secret"), call.values("exempt"))
        self.is_named_secret = self._secrets.covers
        self._read_only = own_patterns([*_ACCESS_FILES, *call.values("read-only")], project)
        self._user_folders = (project + "/", paths.real(paths.home()) + "/")
        # Remembered, because a long command names the same paths many times.
        self._allowed: set[tuple[str, bool]] = set()

    def is_secret(self, path: str) -> bool:
        return any(map(self._secrets.covers, _spellings(path)))

    def is_protected(self, path: str) -> bool:
        return self._problem(path, is_change=True) is not None

    def read(self, path: str, decision: str = DENY) -> None:
        if problem := self._problem(path, is_change=False):
            self.flag(problem.rule, problem.path, decision)

    def change(self, path: str, decision: str = DENY) -> None:
        if problem := self._problem(path, is_change=True):
            self.flag(problem.rule, problem.path, decision)

    def flag(self, rule: str, path: str, decision: str = DENY) -> None:
        self.findings.add(decision, rule, f"{shown(path)} {_REASONS[rule]}")

    def _problem(self, pattern: str, is_change: bool) -> Problem | None:
        if (pattern, is_change) in self._allowed:
            return None
        named_paths = [pattern]
        if globs.has_wildcard(pattern) and not os.path.lexists(pattern):
            named_paths = _matching_paths(pattern)
        for path in named_paths:
            for spelling in _spellings(path):
                if self._secrets.covers(spelling):
                    return Problem("secret", spelling)
                if is_change and (rule := self._rule_against_change(spelling)):
                    return Problem(rule, spelling)
        self._allowed.add((pattern, is_change))
        return None

    def _rule_against_change(self, path: str) -> str:
        """The rule, if any, that forbids changing a file that is no secret."""
        if paths.is_temporary(path) and not path.startswith(self._user_folders):
            return ""
        if "/.git/" in path.lower() + "/" and not path.endswith(_GIT_SCRATCH):
            rule = "git-data"
        elif is_lock_file(path):
            rule = "lock-file"
        elif self._read_only.covers(path):
            rule = "read-only"
        else:
            return ""
        if self._secrets.exempt.covers(path):
            return ""
        return rule


def _matching_paths(pattern: str) -> list[str]:
    # `find . -exec …` on every file is a search, like `grep -r`, and names no file in particular.
    if pattern.endswith("/**/*"):
        return [pattern.removesuffix("/**/*")]
    return globs.expand(pattern) or [pattern.rstrip("*")]


def _spellings(path: str) -> list[str]:
    """The path as given and as its links lead, with a slash after a folder."""
    spellings = [path]
    folder, _, name = path.rpartition("/")
    real_folder = paths.real_folder(folder)
    if real_folder != folder:
        spellings.insert(0, f"{real_folder}/{name}")
    if not exists(path):
        return spellings
    if os.path.islink(path):
        spellings.append(paths.real(path))
    if os.path.isdir(path):
        return [spelling.rstrip("/") + "/" for spelling in spellings]
    return spellings


def is_lock_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _LOCK_FILES


def exists(path: str) -> bool:
    """Far quicker than a stat that raises."""
    return os.access(path, os.F_OK, follow_symlinks=os.name == "nt")
