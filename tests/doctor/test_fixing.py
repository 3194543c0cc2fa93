import json

import pytest

from claude_hooks.changes.commit import commit
from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.engine import all_rules
from claude_hooks.doctor.fixes.planning import plan_fixes
from claude_hooks.doctor.rules.examples import example
from support.diagnosis import findings, found, lay_out, places
from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS, hooks

SCRIPT = ".claude/hooks/guard.sh"
RUN = f'"$CLAUDE_PROJECT_DIR"/{SCRIPT}'
GUARD = "#!/bin/sh\nif grep -q forbidden; then\n  echo 'Not that.' >&2\n  exit 2\nfi\n"
MISSING = 'python3 "$CLAUDE_PROJECT_DIR"/gone.py'
TRUE = '{"type": "command", "command": "true"}'


def fix(world, **options):
    plan = Plan(places(world))
    planned = plan_fixes(plan, **options)
    commit(plan)
    return planned


def pre(*groups):
    return f'{{"hooks": {{"PreToolUse": [{", ".join(groups)}]}}}}'


def group(matcher, *fields):
    return f'{{"matcher": {matcher}, "hooks": [{", ".join([TRUE[:-1], *fields])}}}]}}'


SAFE = [
    ('{"a": [1, 2,],\r\n}\r\n', '{"a": [1, 2]\r\n}\r\n'),
    (pre(group('"Bash"', '"timeout": "30s"')), pre(group('"Bash"', '"timeout": 30'))),
    (
        pre(group('"bash"', '"Timeout": "5"', '"async": "false"')),
        pre(group('"Bash"', '"timeout": 5', '"async": false')),
    ),
    (pre(group('["edit", "Write"]')), pre(group('"Edit|Write"'))),
    (pre(group('"Bash(git *)"')), pre(group('"Bash"', '"if": "Bash(git *)"'))),
    (pre('{"matcher": "Bash", "command": "true"}'), pre(group('"Bash"'))),
    (f'{{"hooks": {{"pre_tool_use": {group("3.0")}}}}}'.replace("3.0", '"Bash"'), pre(group('"Bash"'))),
    (f'{{"PreToolUse": [{group("1")}]}}'.replace("1", '"Bash"'), pre(group('"Bash"'))),
    ('{"permissions": {"deny": "bash(rm *)"}}', '{"permissions": {"deny": ["Bash(rm *)"]}}'),
]
GUESSED = [
    ('{\n  // why\n  "model": "opus" /* or */\n}\n', '{\n  "model": "opus"\n}\n'),
    (pre(group('"Bash"', '"timeout": 5000')), pre(group('"Bash"', '"timeout": 5'))),
    (pre(group('"Bash"', '"timeout_ms": 1500')), pre(group('"Bash"', '"timeout": 1.5'))),
    (pre(group('"Wirte"')), pre(group('"Write"'))),
    (pre(group('"mcp__notes"')), pre(group('"mcp__notes__.*"'))),
    ('{"env": {"A": "1"}, "env": {"B": "2"}}', '{"env": {"A": "1","B": "2"}}'),
    ('{"deny": ["Write(.env)"], "ask": ["Bash"]}', '{"permissions": {"deny": ["Edit(.env)"], "ask": ["Bash"]}}'),
]


@pytest.mark.parametrize(("before", "after"), SAFE)
def test_a_fix_with_one_meaning_changes_nothing_else(world, before, after):
    world.write(SETTINGS, before)
    fix(world)
    assert world.read(SETTINGS) == after


@pytest.mark.parametrize(("before", "after"), GUESSED)
def test_a_guess_waits_for_unsafe_fixes(world, before, after):
    world.write(SETTINGS, before)
    assert fix(world).applied == []
    fix(world, unsafe=True)
    assert world.read(SETTINGS) == after


@pytest.mark.parametrize(
    "rule", [rule for rule in all_rules().values() if rule.checks[0].needs != "run"], ids=lambda r: r.name
)
def test_the_fix_of_each_example_removes_its_finding_and_brings_no_other(world, rule):
    has_fix = any(finding.problem.fix for finding in findings(world, rule.checks[0].bad) if finding.rule is rule)
    before = world.snapshot()
    fix(world, unsafe=True)
    if has_fix:
        assert [finding.rule.name for finding in findings(world) if finding.severity != "note"] == []
    else:
        assert world.snapshot() == before


