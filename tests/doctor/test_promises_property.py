"""The two promises over generated faulty set-ups. For a long run, set FIX_SEEDS to a number of seeds.

The hooks are run for real before and after, so this does not rest on the comparison that it checks.
"""

import os
from collections import Counter

import pytest

from claude_hooks.changes.commit import commit
from claude_hooks.changes.plan import Plan
from claude_hooks.dispatch.answers.verdict import try_hooks
from claude_hooks.dispatch.matching.firing import Firing
from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.fixes.planning import plan_fixes
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.report.findings import report_of
from claude_hooks.report.fixes import describe_fixes
from claude_hooks.settings.setup import Setup
from claude_hooks.spec.events import EVENTS
from support import faulty
from support.diagnosis import findings, places

CALLS = [
    ("Bash", {"command": "git status"}),
    ("Bash", {"command": "git status; touch x"}),
    ("Bash", {"command": "echo forbidden"}),
    ("Write", {"file_path": "forbidden", "content": ""}),
]
GRANTING_KEYS = ["disableAllHooks", "enableAllProjectMcpServers", "enabledMcpjsonServers", "sandbox", "env"]


class Observed:
    """What a set-up does."""

    def __init__(self, world):
        setup = Setup(places(world))
        self.errors = Counter(
            (each.rule.name, each.problem.where.file) for each in findings(world) if each.severity == "error"
        )
        self.loaded = {source.path for source in setup.sources if not source.dropped_by}
        self.written = {source.path: source.value for source in setup.sources}
        self.grants = {(source.path, *grant) for source in setup.sources for grant in grants(source.settings)}
        self.denied = {rule.lower() for rule in setup.merged.get("permissions", {}).get("deny", [])}
        self.ran, self.refused, self.approved = set(), set(), set()
        for number, (tool, tool_input) in enumerate(CALLS):
            self._call(setup, number, {"tool_name": tool, "tool_input": tool_input, "cwd": str(world.project)})
        tool, tool_input = CALLS[0]
        self._call(setup, "after cd", {"tool_name": tool, "tool_input": tool_input, "cwd": str(world.path("hooks"))})

    def _call(self, setup, call, payload):
        matches = Firing(setup).for_call(EVENTS["PreToolUse"], payload)
        for run in try_hooks(setup, [(match.hook, payload) for match in matches if match.fires]):
            lines = run.result.stderr.splitlines()
            for name in (line.removeprefix("ran ") for line in lines if line.startswith("ran ")):
                if call != "after cd":
                    self.ran.add((call, name))
                if run.answer.decision == "allow":
                    self.approved.add((call, name))
                if run.answer.decision == "block" and "No" in lines:
                    self.refused.add((call, name))


def grants(settings):
    permissions = settings.get("permissions", {})
    for key in ("allow", "additionalDirectories"):
        if isinstance(permissions.get(key), list):
            yield from ((key, item) for item in permissions[key])
    if isinstance(permissions.get("deny"), list):
        yield from (("deny", rule) for rule in permissions["deny"] if "(!" in rule)
    if "defaultMode" in permissions:
        yield "defaultMode", permissions["defaultMode"]
    yield from ((key, repr(settings[key])) for key in GRANTING_KEYS if settings.get(key))


def fix(world, unsafe):
    """Fix, and check that the report said beforehand what would be fixed. Returns what the user is told."""
    snapshot = Snapshot(Setup(places(world)))
    found = diagnose(snapshot)
    rows = report_of(snapshot, found).rows
    plan = Plan(places(world))
    result = plan_fixes(plan, unsafe)
    commit(plan)
    grades = ("safe", "unsafe") if unsafe else ("safe",)
    before = Counter((row.rule, row.file) for row in rows)
    offered = Counter((row.rule, row.file) for row in rows if row.fixable in grades)
    applied = Counter((rule.name, str(problem.where.file)) for rule, problem in result.applied)
    left = Counter((rule.name, str(problem.where.file)) for rule, problem in findings(world))
    assert bool(offered) == bool(applied)
    for key in before:
        if applied[key] <= before[key] and left[key] <= before[key] - applied[key]:
            assert before[key] - left[key] >= offered[key] >= applied[key], key
    assert plan_fixes(Plan(places(world)), unsafe).applied == []
    return "\n".join(describe_fixes(result, places(world)))


def lay_out(world, seed):
    if seed % 2:
        # Some problems show only where the project's path has a space, and others only where it has none.
        world.project = world.project.rename(world.project.with_name("plain"))
    world.env["PATH"] = f"{world.home}/bin:{world.env['PATH']}"
    made = faulty.generate(seed)
    for name, text in made.files.items():
        world.write(name, text, executable=name in made.executable)
    return made


def assert_no_new_error(before, after):
    assert not after.errors - before.errors
    assert after.loaded >= before.loaded


@pytest.mark.parametrize("seed", range(int(os.environ.get("FIX_SEEDS", "60"))))
def test_fixes_keep_both_promises(world, seed):
    made = lay_out(world, seed)
    before = Observed(world)
    told = fix(world, unsafe=False)
    after = Observed(world)

    assert_no_new_error(before, after)
    assert after.denied >= before.denied
    assert after.refused >= before.refused
    assert after.ran >= before.ran
    assert not any(os.access(world.path(name), os.X_OK) for name in made.switched_off)
    for path, key, value in after.grants - before.grants:
        assert path not in before.loaded
        assert (key, value) in set(grants(before.written[path]))
        assert value in told or key in told
    for _, name in after.approved - before.approved:
        assert after.loaded > before.loaded
        assert any("may answer allow again" in line and name in line for line in told.splitlines())

    fix(world, unsafe=True)
    assert_no_new_error(after, Observed(world))
