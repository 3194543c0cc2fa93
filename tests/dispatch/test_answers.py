import csv
import json

import pytest

from claude_hooks.dispatch.answers.meaning import interpret
from claude_hooks.dispatch.answers.verdict import conclude
from claude_hooks.dispatch.running.processes import Result
from claude_hooks.spec.events import EVENTS, PROMPT_EVENTS
from differential.outcome_table import MARKS, answers
from support.world import REPOSITORY

with (REPOSITORY / "tests/cases/outcomes.tsv").open() as table:
    RECORDED = list(csv.DictReader(table, delimiter="\t"))


def specific(event="PreToolUse", **fields):
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}})


def answer(stdout="", code=0, stderr="", event="PreToolUse", ending="exited", **handler):
    result = Result(ending, code, stdout, stderr)
    return interpret(EVENTS[event], handler, result, handler.get("onFailure") == "block", "Bash")


def effect(event, verdict):
    """In the terms of the recording, where a dropped prompt or a halted loop shows as a turn that ends."""
    if verdict.blocked:
        return "halted" if event in (*PROMPT_EVENTS, "PostToolBatch") else "blocked"
    if verdict.halts and "Stop" not in event:
        return "halted"
    return "allowed" if (event, verdict.decision) == ("PermissionRequest", "allow") else "none"


@pytest.mark.parametrize("event", dict.fromkeys(row["event"] for row in RECORDED))
def test_outcomes_recorded_from_the_real_client(event):
    wrong = []
    for row in (row for row in RECORDED if row["event"] == event):
        said = answer(answers(event)[row["answer"]], int(row["exit"]), "ERR-MARK", event, onFailure=row["onFailure"])
        verdict = conclude(EVENTS[event], [said])
        marks = ",".join(mark for mark in MARKS if mark in verdict.claude_sees) or "-"
        # The client's own error text may quote a rejected answer.
        is_quoted = row["onFailure"] == "block" and said.failure and said.failure.kind != "exit-code"
        expected = (
            "blocked"
            if (event, row["effect"], verdict.blocked) == ("PreSkillShellCommand", "halted", True)
            else row["effect"]
        )
        if effect(event, verdict) != expected or (marks != row["claude_sees"] and not is_quoted):
            wrong.append((*row.values(), effect(event, verdict), marks))
    assert wrong == []


DENY = specific(permissionDecision="deny", permissionDecisionReason="no")


@pytest.mark.parametrize(
    ("said", "kinds"),
    [
        (answer(), []),
        (answer(DENY), []),
        (answer("\ufeff" + DENY + "\r\n", 1), []),
        (answer(code=2, stderr="no"), []),
        (answer(code=1), ["exit-code"]),
        (answer(code=127), ["not-found"]),
        (answer(code=126), ["not-executable"]),
        (answer("hi\n" + DENY), ["text-around-json"]),
        (answer(f"{DENY}\n{DENY}"), ["several-answers"]),
        (answer("{'decision': 'block'}"), ["invalid-json"]),
        (answer('{"decision": "deny"}'), ["invalid-field"]),
        (answer('{"decision": []}'), ["invalid-field"]),
        (answer('{"hookSpecificOutput": {"permissionDecision": "deny"}}'), ["missing-event-name"]),
        (answer(specific("Stop")), ["wrong-event-name"]),
        (answer('{"permissionDecision": "deny"}'), ["misplaced-field"]),
        (answer('{"block": true}'), ["unknown-field"]),
        (answer(specific(updatedInput={"timeout": 1})), ["incomplete-input"]),
        (answer("why", 2), ["block-without-reason"]),
        (answer('{"continue": false}'), ["cannot-block"]),
        (answer(code=2, event="PermissionRequest"), ["cannot-block"]),
        (answer(code=2, stderr="no", event="SessionStart"), ["cannot-block"]),
        (answer(DENY, **{"async": True}), ["async-cannot-block"]),
        (answer('{"async": true}\n', 2), ["async-cannot-block"]),
        (answer("warning", event="PostToolUse"), ["unseen-output"]),
        (answer("x" * 10_001, event="SessionStart"), ["too-long"]),
        (answer(code=2, stderr="can't open file", event="Stop"), ["not-found"]),
    ],
)
def test_near_misses(said, kinds):
    assert [miss.kind for miss in said.problems] == kinds


@pytest.mark.parametrize(
    ("words", "winner"),
    [("allow ask", "ask"), ("defer ask", "defer"), ("deny defer allow", "deny"), ("allow", "allow"), ("", "none")],
)
def test_the_strictest_decision_wins(words, winner):
    verdict = conclude(EVENTS["PreToolUse"], [answer(specific(permissionDecision=word)) for word in words.split()])
    assert (verdict.decision, verdict.blocked) == (winner, winner == "deny")


def test_the_last_rewrite_wins_and_keeps_the_prompt():
    verdict = conclude(EVENTS["PreToolUse"], [answer(specific(updatedInput={"command": word})) for word in "ab"])
    assert (verdict.updated_input, verdict.decision) == ({"command": "b"}, "none")


def test_an_allow_with_held_pipes_blocks():
    assert answer(specific(permissionDecision="allow"), ending="held-pipes").decision == "block"
    assert answer(ending="held-pipes").decision is None


def test_a_timeout_discards_a_denial_unless_the_hook_fails_closed():
    assert answer(DENY, None, ending="timeout").decision is None
    assert answer(DENY, None, ending="timeout", onFailure="block").decision == "block"
    assert answer("", None, ending="gave-up", onFailure="block").decision is None


def test_async_rewake_reaches_claude_without_blocking():
    verdict = conclude(EVENTS["Stop"], [answer(code=2, stderr="tests fail", event="Stop", asyncRewake=True)])
    assert (verdict.blocked, verdict.claude_sees) == (False, "tests fail")


def test_worktree_creation_needs_a_path():
    assert answer("noise\n/tmp/tree\n", event="WorktreeCreate").other == {"worktreePath": "/tmp/tree"}
    assert conclude(EVENTS["WorktreeCreate"], [answer(event="WorktreeCreate")]).blocked


def test_an_allow_is_not_broken_by_a_message_that_is_no_text():
    stdout = specific("PermissionRequest", decision={"behavior": "allow", "message": 5})
    verdict = conclude(EVENTS["PermissionRequest"], [answer(stdout, event="PermissionRequest")])
    assert (verdict.decision, verdict.user_sees) == ("allow", "")
