"""Which of a program's arguments are files that it reads or changes."""

from __future__ import annotations

import os

from claude_hooks_runtime import globs
from claude_hooks_runtime.guard import ASK
from claude_hooks_runtime.shell.run import Options, git_command
from protect_files.files import exists, is_lock_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run
    from protect_files.files import Files

# These take text, or look at a file from outside, or use a key without showing it.
_HARMLESS = """
    echo printf true false : ls stat file du wc find fd tree basename dirname realpath readlink which type
    cd pushd mkdir rmdir touch chmod chown chgrp export local declare unset read set trap eval man ssh ssh-add
    ssh-copy-id md5sum sha1sum sha256sum shasum cksum direnv pytest venv virtualenv
"""
_READERS = """
    cat tac nl head tail less more most bat batcat view strings xxd od hexdump base64 base32 cut paste sort uniq rev
    fold fmt column pr diff cmp comm sdiff colordiff join iconv expand zcat zless pbcopy xclip open xdg-open code
"""
_EDITORS = "tee sponge truncate shred ed ex vi vim nvim nano emacs dos2unix unix2dos patch"
_REMOVERS = "rm unlink rimraf trash"
_COPIERS = "cp mv install ln rsync scp"
_COPY_VALUED = {"scp": "-i -o -P -F -J", "rsync": "-e --exclude --include --filter", "install": "-m -o -g -t"}
_ARCHIVERS = "tar zip 7z 7za gzip bzip2 xz zstd"
_SEARCHERS = "grep egrep fgrep zgrep rg ag ack"
_FILTERS = "sed gsed awk gawk mawk jq yq perl ruby"
_SEARCH_VALUED = (
    "-e --regexp -f --file -m -A -B -C -g --glob --iglob -t --type -T --include --exclude --exclude-dir --max-count "
    "--context --after-context --before-context --max-depth"
)
# The value of one of these goes to the program that needs it, and not to the screen.
_USING_FLAGS = {
    *("--env-file", "--envfile", "--env", "-e", "--dotenv", "--kubeconfig", "--config", "--netrc-file", "--secret"),
    *("--key", "--cert", "--cacert", "--key-file", "--keyfile", "--private-key", "-i", "--identity", "--tlskey"),
    *("--ssl-keyfile", "--ssl-certfile", "--ssl-key", "-key", "-inkey", "-signkey", "-CAkey", "-keystore"),
    *("-var-file", "--var-file", "-state", "--exclude", "--ignore", "--ignore-pattern", "-x"),
    *("--title", "--body", "--message", "-m", "-H"),
}
_PACKAGE_MANAGERS = "npm yarn pnpm bun deno uv poetry pipenv pdm pixi cargo go bundle composer mix pod flutter nix"
_SHOWING_GIT = {"show", "diff", "log", "blame", "cat-file", "grep", "annotate"}


