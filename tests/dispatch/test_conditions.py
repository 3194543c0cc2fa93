import pytest
from hypothesis import given
from hypothesis import strategies as st

from claude_hooks.dispatch.matching import regexes
from claude_hooks.dispatch.matching.conditions import ToolCall, why_never_holds
from claude_hooks.spec.events import EVENTS
from support.world import SETTINGS

# What the client makes of a command shows in which of these rules hold.
RULES = ["Bash(git *)", "Bash(git status)", "Bash(other *)", "Bash(other thing)"]
SEEN, MISSED, UNCLEAR, NAMES_ONLY = RULES[:2], [], RULES, [RULES[1], RULES[3]]
COMMANDS = {
    **dict.fromkeys(["A=1 git status", "sudo -u x git status", "/usr/bin/env -i A=1 git status"], SEEN),
    **dict.fromkeys(["timeout -k 1 5s nice git status", "xargs -I {} git status", "flock f -c 'git status'"], SEEN),
    **dict.fromkeys(["g\\it 'status' > out", "(git status) | cat", "ls\ngit status # note", "X=status; git $X"], SEEN),
    **dict.fromkeys(['echo "at $(git status)"', "if ls; then git status; fi", 'git status > "$HOME/x"'], SEEN),
    **dict.fromkeys(["/usr/bin/git status", "bash -c 'git status'", "eval git status", "command -v git"], MISSED),
    **dict.fromkeys(["nice env git status", "ls $HOME", "cat <<'E'\ngit status\nE", "[[ -f x ]]", "# git"], MISSED),
    **dict.fromkeys(["{ ls; }", "ls {a,b}", 'ls "$X"', "ls ${HOME}", "ls a\\ b", "cat <<E\nx\nE", "ls &&"], UNCLEAR),
    **dict.fromkeys(["for f in a; do ls $f; done", "ls $X; ls", "python3 $X", "ls; X=a; ls $X", "ls > f # x"], UNCLEAR),
    **dict.fromkeys(["ls $X", "echo $(pwd)/x", 'echo "`pwd`"'], NAMES_ONLY),
    "git commit -m \"$(cat <<'E'\na\nb\nE\n)\"": RULES[:1],
}


def holds(rule, tool, tool_input, cwd="/home/me/app", home="/home/me", platform="linux"):
    return ToolCall(tool, tool_input, cwd, home, platform).why_not(rule) is None


@pytest.mark.parametrize(("command", "expected"), COMMANDS.items())
def test_commands(command, expected):
    assert [rule for rule in RULES if holds(rule, "Bash", {"command": command})] == expected


@pytest.mark.client
def test_the_real_client_agrees_on_the_commands(world):
    handlers = [{"type": "command", "command": f"echo '{rule}'", "if": rule} for rule in RULES]
    # The last handler denies every call, so that none is carried out.
    world.write(SETTINGS, {"hooks": {"PreToolUse": [{"hooks": [*handlers, {"type": "command", "command": "exit 2"}]}]}})
    ran = world.client(*[("Bash", {"command": command}) for command in COMMANDS])["hooks"]
    said = [{hook["stdout"].strip() for hook in ran if hook["call"] == number} for number in range(len(COMMANDS))]
    assert {
        command: [r for r in RULES if r in rules] for command, rules in zip(COMMANDS, said, strict=True)
    } == COMMANDS


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("*.PY", "/home/me/app/src/a.py", True),
        ("*.py", "/etc/a.py", True),
        ("a.py", "/etc/a.py", False),
        ("src/*", "/home/me/app/src/d/c.ts", True),
        ("src/**", "/home/me/app/pkg/src/e", False),
        ("./src", "/home/me/app/pkg/src/e", True),
        ("/a.py", "/home/me/app/sub/a.py", False),
        ("/home/me/app/*.py", "/home/me/app/a.py", False),
        ("//home/me/app/*.py", "/home/me/app/a.py", True),
        ("~/.ssh/**", "~/.ssh/key", True),
        ("../**", "/home/me/a", False),
        ("*.{py,ts}", "/home/me/app/a.py", False),
        ("a\\", "/home/me/app/a", False),
    ],
)
def test_paths(pattern, path, expected):
    assert holds(f"Write({pattern})", "Write", {"file_path": path}) is expected


@pytest.mark.parametrize(
    ("rule", "tool", "tool_input", "expected"),
    [
        ("Edit(*.py)", "Write", {"file_path": "a.py"}, False),
        ("Task", "Agent", {}, True),
        ("Agent(Explore)", "Agent", {"subagent_type": "Explore"}, False),
        ("WebFetch(domain:example.com)", "WebFetch", {"url": "https://example.com"}, False),
        ("mcp__x", "mcp__x__y", {}, False),
        ("mcp__x__y(*)", "mcp__x__y", {}, True),
        ("Grep(TODO*)", "Grep", {"pattern": "TODO: x"}, True),
        ("Bash(git:*)", "Monitor", {"command": "git status"}, True),
        ("PowerShell(remove-item *)", "PowerShell", {"command": "ls; Remove-Item x"}, True),
    ],
)
def test_other_tools(rule, tool, tool_input, expected):
    assert holds(rule, tool, tool_input) is expected


@pytest.mark.parametrize("pattern", ["src/**", "//c/app/src/*.py"])
def test_windows_paths_are_compared_in_posix_form(pattern):
    assert holds(f"Edit({pattern})", "Edit", {"file_path": r"C:\app\src\a.py"}, r"C:\app", r"C:\Users\me", "win32")


def test_rules_that_never_hold():
    never = ["Edit|Write", "git *", "Bash(git *", "bash(ls)", "mcp__x", "mcp__x__*", "Agent(x)", "MultiEdit"]
    might = ["", "Bash(git *)", "Task", "FutureTool", "mcp__x__y"]
    assert [rule for rule in never + might if why_never_holds(EVENTS["PreToolUse"], rule)] == never
    assert why_never_holds(EVENTS["Stop"], "Bash")


PIECES = (
    "git X= $X \" ' $( ) ` ; && | < > << <<< { } [[ ]] [ ] for in do done if then fi \n # \\ * env ( é \ud800 export"
)


@given(st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " "]), max_size=14).map("".join))
def test_any_text_is_a_command_a_path_and_a_pattern(text):
    assert holds("Bash(*)", "Bash", {"command": text})
    for tool, field in (("Bash", "command"), ("Write", "file_path")):
        assert holds(f"{tool}({text})", tool, {field: text}) in (True, False)


def test_a_pattern_full_of_stars_ends(monkeypatch):
    monkeypatch.setattr(regexes, "_worker", regexes._Worker())
    assert holds("Write(/**/s*/**/*.t*.*s)", "Write", {"file_path": "src/d/a.test.ts"})
    assert not holds("Bash(" + "*a" * 60 + "b)", "Bash", {"command": "a" * 5000})
    assert not holds("Write(" + "*a" * 30 + "b)", "Write", {"file_path": "a" * 200})
    assert not holds("Write(" + "**/a/" * 20 + "b)", "Write", {"file_path": "a/" * 60 + "c"})
