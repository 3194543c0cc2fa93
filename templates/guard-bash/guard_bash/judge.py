"""What the checks of one call share: options, findings, and what the command has done so far."""

from __future__ import annotations

from functools import cached_property

from claude_hooks_runtime.guard import Findings
from claude_hooks_runtime.shell.run import git_command
from claude_hooks_runtime.shell.syntax import shown
from guard_bash.places import Places
from guard_bash.rules import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.hook import Call
    from claude_hooks_runtime.shell.run import Run

_RULES_FOR_LOCAL_WORK = ("git-discard", "git-clean", "git-drop", "git-history")
_TEST_DATABASE_ENDINGS = ("_test", "=test", "=testing", ":memory:")


class Judge:
    def __init__(self, call: Call) -> None:
        self.findings = Findings("guard-bash")
        self.protected_branches = call.text("branches").replace(",", " ").split()
        self.branch = ""  # the one that the command itself has switched to
        self.new_repositories: set[str] = set()  # which it clones or starts, so they hold no work
        self._disabled_rules = call.values("off")
        self._call = call

    @cached_property
    def places(self) -> Places:
        """Most commands have no path to judge, and are spared the look at the disk."""
        return Places(self._call.project, self._call.cwd)

    def flag(self, rule_name: str, run: Run, detail: str = "") -> None:
        """Report that the run breaks a rule. The reason quotes the program and the detail."""
        if rule_name in self._disabled_rules:
            return
        if rule_name in _RULES_FOR_LOCAL_WORK and self._is_in_new_repository(run):
            return
        rule = RULES[rule_name]
        program = run.program or ">"  # a redirection alone
        quoted = shown(f"{program} {detail}".strip())
        self.findings.add(rule.decision, rule_name, f"`{quoted}` {rule.harm}. {rule.advice}")

    def _is_in_new_repository(self, run: Run) -> bool:
        return not run.cwd_if_cd_fails and git_command(run).cwd in self.new_repositories


def is_test_database(run: Run) -> bool:
    """Whether the run names a database that exists to be thrown away."""
    for word in (*run.assignments, *run.args):
        if " " not in word and (word.startswith("test_") or word.endswith(_TEST_DATABASE_ENDINGS)):
            return True
    return False