def test_joined_conditions_become_one_handler_each(world):
    lay_out(world, example(matcher="Edit", **{"if": "Edit(*.{ts,tsx,js})"}))
    fix(world, unsafe=True)
    handlers = world.settings()["hooks"]["PreToolUse"][0]["hooks"]
    assert [handler["if"] for handler in handlers] == ["Edit(*.ts)", "Edit(*.tsx)", "Edit(*.js)"]


def test_groups_under_a_misspelt_event_join_the_others_in_order(world):
    groups = [hooks("Stop", f"true {number}")["hooks"]["Stop"][0] for number in range(3)]
    world.write(SETTINGS, {"hooks": {"Stop": groups[:1], "stop": groups[1:]}})
    fix(world)
    assert world.settings() == {"hooks": {"Stop": groups}}


def test_arguments_inside_an_exec_form_command_move_in_order(world):
    lay_out(world, example(command="cat -u -v", args=["-"]))
    fix(world)
    assert world.settings() == example(command="cat", args=["-u", "-v", "-"])[SETTINGS]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_the_encoding_stays(world, codec):
    world.write(SETTINGS, '{\r\n\t"language": "français",\r\n}'.encode(codec))
    fix(world)
    assert world.path(SETTINGS).read_bytes() == '{\r\n\t"language": "français"\r\n}'.encode(codec)


def dead_guard(world):
    world.write(SCRIPT, GUARD.replace("\n", "\r\n"))
    value = hooks("PreToolUse", f"$CLAUDE_PROJECT_DIR/{SCRIPT}", matcher="bash", timeout="30")
    world.write(SETTINGS, value | {"permissions": {"allow": ["Bash(make *)"]}})


def test_one_run_converges_and_says_what_comes_back(world):
    dead_guard(world)
    shown = world.ok("doctor", "--fix").stdout
    assert '+        "matcher": "Bash",' in shown
    assert f"works now: {RUN} on PreToolUse (Bash)" in shown
    assert "allowed again, without asking: Bash(make *)" in shown
    assert "No problems" in shown
    fixed = world.snapshot()
    assert "Fixed" not in world.ok("doctor", "--fix").stdout
    assert world.snapshot() == fixed


@pytest.mark.client
def test_a_guard_that_was_dead_five_times_over_blocks_after_one_fix(world):
    dead_guard(world)
    call = ("Bash", {"command": "echo forbidden"})
    assert world.client(call)["tool_results"] == [{"is_error": False, "content": "forbidden"}]
    world.ok("doctor", "--fix")
    [result] = world.client(call)["tool_results"]
    assert result["is_error"]
    assert "Not that." in result["content"]


def test_a_dry_run_writes_nothing_and_undo_takes_a_fix_back(world):
    dead_guard(world)
    before = world.snapshot()
    assert "Would fix" in world.run("doctor", "--fix", "--dry-run").stdout
    assert world.snapshot() == before
    for command in ("doctor", "lint"):
        world.ok(command, "--fix")
        world.ok("undo")
        assert world.snapshot() == before


def test_with_json_the_diff_goes_to_stderr(world):
    dead_guard(world)
    done = world.ok("doctor", "--fix", "--format", "json")
    assert json.loads(done.stdout)["findings"] == []
    assert "+++" in done.stderr


@pytest.mark.parametrize(
    "files",
    [
        {SETTINGS: hooks("PreToolUse", MISSING, matcher="bash")},
        {SETTINGS: hooks("PreToolUse", "true", MISSING, matcher="bash")},
        {SETTINGS: hooks("userPromptSubmit", MISSING)},
        {SETTINGS: json.dumps(hooks("PreToolUse", MISSING))[:-1] + ",}"},
        {SETTINGS: hooks("PreToolUse", MISSING) | {"verbose": "true"}},
        {SETTINGS: {"PreToolUse": hooks("PreToolUse", MISSING)["hooks"]["PreToolUse"]}},
        {SETTINGS: hooks("PreToolUse", RUN), SCRIPT: GUARD.removesuffix("fi\n").encode()},
        {SETTINGS: hooks("PreToolUse", MISSING, matcher="bash")}
        | {".claude/claude-hooks.toml": '[doctor]\nignore = ["missing-script"]\n'},
    ],
)
def test_a_fix_that_would_wake_a_hook_that_blocks_everything_is_held_back(world, files):
    lay_out(world, files)
    before = world.snapshot()
    planned = fix(world)
    assert world.snapshot() == before
    [(_, reason)] = planned.held
    assert "blocks everything" in reason


