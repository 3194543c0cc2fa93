"""The rules' own text, for the terminal and for the manual. `python -m` on this module prints docs/rules.md."""

import json
import sys
import textwrap
from collections.abc import Iterator

from claude_hooks.doctor.engine import all_rules
from claude_hooks.doctor.rule import Check, Example, Rule
from claude_hooks.report.terminal import Styled, say, say_table

_CHECKED_BY = {"files": "doctor and lint", "machine": "doctor", "run": "doctor --run"}
_INFERS_INTENT = "It infers what the author meant."
_INTRODUCTION = """\
# Rules

<!-- Made from the rules' own text: python -m claude_hooks.report.manual > docs/rules.md -->

`claude-hooks rules NAME` shows one of these in the terminal. [Checking in CI](ci.md) says how to switch one off.

| Severity | Meaning |
|---|---|
| error | Claude Code rejects it, or it cannot work |
| warning | It works only by luck, or is very likely not what was meant |
| note | Advice |

A rule is listed with the highest severity that it gives. One that is marked with * infers what the author meant, and so
can be wrong about a hook that is odd on purpose. The others follow from what Claude Code does.
"""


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


def _files(shown: Example, other: Example) -> Iterator[tuple[str, str]]:
    """What sets one example apart from the other; for JSON, in a short form."""
    differing = {name: content for name, content in shown.items() if other.get(name) != content}
    for name, content in (differing or shown).items():
        text = content if isinstance(content, str) else _compact(content)
        yield name, text.replace("\r", "\\r").rstrip("\n")


def _compact(value: object, indent: str = "") -> str:
    text = json.dumps(value, ensure_ascii=False)
    if len(indent + text) <= 100 or not isinstance(value, dict | list):
        return text
    pairs = value.items() if isinstance(value, dict) else [(None, item) for item in value]
    inner = indent if len(value) == 1 else indent + "  "
    members = [f'"{key}": ' * (key is not None) + _compact(item, inner) for key, item in pairs]
    inside = members[0] if len(members) == 1 else f"\n{inner}" + f",\n{inner}".join(members) + f"\n{indent}"
    return text[0] + inside + text[-1]


def _examples(check: Check) -> list[tuple[str, list[tuple[str, str]]]]:
    return [("Reported", list(_files(check.bad, {}))), ("Fine", list(_files(check.good, check.bad)))]


def say_list() -> None:
    width = max(map(len, all_rules()))
    for title, rules in subjects().items():
        say(Styled(title, "bold"))
        say_table(
            [(rule.name.ljust(width), Styled(rule.severity.ljust(7), "dim"), rule.summary) for rule in rules], "  "
        )


def say_rule(rule: Rule) -> None:
    say(Styled(rule.name, "bold"), f" ({rule.severity}; checked by {checked_by(rule)})")
    if rule.infers_intent:
        say(_INFERS_INTENT)
    for check in rule.checks:
        for paragraph in check.paragraphs:
            say("\n" + textwrap.fill(paragraph, 100))
        for heading, files in _examples(check):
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
    mark = " *" if rule.infers_intent else ""
    return f"| [{rule.name}](#{rule.name}){mark} | {rule.severity} | {rule.summary.replace('|', '&#124;')} |"


def _section(rule: Rule) -> Iterator[str]:
    yield f"### {rule.name}\n"
    remarks = []
    if rule.checks[0].needs != "files":
        remarks.append(f"Checked only by `{checked_by(rule)}`.")
    if rule.infers_intent:
        remarks.append(_INFERS_INTENT)
    for check in rule.checks:
        yield textwrap.fill(" ".join(check.paragraphs), 120, break_on_hyphens=False) + "\n"
        if remarks and check is rule.checks[0]:
            yield " ".join(remarks) + "\n"
        yield _example_block(check)


def _example_block(check: Check) -> str:
    blocks = []
    for heading, files in _examples(check):
        for name, text in files:
            blocks.append(f"# {heading}: {name}\n{text}".removesuffix("\n"))
    return "```text\n" + "\n\n".join(blocks) + "\n```\n"


if __name__ == "__main__":
    sys.stdout.write(page())
