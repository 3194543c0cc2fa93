"""After any run of commands, hand edits, merges, lost files and clones, each guard judges, or one repair makes it."""

import json
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from typer.testing import CliRunner

from claude_hooks.cli.app import build
from claude_hooks.errors import CommandError
from support.installed import unpack_format_1
from support.world import SETTINGS, World

GUARDS = {"guard-bash": "rm -rf /", "protect-files": "cat ~/.ssh/id_rsa"}
"""Each with a command that it stops. They are only ever handed to the guard as text."""
templates = st.sampled_from([*GUARDS, "lint", "audit-log"])
numbers = st.integers(0, 99)


class Team(RuleBasedStateMachine):
    @initialize(is_old=st.booleans())
    def start(self, is_old):
        self.folder = tempfile.TemporaryDirectory()
        self.world = World(Path(self.folder.name))
        self.clones = 0
        if is_old:
            unpack_format_1(self.world)
            self.run("remove", "no-word", "greet", "theirs")
        else:
            self.run("add", "guard-bash")
        self.world.commit()

    def run(self, *arguments):
        with mock.patch.dict("os.environ", self.world.env, clear=True):
            result = CliRunner().invoke(build(arguments[0]), [*arguments, "--project", str(self.world.project)])
        if result.exception and not isinstance(result.exception, CommandError | SystemExit):
            raise result.exception

    def settings_now(self):
        return self.world.settings() if self.world.path(SETTINGS).exists() else {}

    def handlers(self):
        groups = self.settings_now().get("hooks", {}).get("PreToolUse", [])
        return [handler for group in groups for handler in group["hooks"]]

    def installed_files(self):
        files = [*self.world.path(".claude").glob("*.toml"), *self.world.path(".claude/hooks").rglob("*")]
        return sorted(path for path in files if path.is_file() and "__pycache__" not in path.parts)

    @rule(verb=st.sampled_from(["add", "add", "remove", "disable", "enable", "update"]), name=templates)
    def command(self, verb, name):
        worked = self.working_guards()
        self.run(verb, name)
        assert worked - {name} <= self.working_guards()

    @rule(number=numbers, how=st.sampled_from(["lose", "lose", "empty", "conflict"]))
    def damage_a_file(self, number, how):
        files = [path for path in self.installed_files() if how == "lose" or path.suffix in (".hook", "")]
        if files:
            path = files[number % len(files)]
            if how == "lose":
                path.unlink()
            else:
                path.write_bytes(b"" if how == "empty" else b"<<<<<<< HEAD\n" + path.read_bytes())

    @rule()
    def commit_only_the_settings(self):
        for path in self.installed_files():
            path.unlink()

    @rule(number=numbers, how=st.sampled_from(["option", "variable", "copy", "delete"]))
    def edit_by_hand(self, number, how):
        value = self.settings_now()
        if groups := value.get("hooks", {}).get("PreToolUse"):
            group = groups[number % len(groups)]
            if how == "option":
                group["hooks"][0]["command"] += " --ask='make all'"
            elif how == "variable":
                group["hooks"][0]["command"] = "A=1 " + group["hooks"][0]["command"]
            elif how == "copy":
                groups.append(group)
            else:
                groups.remove(group)
            self.world.write(SETTINGS, value)

    @rule(
        ours=templates,
        theirs=templates,
        verb=st.sampled_from(["add", "remove"]),
        side=st.sampled_from(["ours", "theirs"]),
    )
    def merge(self, ours, theirs, verb, side):
        """The settings get the hooks of both sides, and every other conflict takes one side."""
        world = self.world
        world.commit()
        world.git("checkout", "-qB", "side")
        self.run(verb, theirs)
        world.commit()
        their_hooks = self.settings_now().get("hooks", {})
        world.git("checkout", "-q", "main")
        self.run("add", ours)
        world.commit()
        value = self.settings_now()
        world.call("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "merge", f"-X{side}", "side")
        for event, groups in their_hooks.items():
            mine = value.setdefault("hooks", {}).setdefault(event, [])
            mine += [group for group in groups if group not in mine]
        world.write(SETTINGS, value)
        world.commit()

    @rule(autocrlf=st.sampled_from(["true", "false"]))
    def clone(self, autocrlf):
        world = self.world
        world.git("config", "core.fileMode", "false")
        world.commit()
        self.clones += 1
        clone = world.project.with_name(f"clone {self.clones}")
        world.git("clone", "-q", "--config", f"core.autocrlf={autocrlf}", ".", clone)
        world.project = clone

    def verdict(self, handler, name):
        event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": GUARDS[name]}}
        env = {"CLAUDE_PROJECT_DIR": str(self.world.project)}
        done = self.world.call("sh", "-c", handler["command"], stdin=json.dumps(event), **env)
        if done.returncode:
            return "broken"
        reason = json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
        return "judges" if f"{name} [" in reason and "not-judged" not in reason else "does not judge"

    def verdicts(self):
        return {
            (name, self.verdict(each, name)) for each in self.handlers() for name in GUARDS if name in each["command"]
        }

    def working_guards(self):
        return {name for name, verdict in self.verdicts() if verdict == "judges"}

    @invariant()
    def one_repair_is_enough(self):
        if all(verdict == "judges" for _, verdict in self.verdicts()):
            return
        # In a copy, so that the next steps still meet the damage.
        project = self.world.project
        self.world.project = shutil.copytree(project, project.with_name("repaired"), symlinks=True)
        self.run("doctor", "--fix")
        assert {verdict for _, verdict in self.verdicts()} == {"judges"}
        shutil.rmtree(self.world.project)
        self.world.project = project

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()


TestTeam = Team.TestCase
TestTeam.settings = settings(max_examples=15, stateful_step_count=10)
