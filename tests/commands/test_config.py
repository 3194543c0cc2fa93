import json

import pytest

from support.world import LOCAL_SETTINGS, REPOSITORY, SETTINGS, USER_SETTINGS, hooks

RECORDED = [json.loads(line) for line in (REPOSITORY / "tests/cases/merging.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case["id"])
def test_merging_as_recorded_from_the_agent_sdk(world, case):
    for name, value in case["files"].items():
        world.write(name.removeprefix("project/").replace("home/", "~/"), value)
    assert world.json("config", "show") == case["merged"]


def test_merging_exceptions(world):
    world.write(USER_SETTINGS, {"disableAllHooks": True, "maxEffortLevel": "low", "env": {"A": 1}} | hooks("Stop", "a"))
    world.write(SETTINGS, {"disableAllHooks": False, "maxEffortLevel": "high", "autoMode": {}} | hooks("Stop", "a"))
    twice = {"Stop": hooks("Stop", "a")["hooks"]["Stop"] * 2}
    assert world.json("config", "show") == {
        "disableAllHooks": True,
        "maxEffortLevel": "low",
        "env": {"A": "1"},
        "hooks": twice,
    }


def test_origins_name_each_value_and_item(world):
    world.write(USER_SETTINGS, {"model": "haiku", "permissions": {"deny": ["Read(a)"]}})
    world.write(LOCAL_SETTINGS, {"permissions": {"deny": ["Read(b)", "Read(a)"]}, "model": "opus"})
    found = world.json("config", "show", "--show-origin")["origins"]
    assert [(each["key"], each["layer"], each["line"]) for each in found] == [
        ("model", "local", 8),
        ("permissions.deny[0]", "user", 5),
        ("permissions.deny[1]", "local", 4),
    ]
    assert 'overridden: "haiku"' in world.ok("config", "get", "model").stdout
    assert world.json("config", "get", "permissions.deny[1]")["origins"][0]["layer"] == "local"
    assert "Did you mean model?" in world.run("config", "get", "modle").stderr


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("model", "3", {"model": "3"}),
        ("cleanupPeriodDays", "30", {"cleanupPeriodDays": 30}),
        ("disableAllHooks", "False", {"disableAllHooks": False}),
        ("env.LEVEL", "1", {"env": {"LEVEL": "1"}}),
        ("env.FLAGS", "-O2", {"env": {"FLAGS": "-O2"}}),
        ("enabledPlugins.a@example.com", "true", {"enabledPlugins": {"a@example.com": True}}),
        ("fallbackModel", "haiku", {"fallbackModel": ["haiku"]}),
        ("sandbox.network.httpProxyPort", "80", {"sandbox": {"network": {"httpProxyPort": 80}}}),
        ('future."a.b"', '{"c": [1]}', {"future": {"a.b": {"c": [1]}}}),
    ],
)
def test_values_take_the_keys_type_and_unset_takes_them_back(world, key, text, expected):
    world.write(SETTINGS, "{}\n")
    world.ok("config", "set", key, text)
    assert world.settings() == expected
    world.ok("config", "unset", key)
    assert world.read(SETTINGS) == "{}\n"


def test_lists(world):
    text = '{"permissions": {"deny": ["Read(a)"]}, "allowedHttpHookUrls": ["x"]}'
    world.write(SETTINGS, text)
    world.ok("config", "add", "permissions.deny", "Read(./.env)", "Read(a)")
    assert world.read(SETTINGS) == text.replace('"Read(a)"', '"Read(a)", "Read(./.env)"')
    world.ok("config", "remove", "permissions.deny", "Read(./.env)")
    assert world.read(SETTINGS) == text
    world.ok("config", "remove", "allowedHttpHookUrls", "x")
    assert world.settings()["allowedHttpHookUrls"] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["set", "permissions.defaultMode", "yolo"], "whole file"),
        (["set", "cleanupPeriodDays", "soon"], "whole number"),
        (["set", "statusLine.command", "x"], '"type"'),
        (["set", "hooks.PreToolUse.0.hooks.0.timeout", "0"], "above 0"),
        (["set", "permisions.deny", "x"], "Did you mean permissions.deny?"),
        (["set", "permissions.deny", "Read(b)"], "config add"),
        (["add", "permissions.deny", "bash(ls"], "parenthesis"),
        (["add", "model", "opus"], "not a list"),
        (["remove", "permissions.deny", "Read(aa)"], "Did you mean Read(a)?"),
    ],
    ids=str,
)
def test_refusals(world, arguments, words):
    world.write(SETTINGS, {"permissions": {"deny": ["Read(a)"]}} | hooks("PreToolUse", "true"))
    before = world.snapshot()
    done = world.run("config", *arguments)
    assert (done.returncode, words in done.stderr) == (1, True), done.stderr
    assert world.snapshot() == before


