"""Compare our permission decisions with the real client's, and the client's before and after tidying. Needs root.

PYTHONPATH=tests python -m differential.permissions --seeds 100 [--first 0]
PYTHONPATH=tests python -m differential.permissions --commands FILE [--settings FILE]

`--commands` takes a JSON list of shell commands, such as those of real sessions. None of them is run. They are decided
under four set-ups, or under the permissions of `--settings`.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from differential.rule_lists import RandomLists, tidied
from support import permission_oracle
from support.permission_cases import LOCAL, USUAL_FILES, CaseWorld

CALLS_PER_RUN = 60
PROGRAMS = """
    git gh go npm npx pnpm bun node python3 python mise make curl docker cat ls grep find sed awk echo cd mkdir
    rm cp mv chmod touch jq wc head tail sort xargs tee sleep kill pkill lsof for do done test bash entire gofmt
    golangci-lint cargo tr cut uniq diff export source timeout env"""
RESTRICTIONS = {
    "deny": ["Bash(git push:*)", "Bash(head *)", "Bash(npm run *)", "Bash(gh api *)", "Read(*.json)", "Edit(*.go)"],
    "ask": ["Bash(go test *)", "Bash(git commit *)"],
}
A_FEW = ["Bash(git add:*)", "Bash(git commit:*)", "Bash(go test:*)", "Bash(pnpm *)", "Bash(gh pr view:*)"]
SETUPS = [
    ({}, "default"),
    ({"allow": [f"Bash({program}:*)" for program in PROGRAMS.split()]}, "default"),
    ({"allow": ["Bash"]} | RESTRICTIONS, "default"),
    ({"allow": A_FEW, "deny": ["Read(./.env)"]}, "acceptEdits"),
]


def clients_decisions(case, calls):
    return [decision for decision, _ in permission_oracle.decide(case | {"calls": calls})]


def compare(name, case, calls):
    with tempfile.TemporaryDirectory() as root:
        world = CaseWorld(Path(root), case)
        ours = world.rulings(calls)
        tidy_case, removed = tidied(world)
    theirs = clients_decisions(case, calls)
    after = clients_decisions(tidy_case, calls) if removed else theirs
    counts = Counter({"rules tidied away": removed})
    for call, ruling, before, later in zip(calls, ours, theirs, after, strict=True):
        if before is None or later is None:
            continue  # The client refused the input itself, as for a file that has not been read.
        is_wrong = ruling.decision != before
        counts.update({"calls": 1, "wrong": is_wrong, "uncertain": not ruling.certain})
        counts.update({"wrong but certain": is_wrong and ruling.certain, "changed by tidying": before != later})
        if is_wrong or before != later:
            print(name, call, f"client: {before}, after tidying: {later}, ours: {ruling.decision}", ruling.cause[:3])
    return counts


def jobs_for_commands(options):
    calls = [("Bash", {"command": command}) for command in json.loads(options.commands.read_text())]
    setups = SETUPS
    if options.settings:
        setups = [(json.loads(options.settings.read_text())["permissions"], "default")]
    for number, (permissions, mode) in enumerate(setups):
        case = {"files": USUAL_FILES | {LOCAL: {"permissions": permissions}}, "mode": mode}
        for start in range(0, len(calls), CALLS_PER_RUN):
            yield f"set-up {number}", case, calls[start : start + CALLS_PER_RUN]


def jobs_for_seeds(options):
    for seed in range(options.first, options.first + options.seeds):
        lists = RandomLists(seed)
        yield f"seed {seed}", lists.case, lists.calls


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--commands", type=Path)
    parser.add_argument("--settings", type=Path)
    options = parser.parse_args()
    permission_oracle.isolate()
    jobs = jobs_for_commands(options) if options.commands else jobs_for_seeds(options)
    total = Counter()
    with ThreadPoolExecutor(4) as pool:
        for counts in pool.map(lambda job: compare(*job), jobs):
            total.update(counts)
    print(", ".join(f"{name}: {number:d}" for name, number in total.items()))
    sys.exit(bool(total["wrong but certain"] or total["changed by tidying"]))


if __name__ == "__main__":
    main()
