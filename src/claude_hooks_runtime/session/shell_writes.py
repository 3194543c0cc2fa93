"""What a shell command may write, as far as its text tells."""

from __future__ import annotations

import os
import re

from claude_hooks_runtime import globs
from claude_hooks_runtime.session.transcript import ToolCall
from claude_hooks_runtime.shell.run import Options, Run, git_command
from claude_hooks_runtime.shell.syntax import TooLarge, is_known
from claude_hooks_runtime.shell.walk import Walker
from claude_hooks_runtime.shell.wrappers import SHELLS

# These write no source code, except through a redirection. What changes while one of them runs is the user's work.
_WRITE_NO_CODE = """
    : [ [[ test true false echo printf sleep wait exit set unset export local declare read trap cd pushd popd pwd
    ls tree stat file du df wc find fd which type command basename dirname realpath readlink date env printenv uname
    whoami id hostname ps pgrep kill pkill lsof cat tac nl head tail less more bat strings xxd od hexdump base64 cut
    paste sort uniq tr rev seq column diff cmp comm grep egrep fgrep rg ag ack jq yq sed gsed awk gawk md5sum sha1sum
    sha256sum shasum mkdir rmdir chmod chown touch gh man eval source . json.tool pip pip3
    pytest py.test unittest coverage mypy pyright pylint flake8 tsc tsgo vue-tsc jest vitest mocha shellcheck
"""
_WRITE_NO_CODE_SET = {*_WRITE_NO_CODE.split(), *SHELLS}
# These rewrite files only when a flag asks for it.
_LINTERS = ("eslint", "oxlint", "biome", "prettier", "gofmt", "shfmt")
_REWRITE_FLAGS = "--fix --write -w --apply"
_TASK_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just", "go", "cargo", "ruff")
_CHECKING_TASK = re.compile(r"(test|check|typecheck|lint|vet|clippy|list|ls|version)(:(?!fix)[\w:-]+)?")
_WRITING_CODE = re.compile(r"write|dump|save|open|copy|rename|move|unlink|remove|system|exec|spawn|subprocess", re.I)
_PATCHING_GIT = ("apply", "am")
_RESTORING_GIT = ("stash", "checkout", "switch", "restore", "pull", "merge", "rebase", "cherry-pick", "clone")


