"""Keeps secret files out of `git add` by appending an exclusion for each that it would stage."""

from __future__ import annotations

import os
import posixpath

from claude_hooks_runtime import globs, paths
from claude_hooks_runtime.guard import DENY, Findings, ask_git, each_run, judged, shell_command
from claude_hooks_runtime.secret_files import SecretFiles
from claude_hooks_runtime.shell.run import NOWHERE, Options, git_command
from claude_hooks_runtime.shell.syntax import NO_POSITION, is_known, shown
from claude_hooks_runtime.wording import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from claude_hooks_runtime.hook import Answer, Call
    from claude_hooks_runtime.shell.run import Run

_COPIERS = {"cp", "mv", "install", "ln"}
_FILE_MAKERS = {*_COPIERS, "touch", "tee", "openssl", "ssh-keygen", "curl", "wget"}
_WHOLE_TREE = ":/"  # as a pathspec
_WHOLE_TREE_FLAGS = "-A --all -u --update --no-ignore-removal"
_ADVICE = (
    "Run `git add` as a command of its own with the paths written out, or put these in .gitignore."
)


def respond(call: Call) -> Answer | None:
    command = shell_command(call)
    if "add" not in command and "stage" not in command:
        return None
    rewriter = Rewriter(call)
    return judged(call, rewriter.findings, rewriter.answer)


class GitAdd:
    """What one run of `git add` asks for."""

    def __init__(self, git: Run) -> None:
        options = Options(git.args, "--chmod --pathspec-from-file")
        self.options = options
        self.has_known_cwd = not git.cwd.startswith(NOWHERE)
        self.is_whole_tree = not options.operands and options.has(_WHOLE_TREE_FLAGS)
        self.reads_paths_from_file = options.has("--pathspec-from-file")
        self.has_known_paths = False
        if options.operands and self.has_known_cwd:
            self.has_known_paths = all(map(is_known, options.operands))

    def stages_files(self) -> bool:
        if self.options.has("-n --dry-run -h --help"):
            return False
        return bool(self.options.operands) or self.is_whole_tree or self.reads_paths_from_file

    def pathspecs(self, cwd: str) -> list[str]:
        """All that it may stage."""
        if self.has_known_paths:
            return _with_matches(self.options.operands, cwd)
        return [_WHOLE_TREE]

    def takes_exclusions(self) -> bool:
        """Git drops too much if an exclusion lies outside the paths, so those must be known."""
        if self.reads_paths_from_file:
            return False
        return self.has_known_paths or (self.is_whole_tree and self.has_known_cwd)


