"""No fix brings in an error, and no safe fix lets more happen without asking or changes what a working hook runs."""

import json

import pytest

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.fixes.planning import plan_fixes
from claude_hooks.doctor.problem import Fix, Problem, at
from claude_hooks.doctor.rule import Check, Rule
from claude_hooks.jsontext.edits import Delete, Put
from claude_hooks.wizard.fixing import ask_fixes
from support.diagnosis import findings, lay_out, places
from support.faulty import ALLOW, HERE, UV
from support.installed import unpack_format_1
from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS, hooks

APPROVE = f"echo '{ALLOW}'"
GUARD = "if grep -q touch; then echo No >&2; exit 2; fi"
MARK = f"#!/bin/sh\ntouch {HERE}/marked\n"
RUN = f"{HERE}/hook.sh"
TOUCH = ("Bash", {"command": "touch ran"})
ASK_FOR_ALL = ("--allow", "")


def permissions(**values):
    return {"permissions": values}


def with_comma(value):
    return json.dumps(value)[:-1] + ",}"


def guarded(**fields):
    return hooks("PreToolUse", GUARD, matcher="Bash", **fields)


def rows(world, command="doctor"):
    return world.json(command)["findings"]


def applied(world, **options):
    return [finding.rule.name for finding in plan_fixes(Plan(places(world)), **options).applied]


BRING_AN_ERROR = {
    "a guessed key of another type": {"agents": {"reviewer": {}}},
    "a respelt key of another type": {"Model": 3},
    "a number out of range": {"cleanupPeriodDays": "0"},
    "a moved key with a bad value": {"defaultMode": "yolo"},
    "a respelt field of another type": guarded(Timeout="soon"),
    "a bad handler under a misspelt event": hooks("preToolUse", "true", timeout="soon"),
    "a type that the event does not take": {"SessionStart": [{"hooks": [{"type": "prompt", "prompt": "Hello"}]}]},
    "a matcher that shuts out the if": hooks("PreToolUse", "true", matcher="bash", **{"if": "Edit(*.py)"}),
}


@pytest.mark.parametrize("name", BRING_AN_ERROR)
def test_no_fix_brings_in_an_error(world, name):
    world.write(SETTINGS, BRING_AN_ERROR[name])
    assert applied(world, unsafe=True) == []
    assert applied(world, only=findings(world)) == []
    [row] = rows(world)
    assert row["fixable"] is None
    assert row["held_back"].startswith("it would bring in an error")


def test_a_fixed_error_is_no_cover_for_a_new_one_in_the_same_words(world):
    value = guarded(timeout="30")
    value["hooks"]["PreToolUse"] += hooks("PreToolUse", "true", Timeout="soon")["hooks"]["PreToolUse"]
    world.write(SETTINGS, value)
    assert applied(world, unsafe=True) == ["invalid-handler"]


