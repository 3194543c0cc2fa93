"""A bug in claude-hooks gets its own exit code and a short message, and hides nothing else."""

import json
import sys

import pytest

from support.world import SETTINGS, hooks

BREAK_A_RULE = """
from claude_hooks.doctor.engine import all_rules
from claude_hooks.doctor.registry import CHECKS
rule = all_rules()["former-tool"]
CHECKS.insert(0, (rule, rule.checks[0]._replace(find=lambda snapshot: {}["oops"])))
"""
BREAK_THE_SETTINGS_OF_ONE_PROJECT = """
from claude_hooks.doctor.targets import Target
look = Target.look
Target.look = lambda self, *args, **options: 1 / 0 if self.root.name == "one" else look(self, *args, **options)
"""
BREAK_A_COMMAND = """
from claude_hooks.settings.setup import Setup
Setup.__init__ = lambda *args, **options: 1 / 0
"""


def run_with(world, bug, *arguments, **env):
    return world.call(sys.executable, "-c", f"{bug}\nfrom claude_hooks.__main__ import main\nmain()", *arguments, **env)


@pytest.mark.parametrize("command", ["doctor", "lint"])
def test_the_other_rules_finish(world, command):
    world.write(SETTINGS, hooks("Stop", "true", timeout=5000))
    done = run_with(world, BREAK_A_RULE, command, "--format", "json")
    report = json.loads(done.stdout)
    assert [finding["rule"] for finding in report["findings"]] == ["timeout-in-milliseconds"]
    assert "the rule former-tool did not finish: KeyError" in report["internal_errors"][0]
    assert (done.returncode, "internal error" in done.stderr, "Traceback" in done.stderr) == (3, True, False)


def test_an_incomplete_check_is_not_called_clean(world):
    assert "No problems" not in run_with(world, BREAK_A_RULE, "doctor").stdout


def test_the_other_projects_are_checked(world):
    for name in ("one", "two"):
        world.write(f"{name}/{SETTINGS}", hooks("Stop", "true", timeout=5000))
    done = run_with(world, BREAK_THE_SETTINGS_OF_ONE_PROJECT, "lint", ".")
    assert (done.returncode, f"two/{SETTINGS}" in done.stdout, "one: ZeroDivisionError" in done.stderr) == (
        3,
        True,
        True,
    )


def test_any_command_and_the_traceback_on_request(world):
    done = run_with(world, BREAK_A_COMMAND, "list")
    assert (done.returncode, len(done.stderr.splitlines())) == (3, 2)
    assert "Traceback" in run_with(world, BREAK_A_COMMAND, "list", CLAUDE_HOOKS_DEBUG="1").stderr
