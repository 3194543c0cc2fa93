import json

import pytest

from claude_hooks.dispatch.matching.firing import Firing
from claude_hooks.dispatch.running import payloads
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.setup import Setup
from claude_hooks.spec.events import EVENTS
from support.world import LOCAL_SETTINGS, REPOSITORY, SETTINGS, USER_SETTINGS, hooks

CASES = [json.loads(line) for line in (REPOSITORY / "tests/cases/firing.jsonl").read_text().splitlines()]
MANAGED = "~/../managed/managed-settings.json"
PLUGIN = "~/.claude/skills/tidy"


def matches(world, event="PreToolUse", subject=None, given=None, start=".", active=()):
    start = world.path(start).resolve()
    firing = Firing(Setup(Places.at(Machine.detect(world.env), start)))
    return firing.for_call(EVENTS[event], payloads.build(EVENTS[event], start, subject, given), active)


def causes(world, *call, **options):
    return {match.hook.action: match.off and match.off.kind for match in matches(world, *call, **options)}


def skill(settings, head="description: d"):
    return f"---\n{head}\nhooks: {json.dumps(settings['hooks'])}\n---\nText\n"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_cases_recorded_from_the_real_client(world, case):
    for name, content in case["files"].items():
        world.write(name.removeprefix("project/").replace("home/", "~/"), content)
    for call in case["calls"]:
        given = json.loads(json.dumps(call["input"]).replace("{project}", str(world.project)))
        found = matches(world, call["event"], call["tool"], given, case["cwd"])
        assert sorted(match.hook.action for match in found if match.fires) == call["fired"]


def test_each_reason_names_its_place(world):
    world.write(USER_SETTINGS, hooks("PreToolUse", "twin", matcher="Bash"))
    world.write(SETTINGS, hooks("PreToolUse", "above"))
    world.write(f"sub/{SETTINGS}", hooks("PreToolUse", "broken", timeout="3"))
    groups = [hooks("PreToolUse", "twin"), hooks("PreToolUse", "case", matcher="bash")]
    groups.append(hooks("PreToolUse", "narrow", **{"if": "Bash(npm *)"}))
    world.write(LOCAL_SETTINGS, {"hooks": {"PreToolUse": [group["hooks"]["PreToolUse"][0] for group in groups]}})
    text = world.ok("explain", "PreToolUse", "--command", "git push", "--project", "sub").stdout
    assert "PreToolUse Bash: git push" in text
    assert f"only when it is started in {world.project}" in text
    assert 'dropped by .claude/settings.json:9: "timeout" must be a number' in text
    assert "settings.local.json:6 runs instead" in text
    assert 'case-sensitive, and "bash" is not "Bash"; try "Bash"' in text
    assert "Bash(npm *), does not match this command" in text
    assert "1 of 6 handlers would run" in text


def test_json_and_short_forms(world):
    settings = hooks("PostToolUse", "touch ran", matcher="Edit|Write", **{"if": "Write(src/**)"})
    world.write(SETTINGS, settings)
    [entry] = world.json("explain", "PostToolUse", "--file", "src/a.py")["handlers"]
    assert (entry["fires"], entry["layer"], entry["line"]) == (True, "project", 7)
    assert entry["handler"] == settings["hooks"]["PostToolUse"][0]["hooks"][0]
    assert not world.path("ran").exists()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["PreTooluse"], "Did you mean PreToolUse?"),
        (["PreToolUse", "Bash", "--file", "a"], "has no field file_path"),
        (["PreToolUse", "Bash", "--set", "comand=a"], "Did you mean command?"),
        (["PreToolUse", "--input", "{"], "not valid JSON"),
        (["PreToolUse", "--payload", "none.json"], "none.json: no such file"),
        (["PreToolUse", "--active", "x"], "no skill or agent"),
    ],
)
def test_wrong_usage(world, args, message):
    done = world.run("explain", *args)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_what_hides_a_hook_is_warned_of(world):
    world.write(SETTINGS, hooks("preToolUse", "a"))
    world.write(LOCAL_SETTINGS, "{]")
    warnings = world.ok("explain", "PreToolUse", "bash").stderr
    assert "Did you mean Bash?" in warnings
    assert "the event is spelled PreToolUse" in warnings
    assert "settings.local.json:1: Claude Code drops this whole file" in warnings


def test_an_odd_subject_is_warned_of(world):
    assert "Did you mean startup?" in world.ok("explain", "SessionStart", "startp").stderr
    assert "has no subject" in world.ok("explain", "Stop", "Bash").stderr


def test_a_disabled_hook_is_shown(world):
    world.write(SETTINGS, hooks("Stop", "true"))
    world.ok("disable", world.json("explain", "Stop")["handlers"][0]["id"])
    [entry] = world.json("explain", "Stop")["handlers"]
    assert (entry["fires"], entry["enabled"]) == (False, False)


def test_a_catastrophic_regex_is_reported(world):
    world.write(SETTINGS, hooks("PreToolUse", "a", matcher=r"^(\w+)+!"))
    [entry] = world.json("explain", "PreToolUse", "mcp__github__create_pull_request_review_comment")["handlers"]
    assert entry["cause"] == "slow-regex"


