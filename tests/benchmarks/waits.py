"""How long Claude waits for the checks in a project of yours, after each edit and at each stop.

    python -m benchmarks.waits PROJECT FILE -- init --yes

PROJECT is a clean scratch clone with its dependencies installed, and FILE is a source file in it. The real client has
three turns: one that only reads, and two that each add three comments to the file. The times are from its transcript.
The clone is restored afterwards.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from support.world import REPOSITORY

CLIENT = REPOSITORY / "tests/support/real_client.py"


def run_turn(project, home, calls, is_first):
    command = [sys.executable, CLIENT, "--project", project, "--home", home, "--path", os.environ["PATH"]]
    command += ["--timeout", "900"] + ([] if is_first else ["--client-arg=--continue"])
    for tool, tool_input in calls:
        command += ["--call", tool, json.dumps(tool_input)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def waits(records):
    """Seconds from each Edit to Claude's next message, and from its last message to the end of the Stop hooks."""
    edits, stops, last = [], [], None
    for record in records:
        is_stop = record.get("subtype") == "stop_hook_summary"
        if record["type"] != "assistant" and not is_stop:
            continue
        if last and (is_stop or last["message"]["content"][0].get("name") == "Edit"):
            took = datetime.fromisoformat(record["timestamp"]) - datetime.fromisoformat(last["timestamp"])
            (stops if is_stop else edits).append(f"{took.total_seconds():.1f}")
        last = None if is_stop else record
    return edits, stops


def measure(project, path, home):
    first_line = path.read_text().partition("\n")[0]
    mark = "#" if path.suffix == ".py" else "//"
    read = ("Read", {"file_path": str(path), "limit": 20})
    seen = 0
    for turn in range(3):
        calls = [read]
        for edit in range(3 if turn else 0):
            new = f"{mark} Note {turn}.{edit}\n{first_line}"
            calls.append(("Edit", {"file_path": str(path), "old_string": first_line, "new_string": new}))
        run = run_turn(project, home, calls, is_first=not turn)
        (transcript,) = home.glob(".claude/projects/*/*.jsonl")
        records = [json.loads(line) for line in transcript.read_text().splitlines()]
        edits, stops = waits(records[seen:])
        seen = len(records)
        print(f"turn {turn + 1}: edits {', '.join(edits) or '-'}; stop {', '.join(stops) or '-'}")
        for hook in run["hooks"]:
            if hook["stdout"] or hook["stderr"]:
                print(f"  {hook['event']}: {(hook['stdout'] or hook['stderr'])[:300]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", default=str(Path(sys.executable).with_name("claude-hooks")))
    parser.add_argument("project", type=lambda name: Path(name).resolve())
    parser.add_argument("file")
    parser.add_argument("install", nargs="+", help="the arguments of claude-hooks")
    options = parser.parse_args()
    project, path = options.project, options.project / options.file
    if (project / ".claude").exists():
        parser.error("the project has a .claude folder of its own")
    original = path.read_bytes()
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.environ["PATH"]}
        try:
            subprocess.run([options.tool, *options.install], cwd=project, env=env, check=True, capture_output=True)
            measure(project, path, Path(home))
        finally:
            path.write_bytes(original)
            shutil.rmtree(project / ".claude", ignore_errors=True)


if __name__ == "__main__":
    main()