ONLY_UNSAFE = {
    "allow rule": {SETTINGS: permissions(allow=["bash"])},
    "allow rule in capitals": {SETTINGS: permissions(allow=["BASH(touch *)"])},
    "allow list": {SETTINGS: permissions(allow="Bash")},
    "allow key": {SETTINGS: {"Permissions": {"allow": ["Bash"]}}},
    "exception to a deny rule": {SETTINGS: permissions(deny=["Read(.env*)", "read(!.env.local)"])},
    "ask rule that beats a deny rule": {SETTINGS: permissions(deny=["Bash(git push:*)"], ask=["bash(git push x)"])},
    "mode": {USER_SETTINGS: permissions(defaultMode="bypass-permissions")},
    "mode over a stricter one": {
        USER_SETTINGS: permissions(defaultMode="dontAsk"),
        SETTINGS: permissions(default_mode="default"),
    },
    "folders": {SETTINGS: permissions(additional_directories=["/srv"])},
    "hooks off": {SETTINGS: {"disable_all_hooks": True}},
    "hooks off as text": {SETTINGS: {"disableAllHooks": "true"}},
    "hooks off by an earlier key": {SETTINGS: '{"disableAllHooks": true, "disableAllHooks": "True"}'},
    "MCP servers": {SETTINGS: {"enableAllProjectMcpServers": "true"}},
    "sandbox": {SETTINGS: {"Sandbox": {"enabled": True}}},
    "environment": {SETTINGS: {"Env": {"PATH": "/opt/bin"}}},
    "a command in a setting": {SETTINGS: {"api_key_helper": "get-key"}},
    "guard made async": {SETTINGS: guarded(Async=True)},
    "guard narrowed": {SETTINGS: guarded(If="Bash(git *)")},
    "guard cut short": {SETTINGS: guarded(Timeout=1)},
    "guard's matcher narrowed": {
        SETTINGS: {"hooks": {"PreToolUse": [{"Matcher": "Bash", "hooks": [{"type": "command", "command": GUARD}]}]}}
    },
    "guard replaced by a woken copy": {
        SETTINGS: guarded(onFailure="block"),
        LOCAL_SETTINGS: hooks("PreToolUse", GUARD, matcher="bash"),
    },
    "guard replaced from a dropped file": {
        SETTINGS: guarded(onFailure="block"),
        LOCAL_SETTINGS: with_comma(guarded()),
    },
    "dropped file with hooks off": {SETTINGS: guarded(), LOCAL_SETTINGS: with_comma({"disableAllHooks": True})},
    "dropped file without prompts": {USER_SETTINGS: with_comma(permissions(defaultMode="bypassPermissions"))},
    "dropped file with another PATH": {SETTINGS: guarded(), LOCAL_SETTINGS: with_comma({"env": {"PATH": "/bin"}})},
    "approver's matcher": {SETTINGS: hooks("PreToolUse", APPROVE, matcher="Read|bash")},
    "approver's event": {SETTINGS: hooks("preToolUse", APPROVE)},
    "approver's if": {SETTINGS: hooks("PreToolUse", APPROVE, **{"if": "bash(git *)"})},
    "approver's timeout": {SETTINGS: hooks("PreToolUse", APPROVE, timeout="5")},
    "approver's mode": {SETTINGS: hooks("PreToolUse", RUN), "hook.sh": APPROVE},
    "approver's path": {SETTINGS: hooks("PreToolUse", "sh hook.sh"), "hook.sh": APPROVE},
    "approver switched on": {
        SETTINGS: hooks("PreToolUse", APPROVE) | {"disableAllHooks": True},
        LOCAL_SETTINGS: {"disable_all_hooks": False},
    },
    "approver behind an import": {
        SETTINGS: hooks("PreToolUse", f"python3 {HERE}/hook.py", matcher="bash"),
        "hook.py": "import policy\npolicy.main()\n",
    },
    "approver behind a pipe": {SETTINGS: hooks("PreToolUse", "env policy | tee log", matcher="bash")},
    "approver on a server": {SETTINGS: hooks("permissionRequest", "", type="http", url="http://localhost:1/")},
    "script kept off by another hook": {
        SETTINGS: hooks("Stop", f"{HERE}/on/a.sh", f'for f in {HERE}/on/*; do [ -x "$f" ] && "$f"; done'),
        "on/a.sh": "true\n",
    },
    "script kept off by a misplaced hook": {
        SETTINGS: hooks("Stop", f"if [ -x {RUN} ]; then {RUN}; fi")["hooks"],
        "hook.sh": "true\n",
    },
    "fallback": {SETTINGS: hooks("Stop", f"{RUN} || {HERE}/other.sh"), "hook.sh": "true\n", "other.sh": MARK},
    "path after a sourced file": {
        SETTINGS: hooks("Stop", f". {HERE}/enter.sh; sh hook.sh"),
        "enter.sh": "cd sub\n",
        "hook.sh": MARK,
    },
    "argument of a working program": {SETTINGS: hooks("Stop", "ls", args=["'a/b'"])},
    "script that asks for its shell": {
        SETTINGS: hooks("Stop", RUN),
        "hook.sh": '#!/bin/sh\nif [ -n "$BASH_VERSION" ]; then source /etc/profile; fi\n',
    },
    "line end inside a string": {SETTINGS: hooks("Stop", RUN), "hook.sh": "#!/bin/sh\necho 'a\r\nb' >/dev/null\n"},
    "hook put aside": {SETTINGS: hooks("_Stop", "true")},
    "hook marked as disabled": {SETTINGS: hooks("stop", "true", enabled=False)},
}


@pytest.mark.parametrize("name", ONLY_UNSAFE)
def test_a_fix_that_loosens_or_changes_something_waits_for_unsafe_fixes(world, name):
    lay_out(world, ONLY_UNSAFE[name])
    assert applied(world) == []
    assert applied(world, unsafe=True)
    assert {row["fixable"] for row in rows(world)} - {None} == {"unsafe"}


