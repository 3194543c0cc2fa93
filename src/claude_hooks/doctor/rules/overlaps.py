"""Hooks that overlap"""

import os
import re
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

from claude_hooks.dispatch.firing import identity
from claude_hooks.doctor import hooks
from claude_hooks.doctor.finding import Problem, at, at_field, example, rule
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.scripts import fill_placeholders
from claude_hooks.settings.source import Hook

_FILE = ".claude/settings.json"
_LOCAL = ".claude/settings.local.json"
_GUARD = "if grep -q 'git push'; then echo 'Ask before pushing.' >&2; exit 2; fi"
_LOG = {".claude/hooks/log.sh": '#!/bin/sh\ncat >> "$CLAUDE_PROJECT_DIR/calls.log"\n'}
_RUN_LOG = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/log.sh'
_SCRIPTS = "js jsx mjs cjs ts tsx vue svelte"
# Commands that rewrite a file, and the suffixes that they act on. None stands for any.
_REWRITERS = {
    r"\bprettier\b.{0,200}\s(--write|-w)\b": f"{_SCRIPTS} json css scss html md yaml yml",
    r"\b(eslint|oxlint)\b.{0,200}--fix\b|\bbiome\b.{0,200}--(write|apply)\b": _SCRIPTS,
    r"\bruff\W+format\b|\bruff\b.{0,200}--fix\b|(?:^|[\s;|&/])(black|isort) "
    r"|\b(autopep8|autoflake|yapf)\b.{0,200}\s-+i": "py",
    r"\b(gofmt|goimports|gofumpt)\b.{0,200}\s-w\b": "go",
    r"\brustfmt |\bcargo fmt\b": "rs",
    r"\bclang-format\b.{0,200}\s-i\b": "c cc cpp h hpp",
    r"\brubocop\b.{0,200}\s(-a|-A|--auto)": "rb",
    r"\bshfmt\b.{0,200}\s-w\b": "sh",
    r"""\b(sed|perl) +(-\w+ +)*(-\w*i|--in-place)"""
    r"""|(\bmv +\S+|[^>2]>) *"?\$\{?(?i:f|file|file_?path|path|target)\}?("|\s|$)"""
    r"""|\b(file_?path|path|file|target)\)?\.write_text\(|(writeFileSync\(\s*(file|filePath|path),)"""
    r"""|\bopen\((file_?path|path|file|target), *["']w""": None,
}
_SUFFIXES = {suffix for suffixes in _REWRITERS.values() if suffixes for suffix in suffixes.split()} | {"txt", "java"}


def _line(snapshot: Snapshot, hook: Hook) -> str:
    return f"{snapshot.places.show(hook.source.path)}:{hook.line}"


def _rivals(snapshot: Snapshot, key: Callable[[Snapshot, Hook], Hashable]) -> list[Hook]:
    return [hook for hook in hooks.beside_others(snapshot, partial(key, snapshot)) if hooks.is_running(snapshot, hook)]


@rule(
    "warning",
    bad=example(command=_GUARD, onFailure="block") | {_LOCAL: example(command=_GUARD)[_FILE]},
    good=example(command=_GUARD, onFailure="block"),
)
def disarmed_guard(snapshot: Snapshot) -> Iterator[Problem]:
    """A second copy of a guard replaces it, and is weaker.

    Of handlers with the same `command`, `args` and `if`, only the last one in the highest layer runs, with its own
    `async`, `onFailure` and `timeout`.
    """
    for loser, winner in snapshot.derived(hooks.copies):
        if (weakening := hooks.weakening(loser, winner)) and hooks.is_guard(snapshot, loser):
            message = f"this copy replaces the guard at {_line(snapshot, loser)}, but {weakening[0]}"
            yield Problem(at(winner.source, winner.path), message, weakening[1], "delete it", "fails-open", hook=winner)


@rule("note", bad=example() | {_LOCAL: example()[_FILE]}, good=example())
def duplicate_hook(snapshot: Snapshot) -> Iterator[Problem]:
    """The same handler is registered twice.

    It runs once, as the later copy has it. A change to the other copy has no effect, or makes it run twice.
    """
    for loser, winner in snapshot.derived(hooks.copies):
        if not (hooks.weakening(loser, winner) and hooks.is_guard(snapshot, loser)):
            message, cost = f"this repeats the hook at {_line(snapshot, loser)}", "Only this copy runs."
            yield Problem(at(winner.source, winner.path), message, cost, "delete one of the two", hook=winner)


