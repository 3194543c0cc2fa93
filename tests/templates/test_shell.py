"""The parser that the guards share, and what holds for all three of them."""

import importlib
import json
import os
import random
import subprocess
import sys

import pytest

from claude_hooks_runtime import git, paths
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.shell.walk import Walker
from support.guarded import furnish, summary, verdicts
from support.installed import add, commands, stand_in
from support.needs import program
from support.world import REPOSITORY

GUARDS = {"guard-bash": "guard_bash.hook", "protect-files": "protect_files.hook", "safe-git-add": "safe_git_add"}
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "3000"))
SYNTAX = [
    *"'\"\\`$(){}[]<>|&;#~*?!=-,./: \t\r\n\0é\ud800\u00a0\ue000\ue003\ue004\ue006",
    *("$(", "${", "$((", "))", "<<", "<<-", "<<<", "<(", "&>", ">&", ";;", "$'", "[[ ", " ]]", "EOF", "\nEOF\n", '""'),
    *(f" {word} " for word in ("if", "then", "fi", "for", "in", "do", "done", "while", "case", "esac", "function")),
    *(f" {word} " for word in ("time", "eval", "sudo", "xargs", "cd", "git add", "--", "-c", "-e", "-m", "''", "$x")),
]


def runs(command):
    found = []
    Walker("/work", "/work", lambda run: found.append([run.program, *run.args])).walk(command)
    return [words for words in found if words[0]]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("a 1 && b 2 | c; d & e\r\nf # g", [["a", "1"], ["b", "2"], ["c"], ["d"], ["e"], ["f"]]),
        ("A=1 sudo -u x env B=2 /bin/a 2>&1 >out b#c", [["a", "b#c"]]),
        ("a <<X <<'Y'; b\n$(c)\nX\n$(d)\nY\ne", [["c"], ["a"], ["b"], ["e"]]),
        ("case $x in (a|b) c;; *) d;& e) f; esac; g", [["test", "\ue001"], ["c"], ["d"], ["f"], ["g"]]),
        ("for x in 1 2; do a $x; done", [["a", "1"], ["a", "2"]]),
        ("for ((i=0; i<2; i++)); do a; done", [["a"]]),
        ("((a); (b))", [["a"], ["b"]]),
        ('f() { a "$@"; }; f 1 "2 3"', [["a", "1", "2 3"]]),
        ("(x=1); x=2; sh -c 'a $x $1' _ 3", [["sh", "-c", "a $x $1", "_", "3"], ["a", "2", "3"]]),
        ("cd /; a $PWD `b`", [["cd", "/"], ["b"], ["a", "/", "\ue000"]]),
        ("a 'never closed; b", [["a", "never closed; b\n"]]),
    ],
)
def test_what_a_command_runs(command, expected):
    assert runs(command) == expected


def test_words_expand_as_in_bash():
    """Bash is given nothing but `printf` and words made of these pieces."""
    pieces = ["a", "/", "'b c'", '"d e"', "\\ ", '\\"', "'\\'", '"\\\\"', '"\\a"', "${x}", '"$x"', "${y}", '"${y}z"']
    pieces += [
        "{1,2}",
        "{a,b{c,d}}",
        "{}",
        "'{1,2}'",
        "${no:-k}",
        "${x%q}",
        "${x#*p}",
        "$'t\\tu'",
        "$(echo m n)",
        "\\\n",
    ]
    chance = random.Random(1)
    words = ["".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(600)]
    script = "x='p q'; y=r\n" + "".join(f"printf '[%s]' . {word} .; echo\n" for word in words)
    printed = subprocess.run([program("bash")], input=script, text=True, capture_output=True, env={}, check=True).stdout
    ours = ["".join(f"[{arg}]" for arg in run[2:]) for run in runs(script) if run[0] == "printf"]
    assert list(zip(words, ours, strict=True)) == list(zip(words, printed.splitlines(), strict=True))


def mutants(chance):
    cases = [line for path in sorted(REPOSITORY.glob("tests/cases/[gp]*.jsonl")) for line in path.open()]
    seeds = [command for line in cases if (command := json.loads(line).get("input", {}).get("command"))]
    for _ in range(ROUNDS):
        yield "".join(chance.choices(SYNTAX, k=chance.randint(1, 25)))
        text = chance.choice(seeds)
        for _ in range(chance.randint(1, 4)):
            start = chance.randint(0, len(text))
            filling = chance.choice([chance.choice(SYNTAX), chance.choice(SYNTAX), "", chance.choice(seeds)])
            text = text[:start] + filling + text[start + chance.choice([0, 0, 1, 5, 200]) :]
        yield text


@pytest.mark.parametrize("name", GUARDS)
def test_no_text_crashes_or_hangs_a_guard(world, monkeypatch, name):
    """A crash would come back as `not-judged`, and a hang as `too-large`."""
    furnish(world)
    monkeypatch.setattr(os, "environ", world.env)
    monkeypatch.setattr(git, "listed", lambda *_: [])
    monkeypatch.setattr("claude_hooks_runtime.guard._MAX_GIT_QUERIES", -1)
    monkeypatch.setattr("gc.disable", lambda: None)
    monkeypatch.syspath_prepend(REPOSITORY / "templates" / name)
    respond = importlib.import_module(GUARDS[name]).respond
    failures = []
    for command in mutants(random.Random(name)):
        answer = respond(Call({"cwd": str(world.project), "tool_name": "Bash", "tool_input": {"command": command}}, []))
        if summary((answer or {}).get("hookSpecificOutput", {})) in ("ask not-judged", "ask too-large"):
            failures.append(command)
    assert failures == []


@pytest.mark.parametrize("name", GUARDS)
def test_odd_input_gets_no_opinion(world, name):
    add(world, name)
    values = [None, 3, [], [None], {"a": 1}, "", "\0", "\ud800", "a" * 5000]
    calls = [(tool, {field: value}) for value in values for tool, field in [("Bash", "command"), ("Read", "file_path")]]
    calls += [("Grep", {"pattern": value, "path": value, "glob": value, "output_mode": "content"}) for value in values]
    calls += [("Bash", None), ("PowerShell", {"command": "git add .env; rm -r /"})]
    assert set(verdicts(world, calls)) == {"pass"}


@pytest.mark.parametrize("name", GUARDS)
def test_usual_calls_load_no_slow_module(world, name):
    furnish(world)
    add(world, name)
    [handler] = commands(world, "PreToolUse")
    command = "cd src && grep -rn TODO . | head; rm -rf ../build; git add -A && git commit -m 'a' && git push > log"
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})
    stand_in(world, "python3", f'exec "{sys.executable}" -X importtime "$@"')
    done = world.call("sh", "-c", handler, stdin=event, CLAUDE_PROJECT_DIR=str(world.project))
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "claude_hooks_runtime.shell.parser" in loaded
    assert not loaded & {"typing", "subprocess", "pathlib", "dataclasses"}


def test_windows_paths_have_one_spelling(monkeypatch):
    monkeypatch.setattr(paths, "_IS_WINDOWS", True)
    spellings = ["c:\\work\\a", "/c/work/a", "..\\a", "C:/work/b/../a"]
    assert {paths.absolute(path, "C:/work/b") for path in spellings} == {"C:/work/a"}