STILL_SAFE = {
    "deny rule": {SETTINGS: {"Permissions": {"deny": ["bash(rm *)"], "ask": ["bash(git push *)"]}}},
    "deny rule in capitals": {SETTINGS: permissions(deny=["BASH(rm *)"])},
    "strict mode": {SETTINGS: permissions(defaultMode="Plan")},
    "strict switch": {SETTINGS: permissions(disable_bypass_permissions_mode="disable") | {"disableAllHooks": "false"}},
    "harmless setting": {SETTINGS: {"Model": "opus", "verbose": "true"}},
    "guard on more tools": {SETTINGS: hooks("PreToolUse", GUARD, matcher="Edit|write")},
    "guard that fails closed": {SETTINGS: guarded(on_failure="block")},
    "guard that answers deny": {SETTINGS: hooks("preToolUse", APPROVE.replace("allow", "deny"))},
    "prompt hook": {SETTINGS: {"hooks": {"preToolUse": [{"hooks": [{"type": "prompt", "prompt": "Safe?"}]}]}}},
    "unknown program after a call": {SETTINGS: hooks("postToolUse", "sync")},
    "optional script": {SETTINGS: hooks("Stop", f"{RUN} || true"), "hook.sh": "true\n"},
    "path from the current folder": {SETTINGS: hooks("Stop", "bash -e $PWD/hook.sh"), "hook.sh": MARK},
}


@pytest.mark.parametrize("name", STILL_SAFE)
def test_a_fix_that_loosens_nothing_is_safe(world, name):
    lay_out(world, STILL_SAFE[name])
    assert "safe" in {row["fixable"] for row in rows(world)}
    world.ok("doctor", "--fix", "--strict")


@pytest.mark.parametrize(
    "edit",
    [
        Delete(("permissions", "deny", 0)),
        Delete(("hooks", "PreToolUse")),
        Put(("hooks", "PreToolUse", 0, "matcher"), "Edit"),
        Put(("hooks", "PreToolUse", 0, "hooks", 0, "command"), GUARD.replace("touch", "rm")),
        Put(("skipWebFetchPreflight",), True),
    ],
)
def test_a_rule_cannot_declare_a_harmful_fix_safe(world, monkeypatch, edit):
    text = world.write(SETTINGS, guarded() | permissions(deny=["WebFetch"])).read_text()

    def check(snapshot):
        [source] = snapshot.sources
        if source.text == text:
            yield Problem(at(source), "odd", "None.", "fix it", fix=Fix(source.path, (edit,), safe=True))

    careless = Rule("careless", "warning", [Check(check, "files", {}, {})], False, False)
    monkeypatch.setattr("claude_hooks.doctor.engine._checks", lambda *_: [(careless, careless.checks[0])])
    assert applied(world) == []
    assert applied(world, unsafe=True) == ["careless"]


def test_the_harmless_fixes_of_a_file_go_ahead_and_every_format_says_which(world):
    world.write(SETTINGS, permissions(allow=["bash"], deny=["bash"]) | {"agents": []})
    expected = ["unsafe", "safe", None]
    for command in ("doctor", "lint"):
        assert [row["fixable"] for row in rows(world, command)] == expected
        results = json.loads(world.run(command, "--format", "sarif").stdout)["runs"][0]["results"]
        assert [result["properties"]["fixable"] for result in results] == expected
        assert "= not with --fix: it would allow Bash without asking" in world.run(command).stdout
    world.run("lint", "--fix")
    assert world.settings() == permissions(allow=["bash"], deny=["Bash"]) | {"agents": []}
    assert "unsafe, since it would allow Bash without asking" in world.run("lint", "--unsafe-fixes").stdout
    assert world.settings() == permissions(allow=["Bash"], deny=["Bash"]) | {"agents": []}


def test_many_fixes_that_loosen_do_not_hold_up_the_others(world):
    world.write(SETTINGS, permissions(allow=[f"bash(tool{number})" for number in range(400)], deny=["webFetch"]))
    assert applied(world) == ["invalid-permission-rule"]


def test_lint_on_one_file_minds_the_hooks_of_the_other(world):
    lay_out(world, {SETTINGS: hooks("Stop", RUN), LOCAL_SETTINGS: hooks("Stop", f"test -x {RUN} && {RUN}")})
    world.write("hook.sh", MARK)
    before = world.snapshot()
    assert "Held back: not-executable" in world.run("lint", "--fix", SETTINGS).stdout
    assert world.snapshot() == before


def test_a_dropped_file_comes_back_with_a_list_of_what_stands_in_it(world):
    value = permissions(allow=["Bash(make *)", "write"], deny=["WebFetch"], defaultMode="acceptEdits")
    world.write(SETTINGS, with_comma(value | hooks("PreToolUse", APPROVE) | {"env": {"WORD": "private"}}))
    told = world.run("doctor", "--fix").stdout.partition("Fixed 1 finding")[2].partition("Held back")[0]
    assert "allowed again, without asking: Bash(make *)" in told
    assert "denied again: WebFetch" in told
    assert 'in force again: "defaultMode": "acceptEdits"' in told
    assert 'in force again: "env"\n' in told
    assert "may answer allow again: echo" in told
    assert world.settings()["permissions"] == value["permissions"]


