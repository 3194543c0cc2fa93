"""Every verdict here was taken from the real client, and the last test asks it again."""

import json
from pathlib import Path

import pytest

from claude_hooks.files import DISK, Text
from claude_hooks.settings.source import Source
from claude_hooks.spec.keys import KEYS
from claude_hooks.spec.schema import key_schema
from support.world import SETTINGS, USER_SETTINGS, hooks

GROUPS = [{"hooks": [{"type": "command", "command": "true"}]}]


def guard(**handler):
    return {"hooks": {"PreToolUse": [{"hooks": [handler]}]}}


LOADS = [
    {"env": {"A": [1], "B": None}, "hooks": None, "unknown": 1, "effortLevel": "bogus"},
    {"permissions": {"allow": [3, "bash(ls"]}},
    {"Stop": GROUPS, "PreToolUse": [], "off": {"Stop": GROUPS}, "mcpServers": {"a": {"PreToolUse": GROUPS}}},
    {"hooks": {"preToolUse": GROUPS, "PreToolUse": None, "Stop": "x", "PostToolUse": [{"type": "command"}]}},
    {"a": {"b": {"c": {"d": {"e": {"PreToolUse": GROUPS}}}}}},
    {"extraKnownMarketplaces": {"a": {"source": {"source": "github"}}, "b": 3}},
    {"hooks": "x"},
    guard(type="http", url="localhost:80/x", enabled=False),
]
DROPPED = [
    {"model": None},
    {"permissions": {"defaultMode": "yolo"}},
    {"statusLine": {"command": "x"}},
    {"cleanupPeriodDays": 1.5},
    {"enabledPlugins": {"a@b": "true"}},
    {"sandbox": {"network": {"allowedDomains": "x"}}},
    {"strictKnownMarketplaces": [{"source": "github"}]},
    {"extraKnownMarketplaces": {"a": {"source": {"source": "local", "path": "x"}}}},
    {"PreToolUse": GROUPS},
    {"stop": GROUPS},
    {"permissions": {"hooks": {"PreToolUse": GROUPS}}},
    {"hooks": {"hooks": {"PreToolUse": GROUPS}}},
    {"hooks": {"Stop": [{"hooks": [], "PreToolUse": GROUPS}]}},
    {"hooks": [{"event": "Stop"}]},
    {"hooks": {"PreToolUse": "x"}},
    {"hooks": {"PermissionRequest": [{"type": "command", "command": "x"}]}},
    guard(type="command", command="x", timeout="30"),
    guard(type="http", url="http://localhost:$PORT/x"),
    guard(command="x"),
]
ENV = '{"env": {"A": "é"}}'
SAVED = [
    (b"", True),
    (ENV.encode("utf-8-sig"), True),
    (b"\xff\xfe" + ENV.encode("utf-16-le"), True),
    (ENV.encode("latin-1"), True),
    (b"\xfe\xff" + ENV.encode("utf-16-be"), False),
    (ENV.encode("utf-16-le"), False),
    (ENV.encode() + b" " * 2**21, False),
]


def source(value, layer="project"):
    return Source(layer, Path("settings.json"), Text(json.dumps(value, indent=2)))


@pytest.mark.parametrize("value", LOADS + DROPPED, ids=str)
def test_whether_the_file_loads(value):
    assert bool(source(value).dropped_by) == (value in DROPPED)


@pytest.mark.parametrize(("data", "loads"), SAVED, ids=range(len(SAVED)))
def test_ways_of_saving(world, data, loads):
    assert (Source.read("project", world.write(SETTINGS, data), DISK).dropped_by is None) == loads


def test_a_fault_has_its_position_and_plain_words():
    read = source(guard(type="command", command="x", timeout="30"))
    assert read.dropped_by.message == '"timeout" must be a number, not a string'
    assert read.position(read.dropped_by) == (9, 24)
    assert read.settings == {}


def test_elsewhere_only_the_bad_handler_goes():
    value = hooks("Stop", "good", "bad")
    value["hooks"]["Stop"][0]["hooks"][1]["timeout"] = 0
    assert source(value).settings == hooks("Stop", "good")


def test_managed_settings_lose_only_the_bad_value():
    assert source({"model": 3, "verbose": True}, "managed").settings == {"verbose": True}


def test_every_key_has_a_valid_schema():
    import jsonschema

    for name in KEYS:
        jsonschema.Draft7Validator.check_schema(key_schema(name))


@pytest.mark.client
@pytest.mark.parametrize("value", LOADS + DROPPED, ids=str)
def test_the_real_client_agrees(world, value):
    world.write(USER_SETTINGS, hooks("SessionStart", 'echo "$LOADED"'))
    world.write(SETTINGS, value | {"env": value.get("env", {}) | {"LOADED": "yes"}})
    assert (world.client()["hooks"][0]["stdout"] == "yes\n") == (value in LOADS)
