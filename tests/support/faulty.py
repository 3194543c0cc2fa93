"""Set-ups with several faults at once, made from a seed. Their hooks are harmless, and say on stderr that they ran."""

import json
import random
from dataclasses import dataclass, field

from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS

HERE = '"$CLAUDE_PROJECT_DIR"'
ALLOW = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}})
BODIES = {
    "observer": "exit 0",
    "guard": "if grep -q forbidden; then echo No >&2; exit 2; fi",
    "approver": f"echo '{ALLOW}'",
    "approver through a file": f"cat {HERE}/answer.json",
    "approver through a program": f"sh {HERE}/answer.sh",
    "unparsable": "if true; then",
}
SOUND_COMMANDS = [f"{HERE}/@", f"sh {HERE}/@"]
ODD_COMMANDS = [
    "./@",
    "sh @",
    "$PWD/@",
    "$CLAUDE_PROJECT_DIR/@",
    "'$CLAUDE_PROJECT_DIR/@'",
    f"if [ -x {HERE}/@ ]; then {HERE}/@; fi",
    f"test ! -x {HERE}/@ || {HERE}/@",
    f"{HERE}/@ || sh {HERE}/fallback.sh",
    "uv run --directory sub @",
    "UV_WORKING_DIR=sub uv run @",
    f". {HERE}/enter.sh; sh @",
    f"python3 {HERE}/gone.py",
]
ODD_MATCHERS = ["bash", "Bash(git status)", "Bash(git *)", "Write|bash", "Bash|write", ["Bash"], None, "Bsah"]
ODD_EVENTS = ["preToolUse", "pre_tool_use", "PreToolUs", "postToolUse"]
ODD_FIELDS = [
    {"timeout": "30"},
    {"timeout": 5000},
    {"Timeout": "soon"},
    {"timeOut": 20},
    {"Async": True},
    {"async": "false"},
    {"async": True},
    {"IF": "Bash(git *)"},
    {"if": "bash(git *)"},
    {"if": "Bash(git *)|Bash(ls *)"},
    {"on_failure": "maybe"},
    {"Args": ["x"]},
]
ODD_SETTINGS = [
    {"agents": {"reviewer": {}}},
    {"Model": 3},
    {"Model": "opus"},
    {"verbose": "true"},
    {"cleanupPeriodDays": "0"},
    {"disable_all_hooks": True},
    {"disableAllHooks": "true"},
    {"disableAllHooks": True},
    {"DisableAllHooks": False},
    {"enable_all_project_mcp_servers": True},
    {"enabledMcpjsonServers": "notes"},
    {"Sandbox": {"enabled": True}},
    {"sandbox": {"enabled": "false"}},
    {"Env": {"PATH": "/nowhere"}},
    {"Permissions": {"allow": ["Write"]}},
    {"allow": ["Write"]},
    {"permissions": {"allow": ["bash", "Read"]}},
    {"permissions": {"allow": ["BASH(touch *)"], "deny": ["BASH(rm *)"]}},
    {"permissions": {"allow": "Bash"}},
    {"permissions": {"Allow": ["Bash"], "Deny": ["WebFetch"]}},
    {"permissions": {"allow": ["Bash(make *)"], "deny": "Bash(rm *)"}},
    {"permissions": {"deny": ["Read(.env*)", "read(!.env.local)"]}},
    {"permissions": {"defaultMode": "bypass-permissions"}},
    {"permissions": {"default_mode": "acceptEdits"}},
    {"permissions": {"defaultMode": "acceptEdits"}},
    {"permissions": {"additionalDirectories": "/srv"}},
]
# Stands in for uv, with its two ways to name the folder to run in.
UV = """#!/bin/sh
shift
if [ "$1" = --directory ]; then UV_WORKING_DIR=$2; shift 2; fi
cd "${UV_WORKING_DIR:-.}" && exec sh "$1"
"""


@dataclass
class FaultySetup:
    files: dict = field(default_factory=dict)
    executable: set = field(default_factory=set)
    switched_off: set = field(default_factory=set)
    """The scripts that a command runs only if they are executable, which they are not."""


def script(name, body):
    return f"#!/bin/sh\necho 'ran {name}' >&2\n{body}\n"


def generate(seed):
    chance = random.Random(seed)
    made = FaultySetup()
    made.files = {
        "answer.json": ALLOW,
        "answer.sh": BODIES["approver"],
        "enter.sh": "cd sub\n",
        "fallback.sh": script("fallback.sh", "exit 0"),
        "~/bin/uv": UV,
    }
    made.executable.add("~/bin/uv")
    for name in chance.sample([SETTINGS, LOCAL_SETTINGS, USER_SETTINGS], chance.choice([1, 1, 2])):
        value = {}
        for odd in chance.sample(ODD_SETTINGS, chance.choice([0, 1, 1, 2])):
            value |= odd
        for _ in range(chance.choice([1, 2, 3])):
            _add_hook(chance, made, value)
        text = json.dumps(value, indent=2)
        made.files[name] = chance.choices([text, text[:-2] + ",\n}", "// mine\n" + text], [8, 2, 1])[0]
    return made


def _add_hook(chance, made, settings):
    name = f"hooks/{len(made.files)}.sh"
    [body] = chance.choices(list(BODIES.values()), [3, 5, 3, 1, 1, 1])
    kinds = ["command", "command", "matcher", "event", "field", "mode", "crlf", "flat", "top"]
    faults = chance.sample(kinds, chance.choice([0, 1, 1, 1, 2, 3]))
    command = chance.choice(ODD_COMMANDS if "command" in faults else SOUND_COMMANDS)
    made.files[name] = script(name, body).replace("\n", "\r\n" if "crlf" in faults else "\n")
    made.files[f"sub/{name}"] = script(f"sub/{name}", "exit 0")
    if "-x" in command and chance.random() < 0.7:
        made.switched_off.add(name)
    elif "mode" not in faults:
        made.executable.add(name)
    handler = {"type": "command", "command": command.replace("@", name)}
    if "field" in faults:
        handler |= chance.choice(ODD_FIELDS)
    group = {"matcher": chance.choice(ODD_MATCHERS) if "matcher" in faults else "Bash"}
    group |= handler if "flat" in faults else {"hooks": [handler]}
    event = chance.choice(ODD_EVENTS) if "event" in faults else "PreToolUse"
    table = settings if "top" in faults else settings.setdefault("hooks", {})
    table.setdefault(event, []).append(group)
