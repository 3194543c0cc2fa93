"""The command of a template's handler: the only record of what is installed, with which options."""

import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.settings.scripts import Invocation, fill_placeholders, invocations
from claude_hooks_runtime.hook import is_value_of
from claude_hooks_runtime.loader import SCRIPT_SUFFIX

# The shell is named, since a clone may have lost the execute bit. It is bash, because dash exits 2
# for a missing file, which blocks every prompt.
_SHELL = "bash"
_BEFORE_POWERSHELL = "exec "
# PowerShell would turn exit code 2 into 1. The preset value stays if the interpreter is not found.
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
        if not self.value.startswith("--"):
            return ""
        return self.value.partition("=")[0].removeprefix("--")


class TemplateCommand(NamedTuple):
    """What the user has written around the script, such as a variable or redirection, is kept."""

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
        before = self.before
        if self.script_word:
            before = before.replace(self.script_word, script_word)
        command = " ".join([_SHELL, script_word, *(argument.text for argument in self.arguments)])
        if not self.powershell:
            return before + command + self.after
        # A POSIX shell never comes back from `exec`. PowerShell does not know the word, and goes on
        # after it.
        arguments = [quote_for_powershell(argument.value) for argument in self.arguments]
        call = " ".join([self.powershell, *arguments])
        return f"{_BEFORE_POWERSHELL}{command}; {_PRESET_EXIT_CODE}{call}{_PASS_ON_EXIT_CODE}"


def quote_for_powershell(text: str) -> str:
    """PowerShell takes typographic single quotes for quotes too, so they are doubled as well."""
    return "'" + re.sub("['\u2018\u2019\u201a\u201b]", r"\g<0>\g<0>", text) + "'"


def read_commands(
    handler: dict[str, Any],
    variables: Mapping[str, str],
    folder: Path,
    template_at: Callable[[Path], str | None],
) -> list[TemplateCommand]:
    """Each run of a template's script in a handler. `template_at` gives a script's template."""
    commands = []
    for invocation in invocations(handler, variables):
        if not invocation.script_word:
            continue
        script = invocation.script or _script_by_its_end(invocation.script_word.text, folder)
        if not script:
            continue
        template = template_at(script)
        if not template:
            continue
        command = TemplateCommand(template, script)
        if isinstance(handler.get("args"), list):
            commands.append(command._replace(arguments=_exec_arguments(invocation, variables)))
        else:
            commands.append(_with_shell_text(command, handler["command"], invocation))
    return commands


def _script_by_its_end(word: str, folder: Path) -> Path | None:
    """For a path whose start only running can tell, such as `$(git rev-parse --show-toplevel)`."""
    unquoted = re.sub("[\"']", "", word)
    _, separator, name = unquoted.rpartition(f"/hooks/{folder.name}/")
    if not separator:
        return None
    return folder / name


def _exec_arguments(invocation: Invocation, variables: Mapping[str, str]) -> tuple[Argument, ...]:
    assert invocation.script_word
    words = invocation.words[invocation.words.index(invocation.script_word) + 1 :]
    values = [fill_placeholders(word.text, variables) for word in words]
    return _paired([Argument(shlex.quote(value), value) for value in values])


def _with_shell_text(
    command: TemplateCommand, text: str, invocation: Invocation
) -> TemplateCommand:
    words = invocation.words
    script_word = invocation.script_word
    assert script_word
    argument_words = words[words.index(script_word) + 1 :]
    arguments = [Argument(word.text, word.expand({}) or word.text) for word in argument_words]
    command = command._replace(arguments=_paired(arguments), script_word=script_word.text)
    before = text[: words[0].start]
    after = text[words[-1].end :]
    if before == _BEFORE_POWERSHELL and after.startswith("; "):
        call = after.removeprefix("; ").removeprefix(_PRESET_EXIT_CODE)
        call = call.removesuffix(_PASS_ON_EXIT_CODE)
        return command._replace(powershell=call.partition(" '--")[0])
    return command._replace(before=before, after=after)


def _paired(words: list[Argument]) -> tuple[Argument, ...]:
    """`--name value` is one argument, as the runtime reads it."""
    arguments: list[Argument] = []
    for word in words:
        if arguments and is_value_of(arguments[-1].value, word.value):
            name = arguments.pop()
            word = Argument(f"{name.text} {word.text}", f"{name.value}={word.value}")
        arguments.append(word)
    return tuple(arguments)
