"""The wizard in a real pseudo-terminal of 80 by 24."""

import io
import json
import re
import shlex

import pexpect
import pytest

from support import needs
from support.world import LOCAL_SETTINGS, SETTINGS, TOOL, World, hooks

ENTER, DOWN, CTRL_C = "\r", "\x1b[B", "\x03"
PYTHON = {"pyproject.toml": '[tool.ruff.lint]\nselect = ["F"]\n'}
MONOREPO = {
    "package.json": {"private": True, "workspaces": ["packages/*"]},
    "packages/web/package.json": {"name": "web", "scripts": {"test": 'echo "Error: no test specified" && exit 1'}},
    "packages/web/tsconfig.json": {},
    "packages/web/eslint.config.mjs": 'export default [{ files: ["**/*.ts"], rules: { "no-undef": "error" } }];\n',
}


class Terminal:
    def __init__(self, world, *arguments, **env):
        env = world.env | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | env
        self.child = pexpect.spawn(
            TOOL[0],
            [*TOOL[1:], *arguments],
            cwd=world.project,
            env=env,
            dimensions=(24, 80),
            encoding="utf-8",
            timeout=60,
        )
        self.child.logfile_read = self.log = io.StringIO()

    def answer(self, question, keys=ENTER):
        self.child.expect_exact(question)
        self.child.send(keys)
        if keys.endswith(ENTER):
            # Keys that are sent before the next question is up would be lost with this one's raw mode.
            self.child.expect_exact("\x1b[?2004l")
        return self

    def accept_defaults(self):
        while self.child.expect([r"\x1b\[\?2004h", pexpect.EOF]) == 0:
            self.answer("?")
        return self.finish()

    def finish(self):
        self.child.expect(pexpect.EOF)
        self.child.close()
        assert "Traceback" not in self.log.getvalue()
        return self.child.exitstatus

    @property
    def text(self):
        return re.sub(r"\x1b\[[\d;?]*[A-Za-z]|\r", "", self.log.getvalue())


def lay_out(world, files):
    for name, content in files.items():
        world.write(name, content)


def installed(world):
    return {(entry["template"], entry["layer"]) for entry in world.json("list")["handlers"]}


def test_the_printed_commands_do_the_same_and_it_is_one_change(world, tmp_path):
    lay_out(world, PYTHON)
    before = world.snapshot()
    terminal = (
        Terminal(world)
        .answer("like to do")
        .answer("Which hooks")
        .answer("Who is it for")
        .answer("safe fixes", "n" + ENTER)
    )
    assert terminal.accept_defaults() == 0
    assert {name for name, _ in installed(world)} == {"guard-bash", "protect-files", "scan-secrets", "lint"}
    assert "ruff check" in terminal.text and "ruff format" not in terminal.text
    assert "No problems" in terminal.text
    other = World(tmp_path / "other")
    for line in re.findall(r"^  claude-hooks (add .*)", terminal.text, re.MULTILINE):
        other.ok(*shlex.split(line))
    ids = [sorted(entry["id"] for entry in each.json("list")["handlers"]) for each in (world, other)]
    assert ids[0] == ids[1]
    assert "--fix" not in world.read(SETTINGS)
    world.ok("undo")
    assert world.snapshot() == before


@pytest.mark.parametrize("answers", range(5))
def test_ctrl_c_writes_nothing(world, answers):
    lay_out(world, PYTHON)
    before, terminal = world.snapshot(), Terminal(world)
    questions = ["like to do", "Which hooks", "Who is it for", "safe fixes", "Make this change"]
    for question in questions[:answers]:
        terminal.answer(question)
    assert terminal.answer(questions[answers], CTRL_C).finish() == 130
    assert world.snapshot() == before


def test_installed_templates_are_marked_and_no_color_is_honoured(world):
    world.ok("add", "guard-bash")
    terminal = Terminal(world, NO_COLOR="1").answer("like to do").answer("guard-bash (installed: project)", CTRL_C)
    terminal.finish()
    codes = {
        code for sequence in re.findall(r"\x1b\[([\d;]*)m", terminal.log.getvalue()) for code in sequence.split(";")
    }
    assert codes <= {"0", "1", "3", "7"}