class ShellWrites:
    def __init__(self, call: ToolCall, project: str) -> None:
        self.targets: set[str] = set()
        """The files and folders that the command itself writes or deletes."""
        self.arguments: set[str] = set()
        """Paths that it gives to programs which may write them."""
        self.origins: dict[str, str] = {}
        """Where each moved or copied file came from."""
        self.folders: set[str] = set()
        """Where it starts programs that may write any file."""
        self.texts: dict[str, str] = {}
        """What it writes to a target, where all of that stands in the command."""
        self.replaced: set[str] = set()
        """The targets that it writes from their start."""
        self.has_unknown_targets = False
        """Whether it surely writes files whose names cannot be worked out, as `xargs sed -i` does."""
        self.commits = 0
        self._rewritten: set[str] = set()
        self.restores = False
        """Whether git may put back what someone else wrote, as `stash pop` does. A file's time then says nothing."""
        if call.tool == "PowerShell":
            self._unknown_text(call.cwd, call.text("command"))
            return
        try:
            walker = Walker(call.cwd or project, project, self._visit)
            walker.walk(call.text("command"))
        except (TooLarge, RecursionError):
            self._unknown_text(call.cwd, call.text("command"))
            return
        written = {os.path.realpath(path): text for path, text in walker.files.items() if is_known(path + text)}
        rewritten = self._rewritten | self.arguments | self.origins.keys()
        self.texts = {path: text for path, text in written.items() if text and path not in rewritten}

    def _visit(self, run: Run) -> None:
        if run.is_remote:
            self.folders.add("")  # a container may have the project mounted
            return
        self._add_targets(run, [*run.writes, *run.appends])
        self.replaced.update(path for name in run.writes for path in _paths(run, name))
        if run.program == "git":
            self._git(git_command(run))
        elif run.program in ("tee", "sponge", "truncate", "rm", "unlink"):
            options = Options(run.args)
            paths = self._add_targets(run, options.operands)
            if run.program == "tee" and not options.has("-a --append"):
                self.replaced.update(paths)
        elif run.program == "find" and "-delete" in run.args:
            self.folders.add(run.cwd)
        elif run.program in ("cp", "mv", "install"):
            self._copy(run)
        elif _edits_in_place(run):
            names = [name for name in Options(run.args, "-e -f").operands if _exists(run, name)]
            self._rewritten.update(self._add_targets(run, names))
        elif _may_write(run):
            self.folders.add(run.cwd)
            self.arguments.update(path for name in run.args for path in _paths(run, name.rpartition("=")[2]))
            self._unknown_text(run.cwd, run.code or run.stdin)

    def _git(self, git: Run) -> None:
        if git.name == "commit":
            self.commits += 1
        elif git.name == "mv":
            self._copy(git)
        elif git.name == "rm":
            self._add_targets(git, Options(git.args).operands)
        elif git.name in _RESTORING_GIT:
            self.restores |= not Options(git.args).has("-b -B -c -C")  # which only start a branch
        elif git.name in _PATCHING_GIT:
            self.folders.add(git.cwd)
            self._unknown_text(git.cwd, git.stdin)

    def _copy(self, run: Run) -> None:
        options = Options(run.args, "-t --target-directory -m")
        names = options.operands + options.values("-t --target-directory")
        if len(names) < 2:
            return
        for destination in _paths(run, names[-1]):
            for source in (path for name in names[:-1] for path in _paths(run, name)):
                inside = os.path.join(destination, os.path.basename(source))
                self.origins[inside if os.path.lexists(inside) else destination] = source
                if run.program == "mv":
                    self.targets.add(source)
        self.targets.update(self.origins)

    def _add_targets(self, run: Run, names: list[str]) -> list[str]:
        if not all(map(is_known, names)):
            self.folders.add(run.cwd)
            self.has_unknown_targets = True
        paths = [path for name in names for path in _paths(run, name)]
        self.targets.update(paths)
        return paths

    def _unknown_text(self, cwd: str, text: str) -> None:
        """Take the file names in a script or a patch as arguments."""
        self.folders.add(cwd)
        for word in set(re.findall(r"[\w./-]+", text)):
            if "." in word:
                for name in {word, word.removeprefix("b/")}:
                    self.arguments.add(os.path.realpath(os.path.join(cwd, name)))


def _paths(run: Run, name: str) -> list[str]:
    path = run.path(name)
    if not name or not is_known(path):
        return []
    found = globs.expand(path) if globs.has_wildcard(name) else []
    return [os.path.realpath(each) for each in found or [path]]


def _exists(run: Run, name: str) -> bool:
    """Tells the files of `sed -i` from its script. A name that cannot be worked out counts as a file."""
    return not is_known(name) or any(map(os.path.exists, _paths(run, name)))


def _edits_in_place(run: Run) -> bool:
    if run.program not in ("sed", "gsed", "perl", "ruby", "yq", "awk", "gawk"):
        return False
    return any(re.match(r"-[0-9nprEz]*i|--in-?place", arg) for arg in run.args)


def _may_write(run: Run) -> bool:
    program = run.program
    if program in SHELLS or program in ("source", "."):
        # The walker goes through the code that it can see. A script that only sets variables is sourced.
        return program in SHELLS and not run.code
    if not program or program in _WRITE_NO_CODE_SET:
        return False
    if run.code:
        return bool(_WRITING_CODE.search(run.code))
    options = Options(run.args)
    if options.has(_REWRITE_FLAGS):
        return True
    if program in _LINTERS or options.has("--version --help --check"):
        return False
    if program in _TASK_RUNNERS:
        task = next((word for word in options.operands if word != "run"), "")
        return not _CHECKING_TASK.fullmatch(task)
    return True
