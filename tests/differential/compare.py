"""Compare the hooks that fire in the real client with our answer, on seeded random set-ups.

PYTHONPATH=tests python -m differential.compare --seeds 500 [--first 0] [--client-version 2.1.358] [--keep DIR]
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from claude_hooks.dispatch.matching.firing import Firing
from claude_hooks.dispatch.running import payloads
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.setup import Setup
from claude_hooks.spec.events import EVENTS
from differential.setups import RandomSetup
from support import real_client
from support.world import World


def run_client(world, setup, version):
    """What fired, by event and tool call; and the calls, each with its result if the main agent made it."""
    calls = [("Skill", {"skill": name}) for name in setup.skills] + setup.calls
    if setup.agent:
        # The subagent is scripted too, so it makes the calls that follow its start.
        task = {"description": "Help", "prompt": "Help.", "subagent_type": setup.agent, "run_in_background": False}
        calls.insert(-2, ("Agent", task))
    args = ["--cwd", setup.start, "--allow", "Bash,Write,Read,Skill", "--client-version", version]
    seen = world.client(*calls, args=[*args, *([f"--client-arg=--settings={setup.flag}"] if setup.flag else [])])
    fired, log = defaultdict(Counter), world.path("~/log")
    for line in log.read_text().splitlines() if log.exists() else ():
        name, _, text = line.partition(" ")
        payload = json.loads(text)
        fired[payload["hook_event_name"], payload.get("tool_use_id")][name] += 1
    return fired, calls, seen["tool_results"]


def occasions(setup, calls, results):
    """Each time that hooks get their chance: event, call id, subject, input, and the skills and agents in use."""
    yield "SessionStart", None, "startup", {}, []
    yield "UserPromptSubmit", None, None, {}, []
    active, in_agent = [], []
    for number, (tool, tool_input) in enumerate(calls):
        call_id = f"toolu_{number + 1:04}"
        result = {"is_error": True, "content": ""} if in_agent else results[number]
        text = str(result["content"])
        if "<tool_use_error>" not in text:  # A call that fails validation reaches no hook.
            yield "PreToolUse", call_id, tool, tool_input, in_agent or active
        if tool == "Skill":
            active = active + ([] if result["is_error"] else [tool_input["skill"]])
        elif tool == "Agent" and not result["is_error"]:
            in_agent = [setup.agent]
            yield "SubagentStart", None, setup.agent, {}, active + in_agent
            yield "SubagentStop", None, setup.agent, {}, in_agent
        elif not result["is_error"] or text.startswith("Exit code"):
            yield "PostToolUseFailure" if result["is_error"] else "PostToolUse", call_id, tool, tool_input, active
    yield "Stop", None, None, {}, active
    yield "SessionEnd", None, "other", {}, active


def compare(world, seed, version=real_client.VERSION):
    """The disagreements, and how many occasions and hook runs were compared."""
    setup = RandomSetup(world, seed)
    firing = Firing(Setup(Places.at(Machine.detect(world.env), setup.start), flag=setup.flag))
    assert firing.hooks is not None  # Read now, before the client changes anything.
    fired, calls, results = run_client(world, setup, version)
    disagreements, totals = [], Counter()
    for event, call_id, subject, given, active in occasions(setup, calls, results):
        matches = firing.for_call(EVENTS[event], payloads.build(EVENTS[event], setup.start, subject, given), active)
        ours, theirs = Counter(_name(match.hook) for match in matches if match.fires), fired[event, call_id]
        totals.update(occasions=1, runs=theirs.total())
        for name in (ours - theirs) + (theirs - ours):
            why = [
                f"{m.hook.source.layer} {m.hook.handler.get('if')}: {m.reason}"
                for m in matches
                if _name(m.hook) == name
            ]
            counts = f"{name} ran {theirs[name]} times, we say {ours[name]}"
            disagreements.append(f"seed {seed}: {event} {subject} {given}: {counts}: {why}")
    return disagreements, totals


def _name(hook):
    return "".join(re.findall(r'printf "(\w+)', hook.action))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=500, help="how many set-ups")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--client-version", default=real_client.VERSION)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="copy the set-ups that disagree here")
    args = parser.parse_args()
    real_client.client_binary(args.client_version)

    def attempt(seed):
        with tempfile.TemporaryDirectory() as folder:
            disagreements, totals = compare(World(Path(folder)), seed, args.client_version)
            if disagreements and args.keep:
                shutil.copytree(folder, args.keep / str(seed), symlinks=True, dirs_exist_ok=True)
            return disagreements, totals

    total = Counter()
    with ThreadPoolExecutor(args.jobs) as pool:
        for disagreements, totals in pool.map(attempt, range(args.first, args.first + args.seeds)):
            print(*disagreements, sep="\n", end="\n" * bool(disagreements), flush=True)
            total.update(totals, disagreeing=bool(disagreements))
    print(
        f"{args.seeds} set-ups, {total['occasions']} events, {total['runs']} hook runs: {total['disagreeing']} disagree"
    )
    return bool(total["disagreeing"])


if __name__ == "__main__":
    sys.exit(main())