def test_a_dropped_file_is_repaired_one_value_at_a_time(world):
    world.write(SETTINGS, {"model": 3, "verbose": "yes"})
    assert "still ignores" in world.ok("config", "set", "model", "opus").stderr
    assert world.ok("config", "unset", "verbose").stderr == ""
    assert world.json("config", "show") == {"model": "opus"}


def test_warnings_where_a_value_has_no_effect(world):
    world.write(LOCAL_SETTINGS, {"model": "opus"})
    assert "local scope overrides it" in world.ok("config", "set", "model", "haiku").stderr
    assert "only in: managed" in world.ok("config", "set", "allowManagedHooksOnly", "true").stderr
    assert "--scope user" in world.ok("config", "set", "permissions.defaultMode", "bypassPermissions").stderr


def test_credentials_are_masked_in_every_output(world):
    secrets = ["hunter2-by-name", "ghp_" + "a1B2" * 9, "header-secret-value", "url-password"]
    handler = {"type": "http", "url": f"http://me:{secrets[3]}@localhost:1/", "headers": {"X-Api-Key": secrets[2]}}
    value = {
        "env": {"DB_PASSWORD": secrets[0], "OTHER": secrets[1], "LEVEL": "1"},
        "hooks": {"Stop": [{"hooks": [handler]}]},
    }
    value["hooks"] |= hooks("SessionStart", 'echo "$DB_PASSWORD"')["hooks"]
    world.write(SETTINGS, json.dumps(value))
    commands = [
        ["config", "show"],
        ["config", "show", "--show-origin"],
        ["config", "get", "env"],
        ["list"],
        ["doctor"],
        ["explain", "Stop"],
        ["test", "SessionStart"],
        ["lint"],
    ]
    commands += [[*command, "--format", "json"] for command in commands]
    commands += [
        ["add", "lint", "--dry-run"],
        ["config", "set", "env.DB_PASSWORD", secrets[0] + "2"],
        ["undo", "--dry-run"],
    ]
    for command in commands:
        done = world.run(*command)
        assert done.stdout
        assert [secret for secret in secrets if secret in done.stdout + done.stderr] == [], command
    assert world.json("config", "show")["env"]["LEVEL"] == "1"
    assert secrets[1] in world.ok("config", "show", "--show-secrets").stdout


def test_a_mistyped_key_is_written_with_a_suggestion(world):
    assert "Did you mean model?" in world.ok("config", "set", "modle", "opus").stderr


def test_half_an_object_is_refused_with_the_way_to_set_it(world):
    assert "all of statusLine at once" in world.run("config", "set", "statusLine.command", "date").stderr


def test_a_credential_among_the_arguments_of_a_handler_is_masked(world):
    handler = {"type": "command", "command": "report", "args": ["--api-key", "hunter2-abc", "--level", "verbose"]}
    world.write(SETTINGS, {"hooks": {"Stop": [{"hooks": [handler]}]}})
    assert world.json("list")["handlers"][0]["handler"]["args"] == ["--api-key", "***", "--level", "verbose"]
    assert "hunter2" not in world.ok("config", "unset", "hooks", "--dry-run").stdout


def test_a_credential_that_reads_like_a_placeholder_is_masked_by_its_name(world):
    world.write(SETTINGS, {"env": {"API_TOKEN": "your-example-token", "LEVEL": "example"}})
    assert world.json("config", "show") == {"env": {"API_TOKEN": "***", "LEVEL": "example"}}
