"""What a command starts, what a guard is, and what is meant as a refusal: judged by structure, in any language."""

import pytest

from claude_hooks.doctor.rules.examples import with_script
from support.diagnosis import found
from support.world import SETTINGS

MESSAGES = ["sudo is not allowed", "Editing package.json is forbidden", "Das ist verboten", "禁止", "x not found"]
READ_SH = "path=$(jq -r .tool_input.file_path)\n"
READ_PY = 'import json, os, sys\npath = json.load(sys.stdin)["tool_input"].get("file_path")\n'
READ_JS = 'const path = JSON.parse(require("fs").readFileSync(0)).tool_input.file_path;\n'
LEAVE = {
    "sh": 'echo "MESSAGE" >&2; exit 1',
    "py": 'print("MESSAGE", file=sys.stderr); sys.exit(1)',
    "js": 'console.error("MESSAGE"); process.exit(1);',
}
VERDICTS = [
    ("sh", READ_SH + "if [[ $path == *package.json ]]; then LEAVE; fi"),
    ("sh", READ_SH + 'case "$(basename "$path")" in package.json) LEAVE;; esac'),
    ("sh", READ_SH + 'name=$(basename "$path")\n[ "$name" != package.json ] || { LEAVE; }'),
    ("sh", READ_SH + "[[ $path == *.json ]] || exit 0\nLEAVE"),
    ("sh", "if jq -e '.tool_input.file_path | test(\"json\")' >/dev/null; then LEAVE; fi"),
    ("py", READ_PY + 'name = os.path.basename(path)\nif name == "package.json":\n    LEAVE'),
    (
        "py",
        READ_PY
        + 'hits = []\nfor end in ("a", "b"):\n    if end in path:\n        hits.append(end)\nif hits:\n    LEAVE',
    ),
    ("sh", READ_SH + 'echo "$path" | grep -q json\nif [ $? -eq 0 ]; then LEAVE; fi'),
    ("py", READ_PY + "if len(path) > 200:\n    LEAVE"),
    ("js", READ_JS + 'if (path.endsWith("package.json")) { LEAVE }'),
]
OWN_ERRORS = [
    ("sh", READ_SH + 'if [ -z "$path" ]; then LEAVE; fi'),
    ("sh", READ_SH + '[ -n "$path" ] || { LEAVE; }'),
    ("sh", READ_SH + '[ -f "$path" ] || { LEAVE; }'),
    ("sh", "command -v jq >/dev/null || { LEAVE; }"),
    ("sh", 'event=$(cat)\nif ! printf %s "$event" | jq empty; then LEAVE; fi'),
    ("py", READ_PY + "if not path:\n    LEAVE"),
    ("py", READ_PY + "if path is None or not os.path.exists(path):\n    LEAVE"),
    ("js", READ_JS + "if (!path) { LEAVE }"),
    ("js", READ_JS + "if (path.length === 0) { LEAVE }"),
    ("sh", READ_SH + 'echo "$path" >> /tmp/edits.log || { LEAVE; }'),
    ("sh", READ_SH + 'if ! curl -sf -d "$path" "$URL"; then LEAVE; fi'),
    ("py", READ_PY + 'import subprocess\nif subprocess.run(["logger", path]).returncode != 0:\n    LEAVE'),
]


def script(suffix, text, message):
    return with_script(
        text.replace("LEAVE", LEAVE[suffix].replace("MESSAGE", message)), matcher="Edit|Write", suffix=suffix
    )


@pytest.mark.parametrize("message", MESSAGES)
@pytest.mark.parametrize(("suffix", "text"), VERDICTS)
def test_exit_1_after_a_test_of_the_call_is_a_refusal(world, suffix, text, message):
    assert "refusal-does-not-block" in found(world, script(suffix, text, message))


@pytest.mark.parametrize(("suffix", "text"), OWN_ERRORS)
def test_exit_1_for_lack_of_something_is_none(world, suffix, text):
    assert "refusal-does-not-block" not in found(world, script(suffix, text, "Das fehlt"))


@pytest.mark.parametrize(
    ("suffix", "text", "is_guard"),
    [
        ("py", READ_PY + 'open("log", "a").write("block" if path else "deny")', False),
        (
            "py",
            'import sys\ntry:\n    open("log", "a").write(sys.stdin.read())\nexcept OSError:\n    sys.exit(2)',
            False,
        ),
        ("sh", 'echo "exit 2 would block" >> log', False),
        ("sh", "command -v jq >/dev/null || exit 2\njq -c . >> log", False),
        ("py", READ_PY + 'ALLOW, BLOCK = 0, 2\nif "a" in path:\n    sys.exit(BLOCK)', True),
        ("js", READ_JS + "const E = Object.freeze({BLOCK: 2});\nif (/a/.test(path)) process.exit(E.BLOCK);", True),
        ("py", READ_PY + 'BLOCK = 2\nif "a" in path:\n    sys.exit(BLOCK)', True),
        ("sh", READ_SH + 'BLOCK=2\n[[ $path == *a* ]] && exit "$BLOCK"', True),
        ("py", READ_PY + 'code = 0\nif "a" in path:\n    code = 2\nsys.exit(code)', True),
        ("py", READ_PY + 'word = "block" if "a" in path else None\nprint(json.dumps({"decision": word}))', True),
        ("py", "import sys\nclass Guard:\n    def check(self):\n        sys.exit(2)\nGuard().check()", True),
        ("sh", "#!/usr/bin/env perl\nexit 2 if <STDIN> =~ /sudo/;", True),
    ],
)
def test_what_a_guard_is(world, suffix, text, is_guard):
    files = with_script(text, matcher="Edit|Write", suffix=suffix)
    files[SETTINGS]["hooks"]["PreToolUse"][0]["hooks"][0]["async"] = True
    assert ("async-guard" in found(world, files)) == is_guard


@pytest.mark.parametrize(
    "wrapper",
    ["timeout -k 2 5", "nice -n 5", "env -u X", "/usr/bin/env -i A=1 nohup", "stdbuf -oL bash", "flock /tmp/a"],
)
def test_a_script_behind_a_wrapper(world, wrapper):
    files = with_script("cat >/dev/null", command=f"{wrapper} {{}}")
    assert found(world, files) == []
    world.path(".claude/hooks/check.sh").unlink()
    assert found(world) == ["missing-script"]


def test_a_script_in_a_shell_behind_a_wrapper(world):
    files = with_script("cat >/dev/null", command="timeout 5 bash -c '{}'")
    assert found(world, files) == []
    world.path(".claude/hooks/check.sh").unlink()
    assert found(world) == ["missing-script"]


def test_a_wrapper_that_is_not_installed(world):
    assert found(world, with_script("cat >/dev/null", command="noglob {}")) == ["missing-program"]