def test_building_a_hook_with_a_matcher_that_is_checked_as_it_is_typed(world):
    terminal = Terminal(world).answer("like to do", DOWN + ENTER).answer("When should it run")
    terminal.answer("For which tool", DOWN * 5 + ENTER).answer("Matcher", "bash").answer(
        "case-sensitive", "\x15Bash|Read" + ENTER
    )
    terminal.answer("What should run", DOWN * 4 + ENTER).answer("The command", "true" + ENTER)
    assert terminal.answer("Who is it for", DOWN + ENTER).answer("Make this change").finish() == 0
    assert world.settings(LOCAL_SETTINGS) == hooks("PreToolUse", "true", matcher="Bash|Read")
    assert "claude-hooks add --command true --event PreToolUse --matcher 'Bash|Read' --scope local" in terminal.text


def test_managing_a_hook(world):
    world.write(SETTINGS, hooks("Stop", "echo one", "echo two"))
    terminal = Terminal(world).answer("like to do", DOWN * 2 + ENTER).answer("Which hooks", DOWN + " " + ENTER)
    assert terminal.answer("What should happen").answer("Make this change").finish() == 0
    assert world.settings() == hooks("Stop", "echo one")


def test_going_through_the_fixes(world):
    world.write(SETTINGS, hooks("PreToolUse", "true", matcher="bash", timeout="30"))
    terminal = (
        Terminal(world).answer("like to do").answer("Fix it", "n" + ENTER).answer("Fix it").answer("Make this change")
    )
    terminal.finish()
    assert world.settings() == hooks("PreToolUse", "true", matcher="bash", timeout=30)


def test_a_fix_that_needs_valid_json_is_asked_for_after_the_one_that_gives_it(world):
    world.write(SETTINGS, json.dumps(hooks("PreToolUse", "true", matcher="bash"))[:-1] + ",}")
    assert Terminal(world).accept_defaults() == 0
    assert world.settings() == hooks("PreToolUse", "true", matcher="Bash")


def test_a_refusal_leads_back_to_the_menu(world):
    world.write(SETTINGS, {}).chmod(0o444)
    terminal = Terminal(world).answer("like to do").answer("Which hooks").answer("Who is it for")
    assert terminal.answer("like to do", DOWN * 5 + ENTER).finish() == 0
    assert "read-only" in terminal.text


def test_without_a_terminal(world):
    lay_out(world, MONOREPO)
    assert "Usage:" in world.ok().stdout
    assert world.run("init").returncode == 2
    assert "TypeScript" in world.ok("init", "--yes", "--scope", "local").stdout
    names = ("guard-bash", "protect-files", "scan-secrets", "lint", "typecheck")
    assert installed(world) == {(name, "local") for name in names}
    assert "installed already" in world.ok("init", "--yes").stdout


@pytest.mark.client
@pytest.mark.parametrize(
    ("files", "linter", "file"),
    [(PYTHON, "ruff", "app.py"), (MONOREPO, "eslint", "packages/web/app.ts")],
    ids=["python", "typescript"],
)
def test_with_the_defaults_the_real_client_is_guarded_and_linted(world, files, linter, file):
    lay_out(world, files | {".gitignore": "node_modules\n.venv\n", "work.txt": "old"})
    link = world.path(".venv/bin/ruff" if linter == "ruff" else "node_modules/.bin/eslint")
    link.parent.mkdir(parents=True)
    link.symlink_to(needs.program(linter))
    world.env["PATH"] += f":{needs.program('node').parent}"
    assert Terminal(world).accept_defaults() == 0
    world.commit()
    world.write("work.txt", "uncommitted")
    write = {"file_path": str(world.path(file)), "content": "nowhere_defined()\n"}
    result = world.client(("Bash", {"command": "git reset --hard"}), ("Write", write))
    assert result["tool_results"][0]["is_error"]
    assert world.read("work.txt") == "uncommitted"
    assert ("F821" if linter == "ruff" else "no-undef") in result["model_saw"]


def test_tidying_asks_about_each_offer(world):
    world.write(LOCAL_SETTINGS, {"permissions": {"allow": ["Bash(done)", "Bash(kill 48213)", "Bash(make)"]}})
    terminal = Terminal(world).answer("like to do", DOWN * 4 + ENTER).answer("Remove them", "y" + ENTER)
    assert terminal.accept_defaults() == 0
    assert world.settings(LOCAL_SETTINGS)["permissions"]["allow"] == ["Bash(make)"]
    assert "claude-hooks config tidy --also one-off" in terminal.text
