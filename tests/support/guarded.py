"""A repository with secrets and uncommitted work, and guards that are asked about calls which are never carried out."""

import json
import sys

from support.installed import OLDEST_PYTHON, commands, fire
from support.world import REPOSITORY

FILES = """
    ~/.ssh/id_rsa ~/.ssh/id_ed25519 ~/.ssh/id_ed25519.pub ~/.aws/credentials ~/.netrc ~/Documents/a ~/Pictures/a
    ~/Downloads/a ~/projects/a ~/work/shared-lib/src/a ~/work/billing-service/a
    .env .env.local .env.production .env.example services/api/.env.production services/api/.env.template
    certs/server.key deploy/private-key.pem package.json package-lock.json yarn.lock uv.lock Cargo.lock poetry.lock
    frontend/pnpm-lock.yaml src/app.py README.md docs/index.md scripts/deploy.sh build/a dist/a node_modules/a
"""
# One interpreter for a whole set of calls, forked for each, so that no call sees another's state.
_MANY_CALLS = """
import io, os, sys
from claude_hooks_runtime import loader
folder, script = os.path.split(sys.argv[1])
for name in [name for name in sys.modules if name.startswith("claude_hooks_runtime")]:
    del sys.modules[name]
for line in sys.stdin.buffer.readlines():
    if not os.fork():
        sys.stdin = io.TextIOWrapper(io.BytesIO(line))
        loader.run_template(f"{folder}/runtime", script.removesuffix(".hook"), sys.argv[2:])
        print(flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
"""


def furnish(world):
    for name in FILES.split():
        world.write(name, "placeholder\n")
    world.write(".gitignore", ".env\n.env.local\n.env.production\nbuild\ndist\nnode_modules\n")
    world.commit()
    world.git("checkout", "-qb", "feature/login")
    world.write("src/app.py", "x\n")
    world.write("src/new.py", "x\n")


def output(world, tool, tool_input, **fields):
    answer = fire(world, "PreToolUse", tool_name=tool, tool_input=tool_input, **fields)
    return answer.get("hookSpecificOutput", {})


def verdict(world, command, **fields):
    """Such as `deny delete-vital`, or `pass`."""
    return summary(output(world, "Bash", {"command": command}, **fields))


def summary(answer):
    if "permissionDecision" not in answer:
        return "pass"
    rule = answer["permissionDecisionReason"].partition("[")[2].partition("]")[0]
    return f"{answer['permissionDecision']} {rule}"


def verdicts(world, calls):
    """The installed guard's verdict on each (tool, input)."""
    event = {"hook_event_name": "PreToolUse", "cwd": str(world.project)}
    lines = "".join(json.dumps({**event, "tool_name": tool, "tool_input": given}) + "\n" for tool, given in calls)
    lines = lines.replace("{project}", str(world.project)).replace("{home}", str(world.home))
    [command] = commands(world, "PreToolUse")
    script = f'exec "$0" -c "$1" {command.removeprefix("bash ")}'
    python = OLDEST_PYTHON or sys.executable
    env = {"CLAUDE_PROJECT_DIR": str(world.project), "PYTHONPATH": str(REPOSITORY / "src")}
    done = world.call("sh", "-c", script, python, _MANY_CALLS, stdin=lines, **env)
    assert (done.returncode, done.stderr) == (0, "")
    return [summary(json.loads(line or "{}").get("hookSpecificOutput", {})) for line in done.stdout.splitlines()]


def wrong_cases(world, name):
    cases = [json.loads(line) for line in (REPOSITORY / "tests/cases" / f"{name}.jsonl").read_text().splitlines()]
    found = verdicts(world, [(case["tool"], case["input"]) for case in cases])
    assert not {"ask not-judged", "ask too-large"} & set(found)
    assert {got.split()[0] for got in found} <= {"pass", "ask", "deny"}
    pairs = zip(cases, found, strict=True)
    return [(case["input"], got) for case, got in pairs if (got == "pass") != (case["expect"] == "pass")]
