"""After an edit: likely secrets and debug leftovers in the lines that it added. Too unsure to block, worth a word."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator

from claude_hooks_runtime.credentials import hard_coded_lines
from claude_hooks_runtime.hook import Answer, Call
from claude_hooks_runtime.project import SCRIPT_SUFFIXES
from claude_hooks_runtime.storage import read_text

_MOST_FINDINGS = 20
_LEFTOVERS = {
    (*SCRIPT_SUFFIXES, ".vue", ".svelte"): r"console\.(?:log|debug|trace)(?=\()|debugger(?=\s*(?:;|$))"
    r"|(?:describe|it|test)\.only(?=\()",
    (".py", ".ipynb"): r"(?:breakpoint|i?pdb\.set_trace)(?=\()",
    (".rb",): r"binding\.(?:pry|irb)|byebug",
    (".rs",): r"dbg!",
    (".php",): r"(?:var_dump|dd)(?=\()",
    (".go",): r"(?:spew\.Dump|runtime\.Breakpoint)(?=\()",
}
# An escaped quote starts no text. Trying each of them as a start would be quadratic.
_TEXT_OR_COMMENT = r"""(?<!\\)(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|`[^`]*`|//.*|/\*.*|(?:^|\s)#.*|^\s*\* .*"""


def review(call: Call) -> Answer | None:
    added = dict(_added_lines(call))
    numbers, text = list(added), "\n".join(added.values())
    secrets = () if os.path.basename(call.file) in (".env", ".env.local") else hard_coded_lines(text)
    findings = [(numbers[index], "what looks like a hard-coded secret") for index in secrets]
    if call.flag("leftovers"):
        findings += _leftovers(call.file, added)
    if not findings:
        return None
    lines = [f"{os.path.basename(call.file)}:{number}: {what}" for number, what in sorted(findings)[:_MOST_FINDINGS]]
    advice = "Read secrets from the environment, and remove debug code before you finish, unless it is meant to stay."
    return call.tell_claude("\n".join([f"scan-secrets: this edit of {call.file} added", *lines, advice]))


def _added_lines(call: Call) -> Iterator[tuple[int, str]]:
    given, response = call.tool_input, call.data.get("tool_response")
    response = response if isinstance(response, dict) else {}
    new = str(given.get("content") or given.get("new_string") or given.get("new_source") or "")
    old = str(given.get("old_string") or response.get("originalFile") or response.get("old_source") or "")
    first = 1
    if "old_string" in given:
        whole = str(response.get("originalFile") or "")
        whole, part = (whole, old) if whole else (read_text(call.file), new)
        first += whole.count("\n", 0, max(whole.find(part), 0))
    known = Counter(line.strip() for line in old.split("\n"))
    for number, line in enumerate(new.split("\n"), first):
        if known and known.get(line.strip()):
            known[line.strip()] -= 1
        else:
            yield number, line


def _leftovers(path: str, added: dict[int, str]) -> Iterator[tuple[int, str]]:
    for suffixes, pattern in _LEFTOVERS.items():
        if path.endswith(suffixes):
            search = re.compile(rf"(?<![\w.$])(?:{pattern})").search
            for number, line in added.items():
                if search(line) and (match := search(re.sub(_TEXT_OR_COMMENT, "", line[:2000]))):
                    yield number, f"a debug leftover, {match[0]}"
