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

# These write no source code, except through a redirection. What changes while one of them runs is
# the user's work.
_WRITE_NO_CODE = """
    : [ [[ test true false echo printf sleep wait exit set unset export local declare read trap cd
    pushd popd pwd ls tree stat file du df wc find fd which type command basename dirname realpath
    readlink date env printenv uname whoami id hostname ps pgrep kill pkill lsof cat tac nl head
    tail less more bat strings xxd od hexdump base64 cut paste sort uniq tr rev seq column diff cmp
    comm grep egrep fgrep rg ag ack jq yq sed gsed awk gawk md5sum sha1sum sha256sum shasum mkdir
    rmdir chmod chown touch gh man eval source . json.tool pip pip3
    pytest py.test unittest coverage mypy pyright pylint flake8 tsc tsgo vue-tsc jest vitest mocha
    shellcheck
"""
_WRITE_NO_CODE_SET = set(_WRITE_NO_CODE.split())
# These rewrite files only when a flag asks for it.
_LINTERS = ("eslint", "oxlint", "biome", "prettier", "gofmt", "shfmt")
_REWRITE_FLAGS = "--fix --write -w --apply"
_TASK_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just", "go", "cargo", "ruff")
# Such as `test` and `lint:css`, but not `lint:fix`.
_CHECKING_TASK = re.compile(
    r"(test|check|typecheck|lint|vet|clippy|list|ls|version)(:(?!fix)[\w:-]+)?"
)
# Words by which inline code, as in `python -c`, shows that it may write a file or start a program.
_WRITING_CODE = re.compile(
    r"write|dump|save|open|copy|rename|move|unlink|remove|system|exec|spawn|subprocess", re.I
)
_WRITE_THEIR_OPERANDS = ("tee", "sponge", "truncate", "rm", "unlink")
_IN_PLACE_EDITORS = ("sed", "gsed", "perl", "ruby", "yq", "awk", "gawk")
_IN_PLACE_FLAG = r"-[0-9nprEz]*i|--in-?place"
_PATCHING_GIT = ("apply", "am")
_RESTORING_GIT = (
    "stash",
    "checkout",
    "switch",
    "restore",
    "pull",
    "merge",
    "rebase",
    "cherry-pick",
    "clone",
)


