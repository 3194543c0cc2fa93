import json

import pexpect
import pytest

from claude_hooks.doctor.engine import all_rules
from claude_hooks.report import manual
from support.world import LOCAL_SETTINGS, REPOSITORY, SETTINGS, TOOL, hooks

TOKEN = "ghp" + "_" + "aB3dE5gH7jK9" * 3


@pytest.fixture
def broken(world):
    world.write(SETTINGS, hooks("PreToolUse", "true", timeout="30") | {"permissions": {"deny": ["WebFetch"]}})
    return world


def test_text(broken):
    assert broken.run("doctor", PATH="/nowhere").stdout == (
        f"""\
Claude Code (not on PATH), started in {broken.project}
  user     ~/.claude/settings.json      no file
  project  .claude/settings.json        ignored: 1 hook, 1 permission rule lost
  local    .claude/settings.local.json  no file

error[invalid-handler]: "timeout" must be a number, not a string
 --> .claude/settings.json:9:24
  |
9 |             "timeout": "30"
  |                        ^^^^
  = Claude Code ignores this whole file: 1 hook and 1 deny rule are off.
  = fix: write 30 (claude-hooks doctor --fix)

1 error in 1 file. claude-hooks doctor can fix 1 with --fix.
"""
    )


def test_json(broken):
    [row] = broken.json("doctor")["findings"]
    assert row.items() >= {"rule": "invalid-handler", "severity": "error", "effect": "file-dropped"}.items()
    assert (row["file"], row["line"], row["column"], row["fix"]) == (str(broken.path(SETTINGS)), 9, 24, "write 30")


def test_sarif_has_paths_from_the_repository(world):
    world.write("my app/.claude/settings.json", '{"model": 3}')
    log = json.loads(world.run("lint", ".", "--format", "sarif", cwd=world.path("my app")).stdout)
    [run] = log["runs"]
    [result] = run["results"]
    assert log["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "invalid-setting"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20app/.claude/settings.json", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 1, "startColumn": 11, "endLine": 1, "endColumn": 12},
    }


def test_an_annotation_is_one_line_whatever_the_file_holds(world):
    world.write("a,b:c.json", {"a 5%\n::error::b": 1})
    [line] = world.run("lint", "a,b:c.json", "--format", "github").stdout.splitlines()
    assert line.startswith("::notice file=a%2Cb%3Ac.json,line=2,col=3,endColumn=21,title=unknown-key::")
    assert "a 5%25%0A::error::b" in line


@pytest.mark.parametrize("command", ["doctor", "lint"])
@pytest.mark.parametrize("form", ["text", "json", "sarif", "github"])
def test_credentials_and_escape_sequences_stay_off_the_screen(world, command, form):
    value = {"env": {"DB_PASSWORD": "correct-horse-9", "GH": TOKEN}, "odd\x1b[2J": 1, "verbose": "true"}
    world.write(SETTINGS, json.dumps(value | hooks("Stop", "true", matcher="correct-horse-9")))
    done = world.run(command, "--fix", "--format", form)
    assert "shared-secret" in done.stdout
    assert not [piece for piece in ("horse", TOKEN[-12:], "\x1b") if piece in done.stdout + done.stderr]


@pytest.mark.parametrize("before", ["x" * 500, "日本語", TOKEN])
def test_the_marks_stand_under_the_problem(world, before):
    world.write(LOCAL_SETTINGS, f'{{"_a": "{before}",\t"model": 12345, "_b": "{"y" * 300}"}}')
    lines = world.run("lint").stdout.splitlines()
    assert lines[4].index("^" * 5) == lines[3].index("12345") + 3 * (before == "日本語")
    assert len(lines[3]) < 130


@pytest.mark.parametrize(("answer", "runs"), [("y", True), ("n", False)])
def test_run_names_the_hooks_and_asks_on_a_terminal(world, answer, runs):
    world.write(SETTINGS, hooks("Stop", 'touch "$HOME/ran"'))
    child = pexpect.spawn(TOOL[0], [*TOOL[1:], "doctor", "--run"], cwd=world.project, env=world.env, timeout=60)
    child.expect('touch "\\$HOME/ran" on Stop.*Go ahead')
    assert not world.path("~/ran").exists()
    child.sendline(answer)
    child.expect(pexpect.EOF)
    assert world.path("~/ran").exists() == runs


def test_rules(world):
    assert {rule["name"] for rule in world.json("rules")["rules"]} == set(all_rules())
    assert all(name in world.ok("rules").stdout for name in ("matcher-case", "Across layers"))
    assert '"matcher": "bash"' in world.ok("rules", "matcher-case").stdout
    done = world.run("rules", "matchercase")
    assert (done.returncode, "Did you mean matcher-case?" in done.stderr) == (2, True)


def test_the_manuals_page_is_current():
    written = (REPOSITORY / "docs" / "rules.md").read_text(encoding="utf-8")
    assert written == manual.page(), "run: python -m claude_hooks.report.manual > docs/rules.md"