class Rewriter:
    """Its dictionaries without values are sets that keep their order."""

    def __init__(self, call: Call) -> None:
        self.findings = Findings("safe-git-add")
        self._call = call
        self._secrets = SecretFiles(
            paths.real(call.project), added=call.values("secret"), exempt=call.values("exempt")
        )
        self._made: dict[str, None] = {}  # files that the command writes before it gets to git
        self._has_new_ignore_file = False
        self._left_out: dict[str, None] = {}
        # These two are by where a `git add` ends in the command.
        self._additions: dict[int, dict[str, None]] = {}  # the words to append
        self._first_runs: dict[int, tuple[str, list[str]]] = {}  # the folder and the arguments

    def answer(self) -> Answer | None:
        each_run(self._call, self._visit)
        if not self._additions:
            return None
        command = shell_command(self._call)
        for end, words in sorted(self._additions.items(), reverse=True):
            command = " ".join([command[:end], *map(_quoted, words)]) + command[end:]
        note = (
            f"safe-git-add kept these secret files out of `git add`: {_listing(self._left_out)}. "
            "Do not stage them another way; they belong in .gitignore."
        )
        updated_input = {**self._call.tool_input, "command": command}
        return self._call.answer(updatedInput=updated_input, additionalContext=note)

    def _visit(self, run: Run) -> None:
        if run.is_remote:
            return
        if run.program == "git":
            git = git_command(run)
            if git.name in ("add", "stage"):
                self._check(git)
        if run.writes or run.appends or run.program in _FILE_MAKERS:
            self._note_files(run)

    def _note_files(self, run: Run) -> None:
        if any(name.endswith(".gitignore") for name in run.writes):
            self._has_new_ignore_file = True
        for name in (*run.writes, *run.appends, *_files_made(run)):
            if name and is_known(name):
                self._made[run.path(name)] = None

    def _check(self, git: Run) -> None:
        add = GitAdd(git)
        if not add.stages_files():
            return
        cwd = paths.real(git.cwd if add.has_known_cwd else self._call.cwd)
        names = self._staged_secrets(add, cwd)
        # In a loop or a function, one `git add` may run with other paths each time.
        first_run = self._first_runs.setdefault(git.end, (cwd, git.args))
        varies = first_run != (cwd, git.args)
        if not names and not (varies and git.end in self._additions):
            return
        self._left_out.update(dict.fromkeys(names))
        if git.end == NO_POSITION or varies or not add.takes_exclusions():
            problem = f"This could stage secret files: {_listing(self._left_out)}."
            self.findings.add(DENY, "secret", f"{problem} {_ADVICE}")
        additions = self._additions.setdefault(git.end, {})
        if add.is_whole_tree:
            additions[_WHOLE_TREE] = None
        additions.update(dict.fromkeys(map(_exclusion, names)))

    def _staged_secrets(self, add: GitAdd, cwd: str) -> list[str]:
        """The secret files that the run would stage, relative to its folder."""
        pathspecs = add.pathspecs(cwd)
        selection = self._selection_flags(add.options)
        listed = ask_git(cwd, "ls-files", "-z", *selection, "--", *pathspecs)
        unlisted = [paths.real(path) for path in self._made]
        if listed is None:  # no repository yet, as in `git init && git add .`
            listed = []
            unlisted += globs.files_under(cwd)
        secrets = self._existing_secrets(listed, cwd)
        secrets += _selected(filter(self._secrets.covers, unlisted), pathspecs, cwd)
        names = [posixpath.relpath(path, cwd) for path in dict.fromkeys(secrets)]
        return [name for name in names if _exclusion(name) not in pathspecs]

    def _selection_flags(self, options: Options) -> list[str]:
        """The flags with which `git ls-files` lists what `git add` takes with these options."""
        if options.has("-u --update"):
            return ["--modified"]
        if options.has("-f --force") or self._has_new_ignore_file:
            return ["--modified", "--others"]
        return ["--modified", "--others", "--exclude-standard"]

    def _existing_secrets(self, names: list[str], cwd: str) -> list[str]:
        """Staging the removal of a secret is welcome."""
        files = [paths.absolute(name, cwd) for name in names]
        return [path for path in files if self._secrets.covers(path) and os.path.lexists(path)]


def _files_made(run: Run) -> list[str]:
    """The files that the program may make, going by its arguments."""
    if run.program not in _FILE_MAKERS:
        return []
    operands = Options(run.args).operands
    if run.program not in _COPIERS or not operands:
        return operands
    *sources, target = operands
    if not os.path.isdir(run.path(target)):
        return [target]
    return [target, *(f"{target}/{posixpath.basename(source)}" for source in sources)]


def _selected(files: Iterable[str], pathspecs: list[str], cwd: str) -> Iterator[str]:
    """The files that one of the pathspecs covers."""
    from claude_hooks_runtime.git import repository_root

    root = repository_root(cwd) or cwd
    patterns = [root if spec == _WHOLE_TREE else paths.absolute(spec, cwd) for spec in pathspecs]
    for path in files:
        if any(paths.is_within(path, spec) or globs.matches(spec, path) for spec in patterns):
            yield path


def _with_matches(pathspecs: list[str], cwd: str) -> list[str]:
    """A wildcard may be the shell's to expand or git's, and the two differ."""
    matches = []
    for spec in pathspecs:
        if globs.has_wildcard(spec) and spec[0] != ":":
            matches += globs.expand(paths.absolute(spec, cwd))
    return pathspecs + [posixpath.relpath(path, cwd) for path in matches]


def _exclusion(name: str) -> str:
    """A pathspec that leaves out this one file.

    Git fails on a plain exclusion of a file that is ignored by the time it runs, but not on one
    with a wildcard.
    """
    spelled = [_in_pathspec(char) for char in name]
    if name[-1].isascii() and name[-1].isalnum():
        spelled[-1] = f"[{name[-1]}]"
    return ":(exclude)" + "".join(spelled)


def _in_pathspec(char: str) -> str:
    if char in "*?[\\":
        return "\\" + char
    if not char.isprintable():
        return "*"
    return char


def _quoted(word: str) -> str:
    if word == _WHOLE_TREE:
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def _listing(names: dict[str, None]) -> str:
    return listing(list(map(shown, names)))
