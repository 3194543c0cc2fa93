"""No command prints a credential, in any format, and ordinary values stay readable."""

import json

import pytest

from support.world import SETTINGS, hooks

KEY_LINES = ["q7Zr2Lw9Xc4Vb8Nm3Kd6Hs1Tg5Yp0Uf" * 2 + "Aa", "Zk3/Hs1Tg5Yp0Ufq7Zr2Lw9Xc4Vb8N+" * 2 + "Bb", "Tg5Yq=="]
PRIVATE_KEY = "\n".join(["-----BEGIN PRIVATE " + "KEY-----", *KEY_LINES, "-----END PRIVATE " + "KEY-----"])
SECRET_VARIABLES = {
    "KEY": "zq1",
    "PASS": "zq2",
    "ADMIN_PW": "zq3",
    "DB_PASS_PROD": "zq4",
    "OPENAI_KEY2": "zq5 and more",
    "OTEL_EXPORTER_OTLP_HEADERS": "x-honeycomb-team=zq6,x-honeycomb-dataset=shown-1",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Team: shown-2\nX-Gateway: zq7Hs1Tg5Yp0",
    "SIGNING": PRIVATE_KEY,
}
ORDINARY_VARIABLES = {"KEYBOARD": "shown-3", "BYPASS": "shown-4", "CACHE_KEY": "shown-5", "PASS_LIMIT": "shown-6"}
HANDLERS = [
    {"type": "command", "command": "./report", "args": ["--password", "zq8", "--level", "shown-7"]},
    {"type": "command", "command": "mysql", "args": ["-u", "shown-8", "-pzq9"]},
    {"type": "command", "command": "sshpass", "args": ["-p", "zq10", "ssh"]},
    {"type": "command", "command": "./report --pass zq11 --token=zq12 ${TOKEN:-zq13}"},
    {"type": "command", "command": "curl -d 'pwd=zq41' -b 'session=zq42' localhost; echo zq43 | sudo -S true"},
    {"type": "command", "command": "./report 'Server=a;Uid=b;Pwd=zq44;' https://zq45abcdef@o1.ingest.sentry.io/1"},
    {"type": "command", "command": "python3 -c \"mail.login('me', 'zq46'); get(url, auth=('me', 'zq47'))\""},
    {"type": "http", "url": "http://localhost:1/", "headers": {"X-Gateway": "zq14Hs1Tg5Yp", "Accept": "shown-9"}},
    {"type": "mcp_tool", "server": "a", "tool": "b", "input": {"password": "zq15", "key": "shown-10"}},
]
VALUE = {
    "apiKeyHelper": "echo zq16",
    "awsCredentialExport": "printf '%s' \"zq17\"",
    "otelHeadersHelper": "cat ~/shown-11 || echo 'shown-12' >&2",
    "pluginConfigs": {"a@b": {"options": {"api_token": "zq18"}}},
    "env": SECRET_VARIABLES | ORDINARY_VARIABLES,
    "hooks": {"Stop": [{"hooks": HANDLERS}]},
}
READERS = [
    ["config", "show"],
    ["config", "show", "--show-origin"],
    ["config", "get", "env"],
    ["config", "get", "apiKeyHelper"],
    ["config", "get", "hooks.Stop[0].hooks[0].args[1]"],
    ["config", "get", "hooks.Stop[0].hooks[1].args"],
    ["list"],
    ["explain", "Stop"],
    ["doctor"],
    ["lint"],
]


def output(world, *command):
    done = world.run(*command)
    assert done.stdout, done.stderr
    return done.stdout + done.stderr


def assert_masked(text):
    assert [line for line in text.splitlines() if "zq" in line or any(part in line for part in KEY_LINES)] == []


@pytest.mark.parametrize("indent", [None, 2])
def test_no_command_prints_a_credential(world, indent):
    world.write(SETTINGS, json.dumps(VALUE, indent=indent))
    commands = [*READERS, *([*command, "--format", "json"] for command in READERS)]
    commands += [["lint", "--format", "sarif"], ["lint", "--format", "github"]]
    commands += [["config", "unset", key, "--dry-run"] for key in VALUE]
    for command in commands:
        assert_masked(output(world, *command))


def test_ordinary_values_are_shown(world):
    world.write(SETTINGS, VALUE)
    diffs = "".join(output(world, "config", "unset", key, "--dry-run") for key in VALUE)
    for text in (output(world, "config", "show"), diffs):
        assert [number for number in range(1, 13) if f"shown-{number}" not in text] == []


def test_a_short_credential_does_not_hide_the_same_word_elsewhere(world):
    world.write(SETTINGS, {"env": {"PASS": "opus"}, "model": "opus"})
    assert world.json("config", "show") == {"env": {"PASS": "***"}, "model": "opus"}


def test_a_disabled_hook_is_masked_too(world):
    world.write(SETTINGS, {"hooks": {"Stop": [{"hooks": [HANDLERS[0] | {"args": ["--password", "a zq"]}]}]}})
    name = world.json("list")["handlers"][0]["id"]
    for command in (["disable", name], ["list"], ["explain", "Stop"], ["enable", name, "--dry-run"], ["remove", name]):
        assert_masked(output(world, *command))


def test_a_file_that_is_not_json_is_masked_in_excerpts(world):
    for text in ('{"apiKeyHelper": "echo zq1" x}', '{"args": ["--password",\n "zq2" x]}', '{"env": {"KEY": "zq3" x'):
        world.write(SETTINGS, text)
        shown = output(world, "lint")
        assert "***" in shown
        assert_masked(shown)


def test_a_private_key_in_a_script_stays_out_of_diffs(world):
    script = world.write("~/a.sh", f"#!/bin/sh\ncat > key <<END\n{PRIVATE_KEY}\nEND\n")
    shown = output(world, "add", "--script", script, "--event", "Stop", "--scope", "local", "--dry-run")
    assert_masked(shown)
    world.write("~/.claude/hooks/a.sh", script.read_text(), executable=True)
    world.write("~/.claude/settings.json", hooks("Stop", "~/.claude/hooks/a.sh"))
    shown = output(world, "move", world.json("list")["handlers"][0]["id"], "--to", "local", "--dry-run")
    assert "-cat > key <<END\n" in shown and "\n-***\n-***\n-***\n" in shown
    assert_masked(shown)


def test_a_changed_credential_shows_as_a_change(world):
    world.write(SETTINGS, {"apiKeyHelper": "echo zq1"})
    shown = output(world, "config", "set", "apiKeyHelper", "echo zq2", "--dry-run")
    assert '@@ -1,3 +1,3 @@\n {\n-  "apiKeyHelper": "echo ***"\n+  "apiKeyHelper": "echo ***"\n }' in shown


def test_undo_does_not_repeat_an_argument(world):
    world.ok("add", "--command", "echo", "--arg", "--password", "--arg", "zq1", "--event", "Stop", "--scope", "local")
    assert_masked(output(world, "undo"))
