"""The command of a template's handler, which is all that says what is installed and with which options."""

import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.settings.scripts import Invocation, fill_placeholders, invocations
from claude_hooks_runtime.hook import is_value_of
from claude_hooks_runtime.loader import SCRIPT_SUFFIX

# The shell is named, since a clone may have lost the execute bit. It is bash, because dash exits 2 for a missing
# file, which blocks every prompt.
_SHELL = "bash"
_BEFORE_POWERSHELL = "exec "
# PowerShell would turn exit code 2 into 1. The first value stays if the interpreter is not found.
_PRESET_EXIT_CODE = "$LASTEXITCODE = 1; "
_PASS_ON_EXIT_CODE = "; exit $LASTEXITCODE"


class Argument(NamedTuple):
    text: str
    """As it is written for the shell."""
    value: str
    """What the script gets. Where a variable makes that unknown, the text."""

    @classmethod
    def of(cls, name: str, value: str | None = None) -> "Argument":
        if value is None:
            return cls(f"--{name}", f"--{name}")
        return cls(f"--{name}={shlex.quote(value)}", f"--{name}={value}")

    @property
    def name(self) -> str:
        return self.value.partition("=")[0].removeprefix("--") if self.value.startswith("--") else ""


class TemplateCommand(NamedTuple):
    """What the user has written around the script, such as a variable or a redirection, is kept."""

    template: str
    script: Path
    arguments: tuple[Argument, ...] = ()
    before: str = ""
    after: str = ""
    powershell: str = ""
    """The program and script that PowerShell is to run, if the command has a part for it."""
    script_word: str = ""

    @property
    def is_old(self) -> bool:
        """Whether it is of format 1, which started a Python script directly."""
        return self.script.suffix != SCRIPT_SUFFIX

    @property
    def is_quoted(self) -> bool:
        """Whether it stands inside `bash -c '…'`, where no option could be added safely."""
        return self.before.count("'") % 2 == 1

    def has(self, option: str) -> bool:
        return any(argument.name == option for argument in self.arguments)

    def text(self, script_word: str) -> str:
        """The command, with its script written like this."""
        before = self.before.replace(self.script_word, script_word) if self.script_word else self.before
        command = " ".join([_SHELL, script_word, *(argument.text for argument in self.arguments)])
        if not self.powershell:
            return before + command + self.after
        # A POSIX shell never comes back from `exec`. PowerShell does not know the word, and goes on after it.
        arguments = [quote_for_powershell(argument.value) for argument in self.arguments]
        call = " ".join([self.powershell, *arguments])
        return f"{_BEFORE_POWERSHELL}{command}; {_PRESET_EXIT_CODE}{call}{_PASS_ON_EXIT_CODE}"


def quote_for_powershell(text: str) -> str:
    return "'" + re.sub("['\u2018\u2019\u201a\u201b]", r"\g<0>\g<0>", text) + "'"


def read_commands(
    handler: dict[str, Any], variables: Mapping[str, str], folder: Path, template_at: Callable[[Path], str | None]
) -> list[TemplateCommand]:
    """Each run of a template's script in a handler. `template_at` gives the template that a script belongs to."""
    commands = []
    for invocation in invocations(handler, variables):
        script = invocation.script or _script_by_its_end(invocation, folder)
        if script and invocation.script_word and (template := template_at(script)):
            found = TemplateCommand(template, script)
            if isinstance(handler.get("args"), list):
                commands.append(found._replace(arguments=_exec_arguments(invocation, variables)))
            else:
                commands.append(_with_shell_text(found, handler["command"], invocation))
    return commands


def _script_by_its_end(invocation: Invocation, folder: Path) -> Path | None:
    """For a path whose start only running can tell, such as `$(git rev-parse --show-toplevel)`."""
    text = re.sub("[\"']", "", invocation.script_word.text) if invocation.script_word else ""
    _, found, name = text.rpartition(f"/hooks/{folder.name}/")
    return folder / name if found else None


def _exec_arguments(invocation: Invocation, variables: Mapping[str, str]) -> tuple[Argument, ...]:
    assert invocation.script_word
    words = invocation.words[invocation.words.index(invocation.script_word) + 1 :]
    values = [fill_placeholders(word.text, variables) for word in words]
    return _paired([Argument(shlex.quote(value), value) for value in values])


def _with_shell_text(found: TemplateCommand, text: str, invocation: Invocation) -> TemplateCommand:
    words, script_word = invocation.words, invocation.script_word
    assert script_word
    arguments = [Argument(word.text, word.expand({}) or word.text) for word in words[words.index(script_word) + 1 :]]
    before, after, powershell = text[: words[0].start], text[words[-1].end :], ""
    if before == _BEFORE_POWERSHELL and after.startswith("; "):
        call = after.removeprefix("; ").removeprefix(_PRESET_EXIT_CODE).removesuffix(_PASS_ON_EXIT_CODE)
        before, after, powershell = "", "", call.partition(" '--")[0]
    return found._replace(
        arguments=_paired(arguments), before=before, after=after, powershell=powershell, script_word=script_word.text
    )


def _paired(words: list[Argument]) -> tuple[Argument, ...]:
    """`--name value` is one argument, as the runtime reads it."""
    arguments: list[Argument] = []
    for word in words:
        if arguments and is_value_of(arguments[-1].value, word.value):
            name = arguments.pop()
            word = Argument(f"{name.text} {word.text}", f"{name.value}={word.value}")
        arguments.append(word)
    return tuple(arguments)