@rule(
    "warning",
    bad=example(command=_RUN_LOG) | {_LOCAL: example(command=f"sh {_RUN_LOG}")[_FILE]} | _LOG,
    good=example(command=_RUN_LOG) | _LOG,
)
def runs_twice(snapshot: Snapshot) -> Iterator[Problem]:
    """One script is registered twice, in different words or as two copies.

    Claude Code merges only equal commands, and never a plugin's with another's, so both run at the same moment.
    Registrations with a different `if` or different arguments are not reported.
    """
    earlier: dict[Hashable, Hook] = {}
    for hook in _rivals(snapshot, _job):
        job = _job(snapshot, hook)
        twins = [earlier.setdefault((job, subject), hook) for subject in sorted(hooks.subjects(hook))]
        if twin := next((twin for twin in twins if identity(twin) != identity(hook)), None):
            message, cost = f"this runs the same script as {_line(snapshot, twin)}", "It runs twice, in parallel."
            yield Problem(at_field(hook, "command"), message, cost, "delete one of the two", "runs-twice", hook=hook)


def _job(snapshot: Snapshot, hook: Hook) -> Hashable:
    """The script and its arguments, for a command that does nothing else."""
    started = hooks.started_by(snapshot, hook)
    if len(started) != 1 or not started[0].invocation.script or re.search(r"^\S*=|[<>]", hook.action):
        return None
    launch, path = started[0], started[0].invocation.script
    words, variables = launch.invocation.words, launch.variables
    arguments = [
        fill_placeholders(word.text, variables) if launch.command.is_exec_form else word.expand(variables) or word.text
        for word in words[words.index(launch.word) + 1 :]
    ]
    # A copy of the script in another folder does the same work.
    return hook.event, hook.handler.get("if"), path.name, launch.script.text if launch.script else path, *arguments


def _side_by_side(event: str, matcher: str, *commands: str) -> dict[str, Any]:
    handlers = [{"type": "command", "command": command} for command in commands]
    return {_FILE: {"hooks": {event: [{"matcher": matcher, "hooks": handlers}]}}}


_TRIM = "sed -i 's/ *$//' \"$f\""
_UNTAB = "sed -i 's/\\t/  /g' \"$f\""
_EDITED = "f=$(jq -r .tool_input.file_path); "


@rule(
    "warning",
    bad=_side_by_side("PostToolUse", "Edit|Write", _EDITED + _TRIM, _EDITED + _UNTAB),
    good=_side_by_side("PostToolUse", "Edit|Write", f"{_EDITED}{_TRIM} && {_UNTAB}"),
)
def competing_rewrites(snapshot: Snapshot) -> Iterator[Problem]:
    """Two hooks rewrite the same file, or the same tool input, at the same time.

    Matching hooks run in parallel, whatever their order in the file. The one that finishes last wins.
    """
    earlier: dict[Hashable, Hook] = {}
    for hook in _rivals(snapshot, lambda snapshot, hook: bool(_rewritten(snapshot, hook))):
        targets = _rewritten(snapshot, hook)
        keys = [(hook.event, subject, target) for target in targets for subject in sorted(hooks.subjects(hook))]
        rivals = [(earlier.setdefault(key, hook), key[2]) for key in keys]
        for rival, target in rivals:
            if rival.action != hook.action and not _exclude_each_other(snapshot, rival, hook):
                what = "the tool's input" if target == "input" else "the same files"
                yield Problem(
                    at_field(hook, "command"),
                    f"this hook and the one at {_line(snapshot, rival)} both rewrite {what}",
                    "They run in parallel, so one's change can be lost.",
                    "run the two steps in order from one hook",
                    "race",
                    hook=hook,
                )
                break


def _exclude_each_other(snapshot: Snapshot, one: Hook, other: Hook) -> bool:
    conditions = {one.handler.get("if"), other.handler.get("if")}
    scripts = hooks.scripts(snapshot, one)
    is_one_script = scripts and scripts == hooks.scripts(snapshot, other)
    return bool(is_one_script) or (len(conditions) == 2 and None not in conditions)


def _rewritten(snapshot: Snapshot, hook: Hook) -> list[str]:
    """The suffixes of the files that the hook rewrites, or `input`."""
    if hook.event not in ("PreToolUse", "PostToolUse", "Stop") or hook.handler["type"] != "command":
        return []
    code = hooks.code(snapshot, hook)
    return ["input"] * ("updatedInput" in code) if hook.event == "PreToolUse" else _formatted(snapshot, hook, code)


def _formatted(snapshot: Snapshot, hook: Hook, code: str) -> list[str]:
    if (
        not re.search(r"fmt|format|--fix|prettier|biome|black|isort|autopep|autoflake|yapf|rubocop|file_path", code)
        or "flock" in code
    ):
        return []
    suffixes: set[str] = set()
    for pattern, own in _REWRITERS.items():
        if (own or "file_path" in code) and any(map(_acts, re.finditer(f"(?m)(?:{pattern}).*", code))):
            suffixes |= set(own.split()) if own else _SUFFIXES
    return sorted(suffixes & (_named_suffixes(snapshot, hook, code) or suffixes)) if suffixes else []


