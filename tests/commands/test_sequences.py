"""Random sequences of commands never break a file or touch another hook, and can all be undone."""

import json
import tempfile
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from typer.testing import CliRunner

from claude_hooks.cli.app import build
from claude_hooks.errors import CommandError
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.setup import Setup
from support.world import SETTINGS, USER_SETTINGS, World, hooks

scopes = st.sampled_from(["project", "local", "user"])
BYSTANDER = '{ "type": "command", "command": "echo bystander" }'
FIRST = (
    '{\r\n\t"hooks": {"Stop": [{"hooks": [' + BYSTANDER + ', {"type": "command", "command": "echo fair game"}]}]}\r\n}'
)


class Sequences(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.world = World(Path(self.folder.name))
        self.world.write(SETTINGS, FIRST)
        self.world.write(USER_SETTINGS, json.dumps(hooks("PostToolUse", "echo bystander")).encode("utf-8-sig"))
        self.first = self.world.snapshot()

    def run(self, *arguments):
        """The output, or None after a refusal, which must change nothing."""
        before = self.world.snapshot()
        with mock.patch.dict("os.environ", self.world.env, clear=True):
            result = CliRunner().invoke(build(arguments[0]), [*arguments, "--project", str(self.world.project)])
        if isinstance(result.exception, CommandError):
            assert self.world.snapshot() == before
            return None
        if result.exception:
            raise result.exception
        return result.stdout

    def listed(self):
        return {entry["id"]: entry for entry in json.loads(self.run("list", "--format", "json"))["handlers"]}

    @rule(
        name=st.sampled_from(["lint", "format", "audit-log"]),
        event=st.sampled_from(["Stop", "PostToolUse"]),
        scope=scopes,
        timeout=st.sampled_from("59"),
    )
    def add_template(self, name, event, scope, timeout):
        assert self.run("add", name, "--event", event, "--scope", scope, *["--timeout", timeout] * (timeout == "9"))

    @rule(word=st.sampled_from("ab"), event=st.sampled_from(["Stop", "PreToolUse"]), scope=scopes)
    def add_command(self, word, event, scope):
        assert self.run("add", "--command", f"echo {word}", "--event", event, "--scope", scope)

    @rule(
        verb=st.sampled_from(["remove", "disable", "disable", "enable", "move"]), number=st.integers(0, 20), goal=scopes
    )
    def manage(self, verb, number, goal):
        before = self.listed()
        ids = [name for name, entry in before.items() if "bystander" not in entry["handler"]["command"]]
        if ids:
            chosen = ids[number % len(ids)]
            done = self.run(verb, chosen, *["--to", goal] * (verb == "move"))
            after = self.listed()
            assert done or verb == "move"
            for name, entry in before.items():
                # The handler for deferred work goes with the one that it serves.
                if name != chosen and "--deferred-only" not in entry["handler"]["command"]:
                    assert after[name]["handler"] == entry["handler"]
            if verb != "move":
                assert after.get(chosen, {}).get("disabled") == {"remove": None, "disable": True, "enable": False}[verb]

    @rule(
        command=st.sampled_from(
            [
                "set model opus",
                "set model",
                "unset model",
                "add permissions.deny Read(a)",
                "remove permissions.deny Read(a)",
                "set verbose maybe",
            ]
        ),
        scope=scopes,
    )
    def configure(self, command, scope):
        self.run("config", *command.split(), *["3"] * (command == "set model"), "--scope", scope)

    @invariant()
    def files_load_and_scripts_exist(self):
        setup = Setup(Places.at(Machine.detect(self.world.env), self.world.project))
        assert [source.violations for source in setup.sources if source.violations] == []
        assert BYSTANDER in self.world.read(SETTINGS)
        for entry in self.listed().values():
            if entry["template"]:
                word = (
                    entry["handler"]["command"].removeprefix("bash ").partition(".hook")[0].replace('"', "") + ".hook"
                )
                word = word.replace("$HOME", str(self.world.home))
                script = Path(word.replace("$CLAUDE_PROJECT_DIR", str(self.world.project)))
                assert (script.exists(), script.with_name("runtime").exists()) == (True, True)

    def teardown(self):
        while self.run("undo"):
            pass
        assert self.world.snapshot() == self.first
        self.folder.cleanup()


TestSequences = Sequences.TestCase
TestSequences.settings = settings(max_examples=12, stateful_step_count=20)
