"""Which of a program's arguments are files that it reads or changes."""

from __future__ import annotations

import os

from claude_hooks_runtime import globs
from claude_hooks_runtime.guard import ASK
from claude_hooks_runtime.shell.run import Options, git_command
from protect_files.files import exists, is_lock_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from claude_hooks_runtime.shell.run import Run
    from protect_files.files import Files

# These take text, or look at a file from outside, or use a key without showing it.
_HARMLESS = """
    echo printf true false : ls stat file du wc find fd tree basename dirname realpath readlink
    which type cd pushd mkdir rmdir touch chmod chown chgrp export local declare unset read set trap
    eval man ssh ssh-add ssh-copy-id md5sum sha1sum sha256sum shasum cksum direnv pytest venv
    virtualenv
"""
_READERS = """
    cat tac nl head tail less more most bat batcat view strings xxd od hexdump base64 base32 cut
    paste sort uniq rev fold fmt column pr diff cmp comm sdiff colordiff join iconv expand zcat
    zless pbcopy xclip open xdg-open code
"""
_EDITORS = "tee sponge truncate shred ed ex vi vim nvim nano emacs dos2unix unix2dos patch"
_REMOVERS = "rm unlink rimraf trash"
_COPIERS = "cp mv install ln rsync scp"
_ARCHIVERS = "tar zip 7z 7za gzip bzip2 xz zstd"
_SEARCHERS = "grep egrep fgrep zgrep rg ag ack"
_FILTERS = "sed gsed awk gawk mawk jq yq perl ruby"
_PACKAGE_MANAGERS = """
    npm yarn pnpm bun deno uv poetry pipenv pdm pixi cargo go bundle composer mix pod flutter nix
"""
_UPLOADERS = ("curl", "http", "xh", "gh")  # these take a file as `@name`

_COPY_VALUED = {
    "scp": "-i -o -P -F -J",
    "rsync": "-e --exclude --include --filter",
    "install": "-m -o -g -t",
}
_SEARCH_VALUED = (
    "-e --regexp -f --file -m -A -B -C -g --glob --iglob -t --type -T --include --exclude "
    "--exclude-dir --max-count --context --after-context --before-context --max-depth"
)
_SEARCH_WITHOUT_LINES = (
    "-l -L -q -c --quiet --count --files --files-with-matches --files-without-match"
)
# The value of one of these goes to the program that needs it, and not to the screen.
_USING_FLAGS = {
    *("--env-file", "--envfile", "--env", "-e", "--dotenv", "--kubeconfig", "--config"),
    *("--netrc-file", "--secret", "--key", "--cert", "--cacert", "--key-file", "--keyfile"),
    *("--private-key", "-i", "--identity", "--tlskey", "--ssl-keyfile", "--ssl-certfile"),
    *("--ssl-key", "-key", "-inkey", "-signkey", "-CAkey", "-keystore"),
    *("-var-file", "--var-file", "-state", "--exclude", "--ignore", "--ignore-pattern", "-x"),
    *("--title", "--body", "--message", "-m", "-H"),
}
_OUTPUT_FLAGS = ("-o", "-O", "-out", "--output", "-keyout", "--write")
_INPUT_FLAGS = ("-in", "-T", "--upload-file")
_FILTER_KEYWORDS = ("inplace", "eval", "e")  # as in `gawk -i inplace` and `yq eval`
_SAMPLE_WORDS = ("example", "sample", "template", "dist")
_SHOWING_GIT = {"show", "diff", "log", "blame", "cat-file", "grep", "annotate"}
_GIT_SUMMARY_FLAGS = "--stat --name-only --name-status --numstat --quiet -l"
_MAGIC_PATHSPECS = (":!", ":^", ":(")