def _acts(found: re.Match[str]) -> bool:
    line = found.string[found.string.rfind("\n", 0, found.start() + 1) + 1 : found.end()]
    return not re.search(
        r"--(check|diff|dry-run)\b|^\s*(echo|printf|print)\b[^|;&]*$|command -v [^&;]*(; then)?$", line
    )


def _named_suffixes(snapshot: Snapshot, hook: Hook, code: str) -> set[str]:
    """Those that the hook's `if` or its own tests name."""
    for script in hooks.scripts(snapshot, hook):
        code = code.replace(os.path.basename(script), "")
    for text in (hook.handler.get("if", ""), code):
        lists = re.findall(r"""(?:[*\\"']\.|\.\()\(?([a-z|]+)""", text)
        if named := {suffix for found in lists for suffix in found.split("|")} & _SUFFIXES:
            return named
    return set()


@rule(
    "warning",
    bad=_side_by_side("PreToolUse", "Edit|Write", _EDITED + _TRIM),
    good=_side_by_side("PostToolUse", "Edit|Write", _EDITED + _TRIM),
)
def rewrites_too_early(snapshot: Snapshot) -> Iterator[Problem]:
    """A formatter runs before the edit.

    On PreToolUse the file is still the old one, or does not exist yet.
    """
    for hook, event, matcher in hooks.groups(snapshot):
        if event.name != "PreToolUse" or not ("Edit" in matcher or "Write" in matcher) or hook.dropped_by:
            continue
        code = hooks.code(snapshot, hook)
        if "file_path" not in code or hooks.is_guard(snapshot, hook) or not _formatted(snapshot, hook, code):
            continue
        is_also_after = any(other.action == hook.action and other.event == "PostToolUse" for other in snapshot.hooks)
        if not is_also_after and not re.search("content|new_string|hook_event_name|Output", code):
            message, cost = "this hook rewrites the file before Claude changes it", "The new text is not formatted."
            yield Problem(at_field(hook, "command"), message, cost, "move the hook to PostToolUse", hook=hook)


_SAVE = 'date > "$CLAUDE_PROJECT_DIR/last.txt"'
_SHOW = 'cat "$CLAUDE_PROJECT_DIR/last.txt"'


@rule(
    "warning",
    bad=_side_by_side("SessionStart", "startup", _SAVE, _SHOW),
    good=_side_by_side("SessionStart", "startup", f"{_SAVE} && {_SHOW}"),
)
def order_assumed(snapshot: Snapshot) -> Iterator[Problem]:
    """One hook uses a file that another hook of the same call is writing.

    Their order in the file means nothing: they start together, so the file may be missing, old or half written.
    """
    writers: dict[tuple[str, str], Hook] = {}
    for hook in snapshot.hooks:
        if not hook.dropped_by and ">" in (code := hooks.code(snapshot, hook)):
            writers |= {(hook.event, name): hook for name in _written_names(code)}
    for hook in _rivals(snapshot, lambda snapshot, hook: True) if writers else ():
        for name in dict.fromkeys(re.findall(r"[\w.-]+", hooks.code(snapshot, hook))):
            writer = writers.get((hook.event, name))
            if not writer or writer.action == hook.action or _exclude_each_other(snapshot, writer, hook):
                continue
            if hooks.is_running(snapshot, writer) and hooks.subjects(writer) & hooks.subjects(hook):
                message = f"this hook uses {name}, which the one at {_line(snapshot, writer)} writes"
                cost, remedy = "They run in parallel, in no fixed order.", "run the two steps in order from one hook"
                yield Problem(at(hook.source, hook.path), message, cost, remedy, "race", hook=hook)
                break


def _written_names(code: str) -> Iterator[str]:
    """The files at a fixed place that a shell script overwrites."""
    if re.search(r"mktemp|\$\$|flock", code):
        return
    for target in re.findall(r"""(?<![>2&=-])> *((?:"?\$\{?\w+\}?"?|[\w./~-])[^\s;|&)]{0,200})""", code):
        if variable := re.fullmatch(r'"?\$\{?(\w+)\}?"?', target):
            value = re.search(rf"(?m)^\s*{variable[1]}=(\S+)$", code)
            target = value[1] if value else ""
        if (found := re.search(r"/(\.?\w[\w.-]*)\Z", target.replace('"', ""))) and re.search(r"[.-]", found[1]):
            yield found[1]