def sharing(before, after, order):
    events = [*hooks("PreToolUse", RUN, matcher=before)["hooks"].items()]
    events += hooks("PostToolUse", RUN, matcher=after)["hooks"].items()
    return {"hooks": dict(events[::order])}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("matcher", "executable"), [("Bash", False), ("bash", True)])
def test_a_broken_script_that_hooks_share_is_not_woken_where_it_blocks(world, matcher, executable, order):
    world.write(SETTINGS, sharing(matcher, "Bash", order))
    world.write(SCRIPT, GUARD.removesuffix("fi\n"), executable=executable)
    before = world.snapshot()
    [(_, reason)] = fix(world).held
    assert "PreToolUse hook" in reason
    assert world.snapshot() == before
    assert found(world).count("syntax-error") == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_broken_script_that_hooks_share_is_woken_where_it_cannot_block(world, order):
    world.write(SETTINGS, sharing("bash", "bash", order))
    world.write(SCRIPT, GUARD.removesuffix("fi\n"), executable=True)
    fix(world)
    assert world.settings() == sharing("bash", "Bash", order)


def test_a_path_that_no_file_can_have(world):
    world.write(SETTINGS, json.dumps(hooks("Stop", "./\ud800.sh"))[:-1] + ",}")
    assert [finding.rule.name for finding in fix(world).applied] == ["trailing-comma"]


def test_the_other_fixes_go_ahead_beside_one_that_is_held_back(world):
    value = hooks("PreToolUse", MISSING, matcher="bash")
    value["hooks"] |= hooks("PostToolUse", "true", matcher="edit")["hooks"]
    world.write(SETTINGS, value)
    shown = world.run("doctor", "--fix").stdout
    assert [groups[0]["matcher"] for groups in world.settings()["hooks"].values()] == ["bash", "Edit"]
    assert "Held back: matcher-case" in shown
    assert "gone.py does not exist" in shown


def test_a_chosen_subset(world):
    lay_out(world, example(matcher="bash", timeout=5000) | {LOCAL_SETTINGS: '{"model": "opus",}'})
    fix(world, only=[finding for finding in findings(world) if finding.rule.name != "matcher-case"])
    assert found(world) == ["matcher-case"]


def test_managed_and_plugin_files_are_never_touched(world):
    world.write(SCRIPT, GUARD)
    policy = world.write(world.managed / "managed-settings.json", hooks("PreToolUse", RUN, matcher="bash"))
    world.write("plugin/.claude-plugin/plugin.json", {"name": "mine"})
    world.write("plugin/hooks/hooks.json", hooks("PreToolUse", "true", matcher="bash"))
    before = world.snapshot(), policy.read_bytes()
    for command in ("doctor", "lint"):
        rows = world.json(command, "--unsafe-fixes")["findings"]
        assert [row["fixable"] for row in rows if row["rule"] == "matcher-case"] == [None]
    assert (world.snapshot(), policy.read_bytes()) == before


def test_a_project_cannot_point_a_fix_out_of_itself(world):
    world.write("~/private.sh", GUARD)
    world.write("~/.claude/hooks/mine.sh", GUARD)
    world.write("~/private.json", '{"model": "opus",}')
    world.write(SETTINGS, hooks("PreToolUse", "~/private.sh", "~/.claude/hooks/mine.sh"))
    world.path(LOCAL_SETTINGS).symlink_to(world.path("~/private.json"))
    before = world.snapshot()
    assert len(fix(world).held) == 2  # The linked file is not even read.
    assert world.snapshot() == before


def test_the_users_own_files_are_fixed(world):
    world.write("~/bin/guard.sh", GUARD)
    world.write(USER_SETTINGS, hooks("PreToolUse", "~/bin/guard.sh", matcher="bash"))
    fix(world)
    assert found(world) == []


def test_a_read_only_file_does_not_stop_the_others(world):
    world.write(SETTINGS, '{"model": "opus",}').chmod(0o444)
    world.write(LOCAL_SETTINGS, '{"model": "opus",}')
    [(_, reason)] = fix(world).held
    assert "read-only" in reason
    assert world.settings(LOCAL_SETTINGS) == {"model": "opus"}
