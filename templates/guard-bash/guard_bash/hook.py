"""Hands each program that a command starts to the rules that concern it."""

from __future__ import annotations

from claude_hooks_runtime.guard import each_run, judged
from claude_hooks_runtime.shell.run import git_command
from claude_hooks_runtime.shell.syntax import FETCHED
from claude_hooks_runtime.shell.walk import FORK_BOMB
from guard_bash.judge import Judge, is_test_database
from guard_bash.patterns import by_program, fits, is_dry_run
from guard_bash.rules import PATTERNS, SUBJECTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from claude_hooks_runtime.hook import Answer, Call
    from claude_hooks_runtime.shell.run import Run

_PACKAGE_RUNNERS = {"yarn", "pnpm"}  # these start a package's program with no verb in between
_MKFS_PREFIXES = ("mkfs.", "newfs")  # there is one such program for each file system
_MAX_QUOTED_ARGUMENTS = 20


def respond(call: Call) -> Answer | None:
    judge = Judge(call)
    router = Router(call, judge)
    return judged(call, judge.findings, lambda: each_run(call, router.visit))


class Router:
    def __init__(self, call: Call, judge: Judge) -> None:
        self._judge = judge
        user_patterns = {"own-deny": call.values("deny"), "own-ask": call.values("ask")}
        self._patterns = by_program(user_patterns | PATTERNS)
        self._subjects: dict[str, str] = {}  # by program
        for subject, programs in SUBJECTS.items():
            self._subjects.update(dict.fromkeys(programs.split(), subject))
        self._watched = {*self._patterns, *self._subjects, FORK_BOMB}
        self._checks: dict[str, Callable[[Judge, Run], None]] = {}  # by subject, once loaded
        self._seen: set[tuple[object, ...]] = set()

    def visit(self, run: Run) -> None:
        if run.writes or run.appends:
            self._check_redirects(run)
        if run.name[:1] == FETCHED or (run.code and run.code.lstrip()[:1] == FETCHED):
            self._judge.flag("download-and-run", run)
        program = run.program
        if program.startswith(_MKFS_PREFIXES):
            program = "mkfs"
        if program in self._watched:
            self._check_program(program, run)

    def _check_redirects(self, run: Run) -> None:
        if self._is_new(run.cwd, run.is_remote, run.writes, run.appends):
            from guard_bash.machine import check_redirects

            check_redirects(self._judge, run)

    def _check_program(self, program: str, run: Run) -> None:
        place = (run.cwd, run.cwd_if_cd_fails, run.is_remote, self._judge.branch)
        if not self._is_new(program, place, run.stdin, run.assignments, *run.args):
            return
        if is_dry_run(run.args):
            return
        if program == FORK_BOMB:
            self._judge.flag("fork-bomb", run)
        if program in _PACKAGE_RUNNERS and run.args:
            self.visit(run.starting(run.args))
        if program in self._patterns:
            self._match_patterns(run)
        if subject := self._subjects.get(program):
            if subject not in self._checks:
                self._checks[subject] = _load_check(subject)
            self._checks[subject](self._judge, run)

    def _is_new(self, *facts: object) -> bool:
        """Whether no run so far had the same facts. One that repeats them needs no check."""
        count = len(self._seen)
        self._seen.add(facts)
        return len(self._seen) > count

    def _match_patterns(self, run: Run) -> None:
        args = run.args
        git_verb = ""
        if run.program == "git":  # most runs are of git, whose verb rules most patterns out
            git = git_command(run)
            git_verb = git.name
            args = [git_verb, *git.args]
        for rule, pattern in self._patterns[run.program]:
            if git_verb and rule in PATTERNS and git_verb not in pattern[0]:
                continue
            if not fits(pattern, args):
                continue
            if rule != "database" or not is_test_database(run):
                self._judge.flag(rule, run, _quotable_arguments(pattern, args))


def _quotable_arguments(pattern: list[str], args: list[str]) -> str:
    """The arguments that the pattern itself spells out. Any other might be a password."""
    spelled_out = "|".join(pattern).split("|") if pattern else []
    return " ".join(arg for arg in args[:_MAX_QUOTED_ARGUMENTS] if arg in spelled_out)


def _load_check(subject: str) -> Callable[[Judge, Run], None]:
    """Each subject is loaded only when a command needs it."""
    if subject == "deletes":
        from guard_bash.deletes import check
    elif subject == "git":
        from guard_bash.git import check
    elif subject == "machine":
        from guard_bash.machine import check
    else:
        from guard_bash.services import check
    return check
