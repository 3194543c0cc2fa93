"""Whether a hook runs the same things after a fix as before. What is not known to be the same counts as changed."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from claude_hooks import shell
from claude_hooks.dispatch.matching import matchers
from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.doctor.analysis import guards, hooks
from claude_hooks.doctor.analysis.code import Script
from claude_hooks.doctor.analysis.hook_code import Launch, started_by
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.scripts import fill_placeholders
from claude_hooks.settings.source import Hook
from claude_hooks.settings.validation import handler_schema
from claude_hooks.spec.events import EVENTS

_CURRENT_FOLDER = r"\$PWD\b|\$\{PWD\}|\$\(pwd\)"
_PROJECT_FOLDER = r'"(\$CLAUDE_PROJECT_DIR|\$\{CLAUDE_PROJECT_DIR\})"'
_MAY_CHANGE_FOLDER = ("cd", "pushd", "popd", "eval", "source", ".")
# What may stand between an interpreter and its script without a say in where the script is looked for.
_NEUTRAL_WORD = (
    r"run|python3?|tsx|ts-node|-[abeEIOqsSuvwxyB]+"
    r"|--(?:script|quiet|no-project|no-sync|frozen|locked|offline|isolated|yes|no-warnings|bun|norc|noprofile)"
    r"|--(?:allow|experimental)-[\w-]+"
)
_NEUTRAL_OPTIONS_WITH_VALUE = ("--with", "--python", "--project", "--env-file", "--extra", "--group")
_ASKS_IF_EXECUTABLE = (
    r"(?:\[|\btest) +(?:! +)?-x |\s-[ao] +(?:! +)?-x |X_OK|S_IX|run-parts|-executable|-perm\b"
    r"|(?:command -v|which|type) +\S*[/$]"
)
_DEFAULTS = {"async": False, "asyncRewake": False, "once": False, "if": "", "onFailure": "continue"}


class Version(NamedTuple):
    """A hook before or after a fix."""

    snapshot: Snapshot
    hook: Hook

    @property
    def launches(self) -> list[Launch]:
        return started_by(self.snapshot, self.hook)

    @property
    def scripts(self) -> dict[Path, Script]:
        return {launch.script.path: launch.script for launch in self.launches if launch.script}

    @property
    def fields(self) -> dict[str, object]:
        """Those that the client acts on, apart from the command."""
        known = handler_schema(self.hook.handler)["properties"].keys() - {"command", "args", "statusMessage"}
        return _DEFAULTS | {name: value for name, value in self.hook.handler.items() if name in known}


def is_untouched(old: Version, new: Version) -> bool:
    """Nothing has changed, but for quotes around a project folder that needs none."""
    if (old.hook.event, old.hook.matcher, old.fields) != (new.hook.event, new.hook.matcher, new.fields):
        return False
    return _exact_code(old) == _exact_code(new)


def _exact_code(version: Version) -> list[object]:
    handler = version.hook.handler
    texts = [str(handler.get("command")), *(script.text for script in version.scripts.values())]
    # A user's hook also runs in other projects, whose paths may have spaces.
    is_plain_folder = re.fullmatch(r"[\w./@+-]+", version.snapshot.places.project.as_posix())
    if is_plain_folder and version.hook.source.layer != "user" and "args" not in handler:
        texts = [re.sub(_PROJECT_FOLDER, r"\1", text) for text in texts]
    return [texts, handler.get("args"), [script.is_executable for script in version.scripts.values()]]


def why_does_less(old: Version, new: Version) -> str | None:
    """How a valid hook comes to run for fewer calls, or on other terms."""
    if old.hook.event != new.hook.event or not _matches_as_much(old.hook, new.hook):
        return "it would run for fewer calls"
    old_fields, new_fields = old.fields, new.fields
    for name in old_fields | new_fields:
        if old_fields.get(name) == new_fields.get(name):
            continue
        if name == "onFailure" and new_fields[name] == "block":
            continue
        if name == "timeout" and not _cuts_guard_short(old, new):
            continue
        return f'its "{name}" would change'
    return None


def _matches_as_much(old: Hook, new: Hook) -> bool:
    if old.matcher == new.matcher or new.matcher in (None, "", "*") or not EVENTS[old.event].subject:
        return True
    event = EVENTS[old.event]
    # The list of tools is open, so what a regex matches cannot be counted.
    if matchers.classify(event, old.matcher) != "list":
        return False
    dead = {name for name in matchers.names(old.matcher) if why_never_fires(event, name)}
    return all(matchers.matches(event, new.matcher, name) for name in {*matchers.names(old.matcher)} - dead)


def _cuts_guard_short(old: Version, new: Version) -> bool:
    """A guard that times out lets the call through."""
    default = EVENTS[old.hook.event].timeout
    is_shorter = new.hook.handler.get("timeout", default) < old.hook.handler.get("timeout", default)
    may_refuse = old.hook.handler["type"] != "command" or guards.is_guard(old.snapshot, old.hook)
    return bool(is_shorter and may_refuse and EVENTS[old.hook.event].blocks)


def why_runs_other_code(old: Version, new: Version) -> str | None:
    """A part of the command that could not start may change freely. The others must stay as they are."""
    if not old.launches:
        return None
    if _command_of(old.hook) != _command_of(new.hook):
        kept = [_words(new, launch) for launch in new.launches]
        templates = {each.template.template for each in new.launches if each.template and not each.template.is_old}
        for launch in old.launches:
            if launch.template and launch.template.is_old and launch.template.template in templates:
                continue  # the same template, migrated along with one whose files were gone
            if _can_start(old, launch) and launch.invocation.program != "pwd" and _words(old, launch) not in kept:
                return f"it would no longer run {' '.join(word.text for word in launch.invocation.words)}"
    new_scripts = new.scripts
    for path, script in old.scripts.items():
        if path in new_scripts and not _is_same_script(script, new_scripts[path]):
            return f"{path.name} would do something else"
    return None


def _command_of(hook: Hook) -> tuple[object, object]:
    return hook.handler.get("command"), hook.handler.get("args")


def _can_start(version: Version, launch: Launch) -> bool:
    """Unless it is certain that it cannot."""
    files, program = version.snapshot.files, launch.invocation.program or ""
    if launch.command.is_exec_form and re.search(r"""[\s"']""", program):
        return files.status(version.snapshot.places.project / program) is not None
    script = launch.invocation.script
    if script is None:
        # An unknown variable may well be set, but not one in another system's spelling.
        return not launch.invocation.script_word or launch.path is None
    return files.status(script) is not None or not _is_sure_of_folder(version, launch)