class ShellWrites:
    def __init__(self, call: ToolCall, project: str) -> None:
        self.call = call
        self.targets: set[str] = set()
        """The files and folders that the command itself writes or deletes."""
        self.arguments: set[str] = set()
        """Paths that it gives to programs which may write them."""
        self.origins: dict[str, str] = {}
        """Where each moved or copied file came from."""
        self.folders: set[str] = set()
        """Where it starts programs that may write any file."""
        self.texts: dict[str, str] = {}
        """What it writes to a target, where all of that is in the command."""
        self.replaced: set[str] = set()
        """The targets that it writes from their start."""
        self.has_unknown_targets = False
        """Whether it surely writes files whose names cannot be worked out, like `xargs sed -i`."""
        self.commits = 0
        self.restores = False
        """Whether git may put back what someone else wrote, as `stash pop` does.

        A file's time then says nothing.
        """
        self._edited_in_place: set[str] = set()
        self._read(call.text("command"), project)

    @property
    def may_change_files(self) -> bool:
        return bool(self.targets or self.folders or self.restores)

    def _read(self, command: str, project: str) -> None:
        cwd = self.call.cwd
        if self.call.tool == "PowerShell":
            self._unknown_text(cwd, command)
            return
        try:
            walker = Walker(cwd or project, project, self._visit)
            walker.walk(command)
        except (TooLarge, RecursionError):
            self._unknown_text(cwd, command)
            return
        self._keep_texts(walker.files)

    def _keep_texts(self, files: dict[str, str]) -> None:
        """Keep the texts that are known in full, and that nothing else in the command rewrites."""
        known = {}
        for path, text in files.items():
            if is_known(path + text):
                known[os.path.realpath(path)] = text
        rewritten = self._edited_in_place | self.arguments | self.origins.keys()
        self.texts = {path: text for path, text in known.items() if text and path not in rewritten}

    def _visit(self, run: Run) -> None:
        if run.is_remote:
            self.folders.add("")  # a container may have the project mounted
            return
        self._add_targets(run, [*run.writes, *run.appends])
        self.replaced.update(_paths(run, *run.writes))
        if run.program == "git":
            self._git(git_command(run))
        elif run.program in _WRITE_THEIR_OPERANDS:
            self._write_operands(run)
        elif run.program == "find" and "-delete" in run.args:
            self.folders.add(run.cwd)
        elif run.program in ("cp", "mv", "install"):
            self._copy(run)
        elif _edits_in_place(run):
            self._edit_in_place(run)
        elif _may_write(run):
            self._unknown_program(run)

    def _write_operands(self, run: Run) -> None:
        options = Options(run.args)
        paths = self._add_targets(run, options.operands)
        if run.program == "tee" and not options.has("-a --append"):
            self.replaced.update(paths)

    def _edit_in_place(self, run: Run) -> None:
        names = [name for name in Options(run.args, "-e -f").operands if _exists(run, name)]
        self._edited_in_place.update(self._add_targets(run, names))

    def _unknown_program(self, run: Run) -> None:
        """It may write any file, and most likely those that it is given, also as `--out=FILE`."""
        names = [argument.rpartition("=")[2] for argument in run.args]
        self.arguments.update(_paths(run, *names))
        self._unknown_text(run.cwd, run.code or run.stdin)

    def _git(self, git: Run) -> None:
        if git.name == "commit":
            self.commits += 1
        elif git.name == "mv":
            self._copy(git)
        elif git.name == "rm":
            self._add_targets(git, Options(git.args).operands)
        elif git.name in _RESTORING_GIT:
            only_starts_branch = Options(git.args).has("-b -B -c -C")
            if not only_starts_branch:
                self.restores = True
        elif git.name in _PATCHING_GIT:
            self.folders.add(git.cwd)
            self._unknown_text(git.cwd, git.stdin)

    def _copy(self, run: Run) -> None:
        options = Options(run.args, "-t --target-directory -m")
        names = options.operands + options.values("-t --target-directory")
        if len(names) < 2:
            return
        for destination in _paths(run, names[-1]):
            for source in _paths(run, *names[:-1]):
                inside = os.path.join(destination, os.path.basename(source))
                self.origins[inside if os.path.lexists(inside) else destination] = source
                if run.program == "mv":
                    self.targets.add(source)
        self.targets.update(self.origins)

    def _add_targets(self, run: Run, names: list[str]) -> list[str]:
        if not all(map(is_known, names)):
            self.folders.add(run.cwd)
            self.has_unknown_targets = True
        paths = _paths(run, *names)
        self.targets.update(paths)
        return paths

    def _unknown_text(self, cwd: str, text: str) -> None:
        """Take the file names in a script or a patch as arguments."""
        self.folders.add(cwd)
        for word in set(re.findall(r"[\w./-]+", text)):
            if "." in word:
                for name in {word, word.removeprefix("b/")}:
                    self.arguments.add(os.path.realpath(os.path.join(cwd, name)))


def _paths(run: Run, *names: str) -> list[str]:
    """The real paths that these words stand for, as far as they can be worked out."""
    paths = []
    for name in names:
        path = run.path(name)
        if not name or not is_known(path):
            continue
        if globs.has_wildcard(name):
            paths += globs.expand(path) or [path]
        else:
            paths.append(path)
    return [os.path.realpath(path) for path in paths]


def _exists(run: Run, name: str) -> bool:
    """Tells the files of `sed -i` from its script. An unknown name counts as a file."""
    return not is_known(name) or any(map(os.path.exists, _paths(run, name)))


def _edits_in_place(run: Run) -> bool:
    if run.program not in _IN_PLACE_EDITORS:
        return False
    return any(re.match(_IN_PLACE_FLAG, argument) for argument in run.args)


def _may_write(run: Run) -> bool:
    if run.program in SHELLS:
        return not run.code  # the walker goes through the code that it can see
    # That includes `source`, since a sourced script is one that only sets variables.
    if not run.program or run.program in _WRITE_NO_CODE_SET:
        return False
    if run.code:
        return bool(_WRITING_CODE.search(run.code))
    options = Options(run.args)
    if options.has(_REWRITE_FLAGS):
        return True
    if run.program in _LINTERS or options.has("--version --help --check"):
        return False
    if run.program in _TASK_RUNNERS:
        return not _is_checking_task(options.operands)
    return True


def _is_checking_task(operands: list[str]) -> bool:
    for word in operands:
        if word != "run":
            return bool(_CHECKING_TASK.fullmatch(word))
    return False