class Commands:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._seen: set[tuple[object, ...]] = set()
        self._tested: set[str] = set()  # paths whose presence the command has checked
        self._lock_files_removed: list[str] = []  # and not yet followed by a package manager
        checks_by_kind = {
            _HARMLESS: None,
            _READERS: self._read,
            _EDITORS: self._edit,
            _REMOVERS: self._remove,
            _COPIERS: self._copy,
            _ARCHIVERS: self._archive,
            _SEARCHERS: self._search,
            _FILTERS: self._filter,
            "source .": self._load,
            "git": self._git,
            "dd": self._dd,
            "ssh-keygen": self._make_key,
            "test [": self._test,
            _PACKAGE_MANAGERS: self._install,
        }
        self._checks: dict[str, Callable[[Run], None] | None] = {}
        for programs, check in checks_by_kind.items():
            self._checks.update(dict.fromkeys(programs.split(), check))

    def visit(self, run: Run) -> None:
        if run.reads or run.writes or run.appends:
            self._check_redirects(run)
        check = self._checks.get(run.program, self._other)
        if check is None:
            return
        facts = (run.program, run.cwd, bool(run.stdin), *run.args)
        # A repeated run needs no check, unless it may remove or bring back a lock file.
        if facts not in self._seen or self._lock_files_removed or check == self._remove:
            self._seen.add(facts)
            check(run)

    def finish(self) -> None:
        for path in self._lock_files_removed:
            self._files.change(path, ASK)

    def _check_redirects(self, run: Run) -> None:
        for name in run.reads:
            self._files.read(run.path(name))
        for name in run.writes + run.appends:
            self._files.change(run.path(name))

    def _install(self, run: Run) -> None:
        self._lock_files_removed = []
        self._other(run)

    def _test(self, run: Run) -> None:
        self._tested.update(map(run.path, run.args))

    def _read(self, run: Run) -> None:
        options = Options(run.args, "-o --output" if run.program in ("sort", "iconv") else "")
        for name in options.operands:
            self._files.read(run.path(name))
        for name in options.values("-o --output"):
            if name:
                self._files.change(run.path(name))

    def _edit(self, run: Run) -> None:
        for name in Options(run.args).operands:
            self._files.change(run.path(name))

    def _remove(self, run: Run) -> None:
        for path in map(run.path, Options(run.args).operands):
            if is_lock_file(path):
                self._lock_files_removed.append(path)
            else:
                self._files.change(path, ASK)

    def _load(self, run: Run) -> None:
        for name in run.args[:1]:
            self._files.read(run.path(name), ASK)

    def _dd(self, run: Run) -> None:
        for arg in run.args:
            if arg.startswith("if="):
                self._files.read(run.path(arg.removeprefix("if=")))
            elif arg.startswith("of="):
                self._files.change(run.path(arg.removeprefix("of=")))

    def _make_key(self, run: Run) -> None:
        options = Options(run.args, "-f -t -N -C -b")
        if not options.has("-t -N") or not options.has("-f"):
            return
        path = run.path(options.value("-f"))
        if os.path.lexists(path):
            self._files.change(path, ASK)

    def _copy(self, run: Run) -> None:
        options = Options(run.args, _COPY_VALUED.get(run.program, "-t --target-directory"))
        names = options.operands
        if options.flags:
            names = names + _target_folders(run, options)
        if not names:
            return
        *sources, target = names
        destination = run.path(target)
        is_folder = target.endswith("/") or (exists(destination) and os.path.isdir(destination))
        for source in sources:
            self._use(run.path(source), is_change=run.program == "mv")
            name = source.rstrip("/").rpartition("/")[2]
            self._copy_to(f"{destination}/{name}" if is_folder else destination, name, options)

    def _use(self, path: str, is_change: bool) -> None:
        if is_change:
            self._files.change(path)
        else:
            self._files.read(path)

    def _copy_to(self, path: str, source_name: str, options: Options) -> None:
        if not self._files.is_protected(path):
            return
        keeps_existing = path in self._tested or options.has("-n --no-clobber")
        overwrites = os.path.lexists(path) and not keeps_existing
        if overwrites or not _is_harmless_new_copy(source_name, path):
            self._files.change(path)

    def _archive(self, run: Run) -> None:
        args = run.args
        if run.program == "zip" and "-x" in args:  # all that follows is left out
            args = args[: args.index("-x")]
        options = Options(args, "--exclude -C --directory")
        folder = options.value("-C --directory")
        for name in options.operands:
            self._files.read(run.path(os.path.join(folder, name)))

    def _search(self, run: Run) -> None:
        options = Options(run.args, _SEARCH_VALUED)
        if options.has(_SEARCH_WITHOUT_LINES):
            return
        if options.has("-e --regexp -f --file"):
            patterns = options.values("-e --regexp")
            names = options.operands
        else:
            patterns = options.operands[:1]
            names = options.operands[1:]
        for name in names + options.values("-f --file"):
            self._files.read(run.path(name))
        if not run.stdin or names:
            from protect_files.searches import check_grep

            tops = [name.removesuffix("/**/*") for name in names]
            check_grep(self._files, run, options, patterns=patterns, tops=tops)

    def _filter(self, run: Run) -> None:
        """The first operand of these is their script, unless a flag gives it."""
        script_flags = "-e -f --expression --file"
        if run.program in ("jq", "yq"):
            script_flags = "-f --from-file"
        valued = script_flags
        if "awk" in run.program:
            valued += " -F -v"
        options = Options(run.args, valued)
        names = [name for name in options.operands if name and name not in _FILTER_KEYWORDS]
        if not options.has(script_flags):
            names = names[1:]
        is_in_place = _edits_in_place(run, options)
        for name in names:
            self._use(run.path(name), is_change=is_in_place)

    def _git(self, run: Run) -> None:
        git = git_command(run)
        options = Options(git.args, "-S -G -e -m -n --grep --format")
        if git.name == "add" and options.has("-f --force"):
            self._other(git)
        elif git.name in ("mv", "rm") and not options.has("--cached"):
            for path in map(git.path, options.operands):
                if self._files.is_secret(path):
                    self._files.change(path, ASK)
        elif git.name in _SHOWING_GIT:
            for name in _files_shown(git, options):
                self._files.read(git.path(name))

    def _other(self, run: Run) -> None:
        """Nothing says what this program does with a secret it is given, so the user decides."""
        previous = ""
        for arg in run.args:
            if arg[:1] == "-":
                flag, _, value = arg.partition("=")
            else:
                flag = previous
                value = arg
            previous = arg
            if value and flag not in _USING_FLAGS:
                self._unknown_argument(run, flag, value)

    def _unknown_argument(self, run: Run, flag: str, value: str) -> None:
        """The value may name a file as `key=name`, `file://name` or `field=@name;type=…`."""
        is_upload = "@" in value and run.program in _UPLOADERS
        name = value.rpartition("@" if is_upload else "=")[2]
        path = run.path(name.removeprefix("file://").partition(";")[0])
        if flag in _OUTPUT_FLAGS:
            if os.path.lexists(path):
                self._files.change(path, ASK)
        elif is_upload or flag in _INPUT_FLAGS or _names_existing_file(path):
            self._files.read(path, ASK)


