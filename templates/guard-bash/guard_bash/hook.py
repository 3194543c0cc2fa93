"""Hands each program that a command starts to the rules that concern it."""

from __future__ import annotations

from claude_hooks_runtime.guard import Findings, each_run, judged
from claude_hooks_runtime.shell.run import git_command
from claude_hooks_runtime.shell.syntax import FETCHED, shown
from claude_hooks_runtime.shell.walk import FORK_BOMB
from guard_bash.patterns import fits, is_rehearsal
from guard_bash.places import Places
from guard_bash.rules import PATTERNS, RULES, SUBJECTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from claude_hooks_runtime.hook import Answer, Call
    from claude_hooks_runtime.shell.run import Run

_SUBJECT_OF = {program: subject for subject, programs in SUBJECTS.items() for program in programs.split()}
_LOCAL_WORK = ("git-discard", "git-clean", "git-drop", "git-history")
_PACKAGE_RUNNERS = {"yarn", "pnpm"}  # these start a package's program with no verb in between


def respond(call: Call) -> Answer | None:
    judge = Judge(call)
    return judged(call, judge.findings, lambda: each_run(call, judge.visit))


class Judge:
    def __init__(self, call: Call) -> None:
        self.findings = Findings("guard-bash")
        self.places = Places(call.project, call.cwd)
        self.protected_branches = call.text("branches").replace(",", " ").split()
        self.branch = ""  # the one that the command itself has switched to
        self.new_repositories: set[str] = set()  # which it clones or starts, so they hold no work
        self._off = call.values("off")
        self._patterns: dict[str, list[tuple[str, list[str]]]] = {}
        for rule, patterns in {"own-deny": call.values("deny"), "own-ask": call.values("ask"), **PATTERNS}.items():
            for programs, *pattern in filter(None, map(str.split, patterns)):
                for program in programs.split("|"):
                    self._patterns.setdefault(program.rpartition("/")[2], []).append((rule, pattern))
        self._seen: set[tuple[object, ...]] = set()
        self._watched = {*self._patterns, *_SUBJECT_OF, FORK_BOMB}

    def flag(self, rule: str, run: Run, detail: str = "") -> None:
        if rule in _LOCAL_WORK and not run.cwd_if_cd_fails and git_command(run).cwd in self.new_repositories:
            return
        if rule not in self._off:
            decision, harm, instead = RULES[rule]
            what = f"{run.program or '>'} {detail}".strip()
            self.findings.add(decision, rule, f"`{shown(what)}` {harm}. {instead}")

    def visit(self, run: Run) -> None:
        if (run.writes or run.appends) and self._is_new(run.cwd, run.is_remote, run.writes, run.appends):
            from guard_bash.machine import check_redirects

            check_redirects(self, run)
        if FETCHED in (run.code.lstrip()[:1], run.name[:1]):
            self.flag("download-and-run", run)
        program = run.program
        if program[:5] in ("mkfs.", "newfs"):
            program = "mkfs"
        if program not in self._watched:
            return
        place = (run.cwd, run.cwd_if_cd_fails, run.is_remote, self.branch)
        if not self._is_new(program, place, run.stdin, run.assignments, *run.args) or is_rehearsal(run.args):
            return
        if program == FORK_BOMB:
            self.flag("fork-bomb", run)
        if program in _PACKAGE_RUNNERS and run.args:
            self.visit(run.starting(run.args))
        if program in self._patterns:
            self._match(run)
        if program in _SUBJECT_OF:
            _check_for(_SUBJECT_OF[program])(self, run)

    def _is_new(self, *facts: object) -> bool:
        count = len(self._seen)
        self._seen.add(facts)
        return len(self._seen) > count

    def _match(self, run: Run) -> None:
        args, verb = run.args, ""
        if run.program == "git":  # most runs are of git, whose verb is known for sure
            git = git_command(run)
            args, verb = [git.name, *git.args], git.name
        for rule, pattern in self._patterns[run.program]:
            if verb and rule in PATTERNS and verb not in pattern[0]:
                continue
            if fits(pattern, args) and not (rule == "database" and is_test_database(run)):
                written = {choice for token in pattern for choice in token.split("|")}
                self.flag(rule, run, " ".join(arg for arg in args[:20] if arg in written))


def is_test_database(run: Run) -> bool:
    """Whether the run names a database that exists to be thrown away."""
    names = [word for word in (*run.assignments, *run.args) if " " not in word]
    return any(name.endswith(("_test", "=test", "=testing", ":memory:")) or name.startswith("test_") for name in names)


def _check_for(subject: str) -> Callable[[Judge, Run], None]:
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
