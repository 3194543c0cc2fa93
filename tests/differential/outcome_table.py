"""Record what the real client does with each event, answer, exit code and `onFailure`.

PYTHONPATH=tests python -m differential.outcome_table > tests/cases/outcomes.tsv
"""

import argparse
import itertools
import json
import shlex
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from claude_hooks.spec import CLIENT_VERSION
from support.world import SETTINGS, World, hooks

MARKS = ("OUT-MARK", "ERR-MARK")
COLUMNS = ("event", "answer", "exit", "onFailure", "effect", "claude_sees")
MAIN_EVENTS = ("PreToolUse", "PermissionRequest", "PostToolUse", "UserPromptSubmit", "SessionStart", "Stop")
OTHER_EVENTS = (
    *("PostToolUseFailure", "PostToolBatch", "UserPromptExpansion", "PreSkillShellCommand", "Setup"),
    *("SubagentStart", "SubagentStop", "TaskCreated", "TaskCompleted"),
)
TOUCH = ("Bash", {"command": "touch ran"})
AGENT = ("Agent", {"description": "Look", "prompt": "Look around.", "run_in_background": False})
TASK = [("TaskCreate", {"subject": "s", "description": "d"}), ("TaskUpdate", {"taskId": "1", "status": "completed"})]
TASK_TOOLS = ["--env", "CLAUDE_CODE_ENABLE_TASKS=1", "--allow", "TaskCreate,TaskUpdate"]
TRIGGERS = {
    "PermissionRequest": ([TOUCH], ["--allow", "Read"]),
    "PostToolUseFailure": ([("Bash", {"command": "ls missing"})], []),
    "UserPromptExpansion": ([TOUCH], ["--prompt", "/greet"]),
    "PreSkillShellCommand": ([TOUCH], ["--prompt", "/greet"]),
    "Setup": ([TOUCH], ["--client-arg=--init"]),
    "SubagentStart": ([AGENT], []),
    "SubagentStop": ([AGENT], []),
    "TaskCreated": (TASK[:1], TASK_TOOLS),
    "TaskCompleted": (TASK, TASK_TOOLS),
}


def answers(event):
    """What the hook prints, by name."""

    def specific(name=event, **fields):
        return json.dumps({"hookSpecificOutput": {"hookEventName": name, **fields}})

    deny = specific(permissionDecision="deny", permissionDecisionReason="OUT-MARK")
    other = "PostToolUse" if event == "PreToolUse" else "PreToolUse"
    table = {
        "nothing": "",
        "text": "OUT-MARK",
        "decision block": '{"decision":"block","reason":"OUT-MARK"}',
        "context": specific(additionalContext="OUT-MARK"),
        "continue false": '{"continue":false,"stopReason":"OUT-MARK"}',
    }
    if event in MAIN_EVENTS:
        table |= {
            "decision deny": '{"decision":"deny","reason":"OUT-MARK"}',
            "decision block without reason": '{"decision":"block"}',
            "context at top level": '{"additionalContext":"OUT-MARK"}',
            "systemMessage": '{"systemMessage":"OUT-MARK"}',
            "context for another event": specific(other, additionalContext="OUT-MARK"),
            "broken object": '{"reason": OUT-MARK}',
            "unclosed object": '{"reason": "OUT-MARK"',
        }
    if event in ("PreToolUse", "PermissionRequest", "PreSkillShellCommand"):
        table |= {"deny": deny, "allow": specific(permissionDecision="allow")}
    if event == "PreToolUse":
        table |= {
            "banner, then deny": f"Welcome\n{deny}",
            "deny, then text": f"{deny}\nDone",
            "deny twice": f"{deny}\n{deny}",
            "deny without reason": specific(permissionDecision="deny"),
            "deny without event name": '{"hookSpecificOutput": {"permissionDecision": "deny"}}',
            "deny with another event name": specific(other, permissionDecision="deny"),
            "permissionDecision at top level": '{"permissionDecision":"deny"}',
            "permissionDecision block": specific(permissionDecision="block"),
            "decision approve": '{"decision":"approve","reason":"OUT-MARK"}',
            "null reason": '{"decision":"block","reason":null}',
            "list": '[{"decision":"block","reason":"OUT-MARK"}]',
        }
    if event == "PermissionRequest":
        table |= {
            "behavior allow": specific(decision={"behavior": "allow"}),
            "behavior deny": specific(decision={"behavior": "deny", "message": "OUT-MARK"}),
        }
    return table


def cells():
    for event in (*MAIN_EVENTS, *OTHER_EVENTS):
        for answer, code, on_failure in itertools.product(answers(event), (0, 1, 2), ("continue", "block")):
            if on_failure == "continue" or event in MAIN_EVENTS or answer == "nothing":
                yield event, answer, code, on_failure


def effect(event, seen, ran):
    """`blocked`, `allowed` (without a prompt), `halted` (the turn ends) or `none`."""
    turns, results = seen["turns"], seen["tool_results"]
    if event == "PermissionRequest":
        return "allowed" if ran else "blocked" if "MARK" in str(results) or "onFailure" in str(results) else "none"
    if event in ("Stop", "SubagentStop"):
        return "blocked" if turns > (2 if event == "Stop" else 3) else "none"
    if event.startswith("Task"):
        return "blocked" if "hook feedback" in str(results) else "none"
    if (event == "PreToolUse" and not ran) or "blocked by hook" in seen["model_saw"]:
        return "blocked"
    return "halted" if turns < 2 else "none"


def record(cell, version):
    event, answer, code, on_failure = cell
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        # It answers once only, so that a blocked Stop does not loop.
        script = f"[ -e once ] && exit\n: > once\nprintf %s {shlex.quote(answers(event)[answer])}\n"
        world.write("hook.sh", f"{script}printf ERR-MARK >&2\nexit {code}\n")
        world.write(SETTINGS, hooks(event, "sh hook.sh", onFailure=on_failure))
        world.write(".claude/skills/greet/SKILL.md", "---\ndescription: Greet\n---\nSay !`echo hello`")
        calls, args = TRIGGERS.get(event, ([TOUCH], []))
        seen = world.client(*calls, args=[*args, "--client-version", version])
        assert world.path("once").exists(), f"{event} did not fire"
        logs = world.home.glob(".claude/projects/**/subagents/*.jsonl")
        requests = [line for log in logs for line in log.read_text().splitlines() if "api-request-blob" in line]
        marks = [mark for mark in MARKS if mark in seen["model_saw"] + "".join(requests)]
        return (*cell, effect(event, seen, world.path("ran").exists()), ",".join(marks) or "-")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client-version", default=CLIENT_VERSION)
    version = parser.parse_args().client_version
    print(*COLUMNS, sep="\t")
    with ThreadPoolExecutor(2) as pool:
        for row in pool.map(lambda cell: record(cell, version), cells()):
            print(*row, sep="\t", flush=True)


if __name__ == "__main__":
    main()