def _target_folders(run: Run, options: Options) -> list[str]:
    if run.program == "rsync":  # whose -t keeps times
        return options.values("--target-directory")
    return options.values("--target-directory -t")


def _is_harmless_new_copy(source_name: str, path: str) -> bool:
    """Most projects start by making .env from its sample. A spare lock file is as harmless."""
    is_sample = any(word in source_name for word in _SAMPLE_WORDS)
    return (is_sample and "/.git/" not in path) or is_lock_file(source_name)


def _edits_in_place(run: Run, options: Options) -> bool:
    if options.has("-i --in-place --inplace"):
        return True
    return any(arg.startswith(("-pi", "-i")) for arg in run.args)


def _files_shown(git: Run, options: Options) -> list[str]:
    """The files whose lines a command such as `git show` prints."""
    if options.has(_GIT_SUMMARY_FLAGS):
        return []
    if git.name == "log" and not options.has("-p -u --patch"):
        return []
    names = options.operands
    if git.name == "grep" and not options.has("-e"):  # the first is the pattern
        names = names[1:]
    # A file may come after a commit, as in `HEAD:.env`.
    return [name.rpartition(":")[2] for name in names if not name.startswith(_MAGIC_PATHSPECS)]


def _names_existing_file(path: str) -> bool:
    return os.access(path, os.F_OK) or ("*" in path and bool(globs.expand(path)))
