"""After an edit: likely secrets and debug leftovers in the lines that it added.

These are too unsure to block a call for, but Claude is told of them.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator

from claude_hooks_runtime.credentials import hard_coded_lines
from claude_hooks_runtime.hook import Answer, Call
from claude_hooks_runtime.project import SCRIPT_SUFFIXES
from claude_hooks_runtime.storage import read_text

_MAX_FINDINGS = 20
_MAX_LINE_LENGTH = 2000
_FILES_FOR_SECRETS = (".env", ".env.local")
_ADVICE = (
    "Read secrets from the environment, and remove debug code before you finish, "
    "unless it is meant to stay."
)
# Patterns of debug code, by the suffixes of the files that it is in.
_LEFTOVERS = {
    (*SCRIPT_SUFFIXES, ".vue", ".svelte"): (
        r"console\.(?:log|debug|trace)(?=\()|debugger(?=\s*(?:;|$))"
        r"|(?:describe|it|test)\.only(?=\()"
    ),
    (".py", ".ipynb"): r"(?:breakpoint|i?pdb\.set_trace)(?=\()",
    (".rb",): r"binding\.(?:pry|irb)|byebug",
    (".rs",): r"dbg!",
    (".php",): r"(?:var_dump|dd)(?=\()",
    (".go",): r"(?:spew\.Dump|runtime\.Breakpoint)(?=\()",
}
# An escaped quote starts no string. Trying each of them as a start would be quadratic.
_STRING = r"""(?<!\\)(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|`[^`]*`"""
_COMMENT = r"//.*|/\*.*|(?:^|\s)#.*|^\s*\* .*"
_STRING_OR_COMMENT = f"{_STRING}|{_COMMENT}"


def review(call: Call) -> Answer | None:
    name = os.path.basename(call.file)
    added = _added_lines(call)
    findings: list[tuple[int, str]] = []  # each with its line number
    if name not in _FILES_FOR_SECRETS:
        findings += _secrets(added)
    if call.flag("leftovers"):
        findings += _leftovers(call.file, added)
    if not findings:
        return None
    lines = [f"scan-secrets: this edit of {call.file} added"]
    for number, finding in sorted(findings)[:_MAX_FINDINGS]:
        lines.append(f"{name}:{number}: {finding}")
    lines.append(_ADVICE)
    return call.tell_claude("\n".join(lines))


def _added_lines(call: Call) -> dict[int, str]:
    """The lines of the new text that the old one lacks, by their numbers in the file."""
    response = call.data.get("tool_response")
    if not isinstance(response, dict):
        response = {}
    new = _first_text(call.tool_input, "content", "new_string", "new_source")
    old = _first_text(call.tool_input, "old_string")
    if not old:
        old = _first_text(response, "originalFile", "old_source")
    first_number = 1
    if "old_string" in call.tool_input:  # an edit of a part of the file
        if original := _first_text(response, "originalFile"):
            first_number = _line_number(old, original)
        else:
            first_number = _line_number(new, read_text(call.file))
    old_lines = Counter(line.strip() for line in old.split("\n"))
    added = {}
    for number, line in enumerate(new.split("\n"), first_number):
        if old_lines.get(line.strip()):
            old_lines[line.strip()] -= 1
        else:
            added[number] = line
    return added


def _first_text(fields: dict[str, object], *names: str) -> str:
    """The first of these fields that is not empty."""
    for name in names:
        if fields.get(name):
            return str(fields[name])
    return ""


def _line_number(part: str, whole: str) -> int:
    """The line on which the part starts, or the first if it is missing."""
    start = max(whole.find(part), 0)
    return whole.count("\n", 0, start) + 1


def _secrets(added: dict[int, str]) -> Iterator[tuple[int, str]]:
    numbers = list(added)
    for index in hard_coded_lines("\n".join(added.values())):
        yield numbers[index], "what looks like a hard-coded secret"


def _leftovers(path: str, added: dict[int, str]) -> Iterator[tuple[int, str]]:
    for suffixes, pattern in _LEFTOVERS.items():
        if not path.endswith(suffixes):
            continue
        search = re.compile(rf"(?<![\w.$])(?:{pattern})").search
        for number, line in added.items():
            if not search(line):  # which spares most lines the slower step below
                continue
            code = re.sub(_STRING_OR_COMMENT, "", line[:_MAX_LINE_LENGTH])
            if leftover := search(code):
                yield number, f"a debug leftover, {leftover[0]}"
