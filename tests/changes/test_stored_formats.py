"""What a release has stored opens in every later one. These texts are never changed; a new format adds its own."""

import hashlib
import json

from support.world import SETTINGS, hooks

SCRIPT = "#!/usr/bin/env python3\n# claude-hooks template: lint\n"
COMMAND = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/claude-hooks/lint.py --command=mine'
RECORD_1 = f"""# What claude-hooks has installed here. Your own comments and tables are kept.
format = 1

[templates.lint]
script = "lint.py"
files = ["lint.py"]

[templates.lint.events.PostToolUse]
runs = '{COMMAND}'
options = {{ command = "mine", fix = false }}

[files]
"lint.py" = "{hashlib.sha256(SCRIPT.encode()).hexdigest()[:16]}"

[disabled.abc1234]
event = "Stop"
group = '{{}}'
handler = '{{"type": "command", "command": "echo off"}}'
place = [0, 1, 0, 1]

[was-empty]
file = "missing"
"""


def test_a_record_of_format_1(world):
    world.write(".claude/claude-hooks.toml", RECORD_1)
    world.write(".claude/hooks/claude-hooks/lint.py", SCRIPT, executable=True)
    world.write(SETTINGS, hooks("PostToolUse", COMMAND))
    world.ok("update")
    world.ok("enable", "abc1234")
    lint, own = world.json("list")["handlers"]
    assert (lint["template"], lint["options"], own["handler"]["command"]) == ("lint", ["command=mine"], "echo off")
    assert not world.path(".claude/hooks/claude-hooks/lint.py").exists()
    world.ok("remove", "lint", own["id"])
    assert world.snapshot() == {}


def test_a_history_of_format_1(world):
    path = world.write(SETTINGS, "{}")
    path.chmod(0o644)
    change = {
        "before": {"mode": 0o600, "data": "eJyrVqgFAAIxARk="},
        "after": {"mode": 0o644, "data": "eJyrrgUAAXUA+Q=="},
    }
    entry = {
        "format": 1,
        "title": "a step",
        "files": [{"path": str(path), "target": str(path), **change}],
        "new_folders": [],
    }
    key = hashlib.sha256(bytes(world.project)).hexdigest()[:16]
    world.write(f"~/.local/state/claude-hooks/history/{1:020}-{key}.json", json.dumps(entry))
    world.ok("undo")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("{ }", 0o600)