def _is_sure_of_folder(version: Version, launch: Launch) -> bool:
    """Whether the script is looked for where `invocation.script` says."""
    value = _value(launch, launch.word)
    # A name with an unexpanded variable or a backslash in it is found in no folder.
    if os.path.isabs(value) or re.search(r"[$%~\\\u201c]", value):
        return True
    if any(other.invocation.program in _MAY_CHANGE_FOLDER for other in version.launches if other is not launch):
        return False
    if re.search(r"\w*(?:DIR|DIRECTORY|CWD|PWD)=", launch.command.text):
        return False
    words = [word.text for word in launch.invocation.words]
    between = words[1 : launch.invocation.words.index(launch.word)]
    for previous, word in zip(words, between, strict=False):
        is_option_or_value = previous in _NEUTRAL_OPTIONS_WITH_VALUE or word in _NEUTRAL_OPTIONS_WITH_VALUE
        if not is_option_or_value and not re.fullmatch(_NEUTRAL_WORD, word):
            return False
    return True


def _words(version: Version, launch: Launch) -> list[str]:
    """The program and its arguments, in a form that quoting and the way to the script do not change."""
    values = []
    for word in launch.invocation.words:
        value = _value(launch, word)
        if word is launch.invocation.script_word and value.isprintable() and _is_sure_of_folder(version, launch):
            # A link before `..` leads elsewhere than the tidied name does.
            value = os.path.realpath(version.snapshot.places.project / value)
        values.append(value)
    if values[:2] == ["printf", "%s\\n"]:
        return ["echo", *values[2:]]
    return values


def _value(launch: Launch, word: shell.Word) -> str:
    if launch.command.is_exec_form:
        return fill_placeholders(word.text, launch.variables)
    text = word.text
    if word is launch.invocation.script_word:
        text = re.sub(_CURRENT_FOLDER, ".", text)
    value = shell.Word(text, 0).expand(launch.variables)
    if value is None:
        return text.replace('"', "")
    return value


def _is_same_script(old: Script, new: Script) -> bool:
    if old.text == new.text:
        return True
    needs_bash = any(kind.endswith("bashism") for kind, _ in old.facts.constructs)
    minds_its_shell = "BASH_VERSION" in old.text
    if old.shebang and old.shebang.strip() != new.shebang.strip() and (minds_its_shell or not needs_bash):
        return False
    return _plain_body(old) == _plain_body(new)


def _plain_body(script: Script) -> str:
    """Without what has no say in which programs it starts: line ends, quotes, and how and where it prints."""
    text = script.text.removeprefix(script.shebang)
    text = text.replace("printf '%s\\n' ", "echo ").replace(" >&2", "")
    return re.sub(r'["\r]', "", text).strip()


def scripts_made_executable(old: Version, new: Version) -> Iterator[Path]:
    before = old.scripts
    for path, script in new.scripts.items():
        if script.is_executable and path in before and not before[path].is_executable:
            yield path


def tests_for_execute_bit(snapshot: Snapshot) -> list[str]:
    """The commands and scripts that ask whether some file is executable."""
    texts = {text for hook in snapshot.hooks for text in hooks.code_pieces(snapshot, hook)}
    return [text for text in texts if re.search(_ASKS_IF_EXECUTABLE, text)]


def is_kept_off(snapshot: Snapshot, script: Path) -> bool:
    """Whether some hook uses the script's execute bit as a switch."""
    whole_folder = rf"""{re.escape(script.parent.name)}["']?(?:/["']?\*|/?["']?(?:\s|$))"""
    return any(script.name in text or re.search(whole_folder, text) for text in snapshot.derived(tests_for_execute_bit))


def replaces_fallback(old: Version, new: Version) -> bool:
    """In `a.sh || b.sh` the hook works through `b.sh`, which no longer runs once `a.sh` starts."""
    for launch, fixed, fallback in zip(old.launches, new.launches, old.launches[1:], strict=False):
        between = launch.command.text[launch.invocation.words[-1].end : fallback.invocation.words[0].start]
        is_real_fallback = fallback.invocation.program not in ("true", ":", "exit", "echo", "printf")
        if "||" in between and is_real_fallback and _starts(fixed) and not _starts(launch):
            return True
    return False


def _starts(launch: Launch) -> bool:
    script = launch.script
    if script is None or launch.invocation.script != launch.path:
        return False
    return not launch.invocation.is_direct or (script.is_executable and not script.shebang.endswith("\r"))