class Commands:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._seen: set[tuple[object, ...]] = set()
        self._tested: set[str] = set()
        self._lock_files_removed: list[str] = []  # and not yet followed by a package manager
        kinds = {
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
        self._checks = {program: check for programs, check in kinds.items() for program in programs.split()}

    def visit(self, run: Run) -> None:
        for name in run.reads:
            self._files.read(run.path(name))
        for name in run.writes + run.appends:
            self._files.change(run.path(name))
        if check := self._checks.get(run.program, self._other):
            facts = (run.program, run.cwd, bool(run.stdin), *run.args)
            if facts not in self._seen or self._lock_files_removed or check == self._remove:
                self._seen.add(facts)
                check(run)

    def finish(self) -> None:
        for path in self._lock_files_removed:
            self._files.change(path, ASK)

    def _install(self, run: Run) -> None:
        self._lock_files_removed = []
        self._other(run)

    def _test(self, run: Run) -> None:
        self._tested.update(map(run.path, run.args))

    def _read(self, run: Run) -> None:
        options = Options(run.args, "-o --output" if run.program in ("sort", "iconv") else "")
        for name in options.operands:
            self._files.read(run.path(name))
        for name in filter(None, options.values("-o --output")):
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
            if arg.startswith(("if=", "of=")):
                (self._files.read if arg[0] == "i" else self._files.change)(run.path(arg[3:]))

    def _make_key(self, run: Run) -> None:
        options = Options(run.args, "-f -t -N -C -b")
        if options.has("-t -N") and options.has("-f") and os.path.lexists(path := run.path(options.value("-f"))):
            self._files.change(path, ASK)

    def _copy(self, run: Run) -> None:
        options = Options(run.args, _COPY_VALUED.get(run.program, "-t --target-directory"))
        folders = options.values("--target-directory" + " -t" * (run.program != "rsync")) if options.flags else []
        *sources, target = options.operands + folders or [""]
        destination = run.path(target)
        is_folder = target.endswith("/") or (exists(destination) and os.path.isdir(destination))
        for source in sources:
            (self._files.change if run.program == "mv" else self._files.read)(run.path(source))
            name = source.rstrip("/").rpartition("/")[2]
            path = f"{destination}/{name}" if is_folder else destination
            if self._files.is_protected(path) and not self._is_set_up(name, path, options):
                self._files.change(path)

    def _is_set_up(self, name: str, path: str, options: Options) -> bool:
        """Making a missing .env from its sample is how most projects start. A spare lock file is as harmless."""
        if os.path.lexists(path) and path not in self._tested and not options.has("-n --no-clobber"):
            return False
        is_sample = any(word in name for word in ("example", "sample", "template", "dist")) and "/.git/" not in path
        return is_sample or is_lock_file(name)

    def _archive(self, run: Run) -> None:
        args = run.args[: run.args.index("-x")] if run.program == "zip" and "-x" in run.args else run.args
        options = Options(args, "--exclude -C --directory")
        for name in options.operands:
            self._files.read(run.path(os.path.join(options.value("-C --directory"), name)))

    def _search(self, run: Run) -> None:
        options = Options(run.args, _SEARCH_VALUED)
        if options.has("-l -L -q -c --quiet --count --files --files-with-matches --files-without-match"):
            return
        count = 0 if options.has("-e --regexp -f --file") else 1
        patterns, names = options.values("-e --regexp") + options.operands[:count], options.operands[count:]
        for name in names + options.values("-f --file"):
            self._files.read(run.path(name))
        if not run.stdin or names:
            from protect_files.searches import check_grep

            check_grep(self._files, run, options, patterns, [name.removesuffix("/**/*") for name in names])

    def _filter(self, run: Run) -> None:
        """The first operand of these is their script, unless a flag gives it."""
        is_query = run.program in ("jq", "yq")
        script_flags = "-f --from-file" if is_query else "-e -f --expression --file"
        options = Options(run.args, script_flags + (" -F -v" if "awk" in run.program else ""))
        operands = [name for name in options.operands if name and name not in ("inplace", "eval", "e")]
        names = operands if options.has(script_flags) else operands[1:]
        is_in_place = options.has("-i --in-place --inplace") or any(arg.startswith(("-pi", "-i")) for arg in run.args)
        for name in names:
            (self._files.change if is_in_place else self._files.read)(run.path(name))

    def _git(self, run: Run) -> None:
        git = git_command(run)
        options = Options(git.args, "-S -G -e -m -n --grep --format")
        if git.name == "add":
            if options.has("-f --force"):
                self._other(git)
            return
        if git.name in ("mv", "rm") and not options.has("--cached"):
            for path in filter(self._files.is_secret, map(git.path, options.operands)):
                self._files.change(path, ASK)
        is_summary = options.has("--stat --name-only --name-status --numstat --quiet -l")
        if git.name not in _SHOWING_GIT or is_summary or (git.name == "log" and not options.has("-p -u --patch")):
            return
        for name in options.operands[git.name == "grep" and not options.has("-e") :]:
            if not name.startswith((":!", ":^", ":(")):
                self._files.read(git.path(name.rpartition(":")[2]))

    def _other(self, run: Run) -> None:
        """Nothing says what this program does with a secret that it is given, so the user decides."""
        previous = ""
        for arg in run.args:
            flag, name = (arg.partition("=")[0], arg.partition("=")[2]) if arg[:1] == "-" else (previous, arg)
            previous = arg
            if not name or flag in _USING_FLAGS:
                continue
            is_upload = "@" in name and run.program in ("curl", "http", "xh", "gh")
            path = run.path(name.rpartition("@" if is_upload else "=")[2].removeprefix("file://").partition(";")[0])
            if flag in ("-o", "-O", "-out", "--output", "-keyout", "--write"):
                if os.path.lexists(path):
                    self._files.change(path, ASK)
            elif is_upload or flag in ("-in", "-T", "--upload-file") or _is_there(path):
                self._files.read(path, ASK)


def _is_there(path: str) -> bool:
    return os.access(path, os.F_OK) or ("*" in path and bool(globs.expand(path)))
