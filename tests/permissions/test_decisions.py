"""Our decisions against those that were recorded from the client."""

import json
from itertools import groupby

import pytest

from support.permission_cases import LOCAL, USER, USUAL_FILES, CaseWorld
from support.world import REPOSITORY, World

CASES = [json.loads(line) for line in (REPOSITORY / "tests/cases/permissions.jsonl").read_text().splitlines()]
WITH_HOOKS = [case for case in CASES if case["topic"] == "hooks"]


def test_recorded_cases(tmp_path):
    wrong, uncertain = [], []
    without_hooks = [case for case in CASES if case not in WITH_HOOKS]
    setups = groupby(without_hooks, lambda case: [case.get(key) for key in ("files", "links", "cwd", "mode")])
    for number, (_, group) in enumerate(setups):
        cases = list(group)
        world = CaseWorld(tmp_path / str(number), cases[0])
        for case, ruling in zip(cases, world.rulings([(case["tool"], case["input"]) for case in cases]), strict=True):
            if not ruling.certain:
                uncertain.append(case["id"])
            if ruling.decision != case["expect"]:
                wrong.append(case["id"])
    assert wrong == []
    assert len(uncertain) < len(CASES) / 10


@pytest.mark.parametrize("case", WITH_HOOKS, ids=lambda case: case["id"])
def test_recorded_cases_with_hooks(tmp_path, case):
    laid_out = CaseWorld(tmp_path / "case", case)
    call = ["test", "PreToolUse", case["tool"], "--input", json.dumps(laid_out.fill(case["input"]))]
    mode = ["--mode", case["mode"]] if case["mode"] else []
    answer = World(tmp_path / "runner").json(*call, *mode, cwd=laid_out.project, HOME=str(laid_out.home))
    assert answer["permission"]["decision"] == case["expect"]


@pytest.mark.parametrize(
    ("permissions", "command", "expected"),
    [
        ({"allow": ["Bash"]}, "make &\nsleep 2", "allow"),
        ({"allow": ["Bash"]}, "sleep 1 &", "ask"),
        ({"allow": ["Bash"], "deny": ["Read(*.json)"]}, "cd {home}/a && cat b.json", "deny"),
        ({}, 'git status; echo "exit: $?"', "ask"),
        ({}, 'echo "in $PWD"', "allow"),
        ({"deny": ["Read(./.env)"]}, "cat src/../.env", "deny"),
        ({"allow": ["Bash(make *)", "Edit(/app/**)"]}, 'make > "app/[id]/a"', "ask"),
        ({"allow": ["Bash(jq *)"]}, "jq -f a.jq b", "ask"),
        ({"allow": ["Edit(~/**)"]}, "cat ~/a", "ask"),
        ({"deny": ["Read(.env)"], "ask": ["Bash(cat .env)"]}, "cat .env", "deny"),
        ({"allow": ["Bash(make *)"], "deny": ["Bash(cd src && make*)"]}, "cd src && make", "allow"),
        ({"allow": ["Bash(source a.sh:*)"]}, "source a.sh", "ask"),
        ({"allow": ["Bash((make a))"]}, "(make a)", "ask"),
        ({"deny": ["Bash(find *)"], "ask": ["Bash(find . -delete)"]}, "find . -delete", "deny"),
        ({"allow": ["Bash(npm a && npm b)"], "ask": ["Bash(npm:*)"]}, "npm a && npm b", "allow"),
        ({"allow": ["Bash"], "deny": ["Edit(src/**)"]}, 'bash -c "rm src/a"', "ask"),
        ({"allow": ["Bash"], "deny": ["Read(.env)"]}, "env cat .env", "deny"),
        ({"deny": ["Bash(make *)"]}, "/usr/bin/make all", "deny"),
        ({"allow": ["Bash(do make:*)", "Bash(for:*)", "Bash(done)"]}, "for f in a b; do make; done", "ask"),
    ],
)
def test_further_answers_of_the_client(tmp_path, permissions, command, expected):
    world = CaseWorld(tmp_path, {"files": USUAL_FILES | {LOCAL: {"permissions": permissions}}, "mode": "default"})
    assert world.rulings([("Bash", {"command": command})])[0].decision == expected


def test_blocking_reads_outside_wins_over_an_allow_rule(tmp_path):
    permissions = {"blockReadsOutsideWorkingDirectories": True, "allow": ["Read(~/a)"]}
    world = CaseWorld(tmp_path, {"files": {LOCAL: {"permissions": permissions}}, "mode": "default"})
    rulings = world.rulings([("Read", {"file_path": "{home}/a"}), ("Bash", {"command": "cat ~/a"})])
    assert [ruling.decision for ruling in rulings] == ["deny", "ask"]


@pytest.mark.parametrize(("file", "expected"), [(USER, "deny"), (LOCAL, "ask")])
def test_denying_instead_of_prompting_counts_only_in_user_settings(tmp_path, file, expected):
    world = CaseWorld(tmp_path, {"files": {file: {"permissions": {"denyInsteadOfPrompting": True}}}, "mode": "default"})
    assert world.rulings([("Bash", {"command": "make"})])[0].decision == expected
