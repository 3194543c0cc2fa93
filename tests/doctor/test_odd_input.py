"""Whatever a file holds, the rules do not crash and the fixes settle."""

import copy
import json
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.fixes.planning import plan_fixes
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup
from claude_hooks.report.findings import report_of
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.setup import Setup

HANDLER = {"type": "command", "command": "cat", "timeout": 5}
WEB = {"type": "http", "url": "http://localhost:1/", "headers": {"A": "$A"}, "allowedEnvVars": ["A"]}
SOUND = {
    "hooks": {event: [{"matcher": "Bash", "hooks": [HANDLER, WEB]}] for event in ("PreToolUse", "SessionEnd")},
    "permissions": {"deny": ["Read(.env)"]},
    "env": {"A": "b"},
}
KEYS = [
    *("hooks", "Hooks", "PreToolUse", "Stop", "stop", "FileChanged", "WorktreeCreate", "matcher", "type", "command"),
    *("args", "if", "timeout", "timeout_ms", "async", "once", "onFailure", "url", "headers", "allowedEnvVars"),
    *("permissions", "deny", "env", "PATH", "enabled", "disableAllHooks"),
]
TEXTS = ["", " ", "bash", "Bash(a)|Bash(b)", "Edit(*.{a,b})", "(", "5", "true", "block", "a b", "$PATH", "\0", "\ud800"]
VALUES = st.recursive(
    st.sampled_from([None, True, False, 0, -1, 5000, 1e308, 10**40, HANDLER, {"hooks": [HANDLER]}, *TEXTS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
    max_leaves=4,
)


def containers(value, path=()):
    if isinstance(value, dict | list):
        yield path
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from containers(value[key], (*path, key))


@st.composite
def damaged(draw):
    value = json.loads(json.dumps(SOUND))
    for _ in range(draw(st.integers(1, 4))):
        parent, new = lookup(value, draw(st.sampled_from(list(containers(value))))), copy.deepcopy(draw(VALUES))
        if isinstance(parent, dict):
            parent[draw(st.sampled_from([*parent, *parent, *KEYS]))] = new
        else:
            parent.append(new)
    return json.dumps(value, indent=draw(st.sampled_from([None, 2])))


@settings(max_examples=150)
@given(damaged(), st.booleans())
def test_damaged_settings(text, unsafe):
    with tempfile.TemporaryDirectory() as folder:
        plan = Plan(Places.at(Machine(), Path(folder).resolve()))
        plan.write(plan.places.settings_file("project"), text.encode())
        snapshot = Snapshot(Setup(plan.places, plan))
        report_of(snapshot, diagnose(snapshot))
        assert all(reason.startswith("it would ") for _, reason in plan_fixes(plan, unsafe).held)
        assert plan_fixes(plan, unsafe).applied == []