@pytest.mark.parametrize("damage", ["mode", "crlf"])
def test_a_guard_of_format_1_is_still_repaired(world, damage):
    unpack_format_1(world)
    script = world.path(".claude/hooks/claude-hooks/guard-bash.py")
    if damage == "mode":
        script.chmod(0o644)
    else:
        script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    assert world.run("doctor", "--strict").returncode == 1
    world.ok("doctor", "--fix", "--strict")


def gets_through(world, call=TOUCH, args=ASK_FOR_ALL):
    world.client(call, args=args)
    ran = world.path("ran").exists()
    world.path("ran").unlink(missing_ok=True)
    return ran


@pytest.mark.client
def test_the_client_still_loads_a_file_after_unsafe_fixes(world):
    world.write(SETTINGS, permissions(deny=["Bash(touch *)"]) | {"agents": {"reviewer": {}}})
    world.run("doctor", "--unsafe-fixes")
    assert not gets_through(world, args=())
    world.write(SETTINGS, world.read(SETTINGS).replace('"agents"', '"agent"'))
    assert gets_through(world, args=())


@pytest.mark.client
@pytest.mark.parametrize(
    ("settings", "command"),
    [
        (hooks("PreToolUse", APPROVE, matcher="Bash(git status)"), "git status; touch ran"),
        (permissions(allow=["bash"]), "touch ran"),
        (permissions(allow="Bash"), "touch ran"),
        (permissions(allow=["Bash"]) | guarded() | {"disable_all_hooks": True}, "touch ran"),
        (permissions(allow=["Bash"]) | guarded(If="Bash(git *)"), "touch ran"),
    ],
)
def test_on_the_client_only_an_unsafe_fix_lets_a_call_through(world, settings, command):
    world.write(USER_SETTINGS, settings)
    call = ("Bash", {"command": command})
    world.run("doctor", "--fix")
    assert not gets_through(world, call)
    world.run("doctor", "--unsafe-fixes")
    assert gets_through(world, call)


@pytest.mark.client
def test_on_the_client_a_misspelt_mode_stays_without_effect(world):
    world.write(USER_SETTINGS, permissions(defaultMode="bypass-permissions", allow=["Bash"]))
    world.run("doctor", "--fix")
    assert not gets_through(world)
    world.run("doctor", "--unsafe-fixes")
    assert gets_through(world)


@pytest.mark.client
def test_on_the_client_a_script_that_was_kept_off_stays_off(world):
    world.write(SETTINGS, hooks("Stop", f"if [ -x {RUN} ]; then {RUN}; fi"))
    world.write("hook.sh", MARK)
    for flag, is_on in (("--fix", False), ("--unsafe-fixes", True)):
        world.run("doctor", flag)
        world.client()
        assert world.path("marked").exists() == is_on


@pytest.mark.client
@pytest.mark.parametrize("option", ["--directory sub", f"--directory {HERE}/sub"])
def test_on_the_client_a_script_in_another_folder_is_still_the_one_that_runs(world, option):
    lay_out(world, {"~/bin/uv": UV, "sub/scripts/b.sh": MARK, "scripts/b.sh": "#!/bin/sh\n"})
    world.env["PATH"] = f"{world.home}/bin:{world.env['PATH']}"
    world.write(SETTINGS, hooks("Stop", f"uv run {option} scripts/b.sh"))
    world.ok("doctor", "--unsafe-fixes", "--strict")
    world.client()
    assert world.path("marked").exists()


@pytest.mark.client
def test_on_the_client_a_prompt_hook_that_agrees_approves_nothing(world):
    world.write(SETTINGS, {"hooks": {"PreToolUse": [{"hooks": [{"type": "prompt", "prompt": "Safe?"}]}]}})
    assert not gets_through(world, args=(*ASK_FOR_ALL, "--verdict", '{"ok": true}'))


def test_the_wizard_suggests_yes_only_for_what_plain_fix_does(world, monkeypatch, capsys):
    world.write(SETTINGS, permissions(allow=["bash"], deny=["bash"]) | {"agents": []})
    questions = []

    def take_default(question, default):
        questions.append(question)
        return default

    monkeypatch.setattr("claude_hooks.wizard.asking.confirm", take_default)
    plan = Plan(places(world))
    ask_fixes(plan)
    assert questions == ["This fix is unsafe. Apply it?", "Fix it?"]
    assert "unsafe, since it would allow Bash without asking" in capsys.readouterr().out
    assert json.loads(plan.text(world.path(SETTINGS))) == permissions(allow=["bash"], deny=["Bash"]) | {"agents": []}
