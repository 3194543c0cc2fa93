"""The rules' own text, for the terminal and for the manual.

`python -m` on this module prints docs/rules.md.
"""

import json
import sys
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from claude_hooks.doctor.engine import all_rules
from claude_hooks.doctor.rule import Check, Example, Rule
from claude_hooks.report.terminal import Styled, say, say_table

_CHECKED_BY = {"files": "doctor and lint", "machine": "doctor", "run": "doctor --run"}
_INFERS_INTENT = "It infers what the author meant."
_WIDTH = 100
"""Of examples, and of text on the terminal."""
_PAGE_WIDTH = 120
_INTRODUCTION = """\
# Rules

<!-- Made from the rules' own text: python -m claude_hooks.report.manual > docs/rules.md -->

`claude-hooks rules NAME` shows one of these in the terminal. \
[Checking in CI](ci.md) says how to switch one off.

| Severity | Meaning |
|---|---|
| error | Claude Code rejects it, or it cannot work |
| warning | It works only by luck, or is very likely not what was meant |
| note | Advice |

A rule is listed with the highest severity that it gives. \
One that is marked with * infers what the author meant, and so
can be wrong about a hook that is odd on purpose. The others follow from what Claude Code does.
"""


class _ExampleFile(NamedTuple):
    name: str
    text: str


def subjects() -> dict[str, list[Rule]]:
    """The rules under the title of their module."""
    grouped: dict[str, list[Rule]] = {}
    for rule in all_rules().values():
        module = sys.modules[rule.checks[0].find.__module__]
        title = str(module.__doc__).partition("\n")[0].removesuffix(".")
        grouped.setdefault(title, []).append(rule)
    return grouped


def checked_by(rule: Rule) -> str:
    return _CHECKED_BY[rule.checks[0].needs]


def _files(example: Example, other: Example) -> list[_ExampleFile]:
    """What sets one example apart from the other; for JSON, in a short form."""
    differing = {name: content for name, content in example.items() if other.get(name) != content}
    files = []
    for name, content in (differing or example).items():
        text = content if isinstance(content, str) else _compact(content)
        files.append(_ExampleFile(name, text.replace("\r", "\\r").rstrip("\n")))
    return files


def _compact(value: object, indent: str = "") -> str:
    """JSON that takes a new line only where it does not fit."""
    text = json.dumps(value, ensure_ascii=False)
    if len(indent + text) <= _WIDTH or not isinstance(value, dict | list):
        return text
    opening, closing = text[0], text[-1]
    if len(value) == 1:
        return opening + _members(value, indent)[0] + closing
    inner = indent + "  "
    members = f",\n{inner}".join(_members(value, inner))
    return f"{opening}\n{inner}{members}\n{indent}{closing}"


def _members(value: dict[str, object] | list[object], indent: str) -> list[str]:
    if isinstance(value, list):
        return [_compact(item, indent) for item in value]
    return [f'"{key}": {_compact(item, indent)}' for key, item in value.items()]


def _examples(check: Check) -> dict[str, list[_ExampleFile]]:
    """The files of each example, by its heading."""
    return {"Reported": _files(check.bad, {}), "Fine": _files(check.good, check.bad)}


def say_list() -> None:
    name_width = max(map(len, all_rules()))
    for title, rules in subjects().items():
        say(Styled(title, "bold"))
        rows = []
        for rule in rules:
            severity = Styled(rule.severity.ljust(len("warning")), "dim")
            rows.append((rule.name.ljust(name_width), severity, rule.summary))
        say_table(rows, indent="  ")


def say_rule(rule: Rule) -> None:
    say(Styled(rule.name, "bold"), f" ({rule.severity}; checked by {checked_by(rule)})")
    if rule.infers_intent:
        say(_INFERS_INTENT)
    for check in rule.checks:
        for paragraph in check.paragraphs:
            say("\n" + textwrap.fill(paragraph, _WIDTH))
        for heading, files in _examples(check).items():
            say(Styled(f"\n{heading}:", "bold"))
            for name, text in files:
                say(Styled(f"  {name}", "dim"))
                if text:
                    say(textwrap.indent(text, "    "))


def page() -> str:
    parts = [_INTRODUCTION]
    for title, rules in subjects().items():
        table = ["| Rule | Severity | Finds |", "|---|---|---|", *map(_table_row, rules)]
        parts += [f"## {title}\n", "\n".join(table) + "\n"]
        for rule in rules:
            parts += _section(rule)
    return "\n".join(parts)


def _table_row(rule: Rule) -> str:
    link = f"[{rule.name}](#{rule.name})"
    if rule.infers_intent:
        link += " *"
    summary = rule.summary.replace("|", "&#124;")
    return f"| {link} | {rule.severity} | {summary} |"


def _section(rule: Rule) -> Iterator[str]:
    yield f"### {rule.name}\n"
    remarks = []
    if rule.checks[0].needs != "files":
        remarks.append(f"Checked only by `{checked_by(rule)}`.")
    if rule.infers_intent:
        remarks.append(_INFERS_INTENT)
    for check in rule.checks:
        yield textwrap.fill(" ".join(check.paragraphs), _PAGE_WIDTH, break_on_hyphens=False) + "\n"
        if remarks and check is rule.checks[0]:
            yield " ".join(remarks) + "\n"
        yield _example_block(check)


def _example_block(check: Check) -> str:
    blocks = []
    for heading, files in _examples(check).items():
        for name, text in files:
            blocks.append(f"# {heading}: {name}\n{text}".removesuffix("\n"))
    return "```text\n" + "\n\n".join(blocks) + "\n```\n"


if __name__ == "__main__":
    sys.stdout.write(page())
