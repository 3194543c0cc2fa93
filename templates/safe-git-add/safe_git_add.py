"""Keeps secret files out of `git add` by appending an exclusion for each one that it would stage."""

from __future__ import annotations

import os
import posixpath

from claude_hooks_runtime import globs, paths
from claude_hooks_runtime.git import repository_root
from claude_hooks_runtime.guard import DENY, Findings, ask_git, each_run, judged, shell_command
from claude_hooks_runtime.secret_files import SecretFiles
from claude_hooks_runtime.shell.run import NOWHERE, Options, git_command
from claude_hooks_runtime.shell.syntax import is_known, shown
from claude_hooks_runtime.wording import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.hook import Answer, Call
    from claude_hooks_runtime.shell.run import Run

_MAKERS = {"cp", "mv", "touch", "tee", "install", "ln", "openssl", "ssh-keygen", "curl", "wget"}


def respond(call: Call) -> Answer | None:
    command = shell_command(call)
    if "add" not in command and "stage" not in command:
        return None
    rewriter = Rewriter(call)
    return judged(call, rewriter.findings, rewriter.answer)


class Rewriter:
    def __init__(self, call: Call) -> None:
        self.findings = Findings("safe-git-add")
        self._call = call
        self._secrets = SecretFiles(paths.real(call.project), call.values("secret"), call.values("exempt"))
        self._made: dict[str, None] = {}  # files that the command writes before it gets to git
        self._has_new_ignore_file = False
        self._additions: dict[int, dict[str, None]] = {}  # by where in the command they go
        self._seen: dict[int, tuple[str, list[str]]] = {}
        self._left_out: dict[str, None] = {}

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
        return self._call.answer(updatedInput={**self._call.tool_input, "command": command}, additionalContext=note)

    def _visit(self, run: Run) -> None:
        if run.is_remote:
            return
        if run.program == "git" and (git := git_command(run)).name in ("add", "stage"):
            self._check(git)
        if run.writes or run.appends or run.program in _MAKERS:
            self._note_files(run)

    def _note_files(self, run: Run) -> None:
        names = [*run.writes, *run.appends]
        self._has_new_ignore_file |= any(name.endswith(".gitignore") for name in run.writes)
        if run.program in _MAKERS:
            operands = Options(run.args).operands
            is_copy = run.program in ("cp", "mv", "install", "ln")
            names += operands[-1:] if is_copy else operands
            if is_copy and operands and os.path.isdir(run.path(operands[-1])):
                names += [f"{operands[-1]}/{posixpath.basename(name)}" for name in operands[:-1]]
        self._made.update(dict.fromkeys(run.path(name) for name in names if name and is_known(name)))

    def _check(self, git: Run) -> None:
        options = Options(git.args, "--chmod --pathspec-from-file")
        is_whole_tree = not options.operands and options.has("-A --all -u --update --no-ignore-removal")
        is_listed = options.has("--pathspec-from-file")
        if options.has("-n --dry-run -h --help") or not (options.operands or is_whole_tree or is_listed):
            return
        is_placed = not git.cwd.startswith(NOWHERE)
        cwd = paths.real(git.cwd if is_placed else self._call.cwd)
        is_exact = is_placed and bool(options.operands) and all(map(is_known, options.operands))
        secrets = self._staged_secrets(cwd, _with_matches(options.operands, cwd) if is_exact else [":/"], options)
        names = [posixpath.relpath(path, cwd) for path in secrets]
        varies = self._seen.setdefault(git.end, (cwd, git.args)) != (cwd, git.args)  # in a loop or a function
        if not secrets and not (varies and git.end in self._additions):
            return
        self._left_out.update(dict.fromkeys(names))
        # Git drops more than it should when an exclusion lies outside the paths given, so those must be known.
        if git.end < 0 or varies or is_listed or not (is_exact or (is_whole_tree and is_placed)):
            advice = "Run `git add` as a command of its own with the paths written out, or put these in .gitignore."
            self.findings.add(DENY, "secret", f"This could stage secret files: {_listing(self._left_out)}. {advice}")
        words = [":/"] * is_whole_tree + [_exclusion(name) for name in names]
        self._additions.setdefault(git.end, {}).update(dict.fromkeys(words))

    def _staged_secrets(self, cwd: str, pathspecs: list[str], options: Options) -> list[str]:
        which = ["--modified"]
        if not options.has("-u --update"):
            takes_ignored = options.has("-f --force") or self._has_new_ignore_file
            which += ["--others"] if takes_ignored else ["--others", "--exclude-standard"]
        names = ask_git(cwd, "ls-files", "-z", *which, "--", *pathspecs)
        found = [paths.absolute(name, cwd) for name in names or ()]
        # Staging the removal of a secret is welcome.
        secrets = [path for path in found if self._secrets.covers(path) and os.path.lexists(path)]
        unseen = [paths.real(path) for path in self._made]
        if names is None:  # no repository yet, as in `git init && git add .`
            unseen += globs.files_under(cwd)
        top = repository_root(cwd) or cwd
        covered = [top if spec == ":/" else paths.absolute(spec, cwd) for spec in pathspecs]
        for path in filter(self._secrets.covers, unseen):
            if any(paths.is_within(path, spec) or globs.matches(spec, path) for spec in covered):
                secrets.append(path)
        return [path for path in dict.fromkeys(secrets) if _exclusion(posixpath.relpath(path, cwd)) not in pathspecs]


def _with_matches(pathspecs: list[str], cwd: str) -> list[str]:
    """A wildcard may be the shell's to expand or git's, and the two differ."""
    patterns = [paths.absolute(spec, cwd) for spec in pathspecs if globs.has_wildcard(spec) and spec[0] != ":"]
    return pathspecs + [posixpath.relpath(path, cwd) for pattern in patterns for path in globs.expand(pattern)]


def _exclusion(name: str) -> str:
    """A pathspec that leaves out this one file.

    Git fails on a plain exclusion of a file that is ignored by the time it runs, but not on one with a wildcard.
    """
    spelled = ["\\" + char if char in "*?[\\" else char if char.isprintable() else "*" for char in name]
    if name[-1].isascii() and name[-1].isalnum():
        spelled[-1] = f"[{name[-1]}]"
    return ":(exclude)" + "".join(spelled)


def _quoted(word: str) -> str:
    return word if word == ":/" else "'" + word.replace("'", "'\\''") + "'"


def _listing(names: dict[str, None]) -> str:
    return listing(list(map(shown, names)))