@pytest.mark.parametrize(
    ("managed", "project", "running"),
    [
        ({}, {}, "managed project plugin skill"),
        ({}, {"disableAllHooks": True}, "managed"),
        ({"enabledPlugins": {"tidy@skills-dir": True}}, {"disableAllHooks": True}, "managed plugin"),
        ({"disableAllHooks": True}, {}, ""),
        ({"allowManagedHooksOnly": True}, {}, "managed"),
        ({"allowManagedHooksOnly": "yes"}, {}, "managed"),
        ({}, {"allowManagedHooksOnly": True}, "managed project plugin skill"),
        ({"strictPluginOnlyCustomization": ["hooks"]}, {}, "managed plugin"),
        ({"strictPluginOnlyCustomization": ["mcp"]}, {}, "managed project plugin skill"),
    ],
)
def test_switches(world, managed, project, running):
    world.write(MANAGED, hooks("Stop", "managed") | managed)
    world.write(SETTINGS, hooks("Stop", "project") | project)
    world.write(f"{PLUGIN}/.claude-plugin/plugin.json", {"name": "tidy"} | hooks("Stop", "plugin"))
    world.write(".claude/skills/ship/SKILL.md", skill(hooks("Stop", "skill")))
    assert {name for name, cause in causes(world, "Stop", active=["ship"]).items() if not cause} == set(running.split())


def test_the_http_allowlist_spares_managed_hooks_unless_managed_settings_set_it(world):
    def posts(*urls):
        return {"hooks": {"Stop": [{"hooks": [{"type": "http", "url": url} for url in urls]}]}}

    world.write(MANAGED, posts("http://m/"))
    world.write(SETTINGS, posts("http://a/x", "http://b/x") | {"allowedHttpHookUrls": ["http://a/*"]})
    assert causes(world, "Stop") == {"http://a/x": None, "http://b/x": "url-not-allowed", "http://m/": None}
    world.write(MANAGED, posts("http://m/") | {"allowedHttpHookUrls": []})
    assert causes(world, "Stop")["http://m/"] == "url-not-allowed"


def test_a_copy_is_off_for_good_only_if_the_winner_covers_its_matcher(world):
    world.write(USER_SETTINGS, hooks("PreToolUse", "a", matcher="Edit"))
    world.write(SETTINGS, hooks("PreToolUse", "a", matcher="Bash"))
    world.write(LOCAL_SETTINGS, hooks("PreToolUse", "a", matcher="Bash"))
    firing = Firing(Setup(Places.at(Machine.detect(world.env), world.project)))
    assert [off and off.instead.source.layer for off in map(firing.why_off, firing.hooks)] == [None, "local", None]


@pytest.mark.parametrize(
    ("event", "matcher", "subject"),
    [
        ("FileChanged", ".envrc", "deep/.envrc"),
        ("PreModelSwitch", "claude-opus-5-6", "opus[1m]"),
        ("PreModelSwitch", "claude-opus-5-6", "unknown-model"),
        ("Notification", "idle_prompt", "idle_prompt"),
    ],
)
def test_each_event_has_its_own_subject(world, event, matcher, subject):
    world.write(SETTINGS, hooks(event, "a", matcher=matcher))
    assert causes(world, event, subject) == {"a": None}


def test_a_broken_guard_costs_the_whole_plugin(world):
    world.write(f"{PLUGIN}/.claude-plugin/plugin.json", {"name": "tidy", "hooks": [hooks("Stop", "a")["hooks"]]})
    [match] = matches(world, "Stop")
    assert (match.fires, match.hook.line) == (True, 8)
    world.write(f"{PLUGIN}/hooks/hooks.json", hooks("PreToolUse", "b")["hooks"])
    assert "its plugin is dropped by ~/.claude/skills/tidy/hooks/hooks.json" in matches(world, "Stop")[0].reason


def test_frontmatter_as_people_save_it(world):
    lines = ["---", "description: Use when: asked", "hooks:", "\tStop:", "\t\t- hooks:", "\t\t\t\t- type: command"]
    world.write(".claude/skills/ship/SKILL.md", "\ufeff" + "\r\n".join([*lines, "\t\t\t\t  command: é", "---"]))
    [match] = matches(world, "Stop", active=["ship"])
    assert (match.fires, match.hook.action, match.hook.line) == (True, "é", 6)
    assert causes(world, "Stop") == {"é": "inactive"}


def test_a_project_agent_needs_trust_and_its_stop_is_subagent_stop(world):
    world.write(".claude/agents/a.md", skill(hooks("Stop", "a"), "name: helper\ndescription: d"))
    assert causes(world, "SubagentStop", "helper", active=["helper"]) == {"a": "not-loaded"}
    world.write("~/.claude.json", {"projects": {str(world.project): {"hasTrustDialogAccepted": True}}})
    assert causes(world, "SubagentStop", "helper", active=["helper"]) == {"a": None}


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    "head", [BOMB + "hooks: *a29", "hooks: &a [*a]", "hooks: [", "hooks: " + "[" * 5000, "hooks: \0"], ids=range(5)
)
def test_hostile_frontmatter_is_reported(world, head):
    world.write(".claude/skills/ship/SKILL.md", f"---\n{head}\n---\n")
    assert "SKILL.md" in world.ok("explain", "Stop").stderr


def test_a_file_is_named_from_the_current_folder(world):
    world.write(SETTINGS, hooks("PostToolUse", "true", **{"if": "Edit(web/src/**)"}))
    folder = world.write("web/src/a.ts", "").parent
    assert world.json("explain", "PostToolUse", "Edit", "--file", "a.ts", cwd=folder)["handlers"][0]["fires"]
