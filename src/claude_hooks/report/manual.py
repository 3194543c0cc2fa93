"""The rules' own text, for the terminal and for the manual. `python -m` on this module prints docs/rules.md."""

import json
import sys
import textwrap
from collections.abc import Iterator

from claude_hooks.doctor.engine import all_rules
from claude_hooks.doctor.finding import Example, Rule
from claude_hooks.report.terminal import Styled, say, say_table

_FIRST = "json_text structure keys permissions placement matchers conditions handlers exec_form".split()  # noqa: SIM905
_LAST = ["layers", "overlaps", "configuration"]
CHECKED_BY = {"files": "doctor and lint", "machine": "doctor", "run": "doctor --run"}
_INTRODUCTION = """\
# Rules

<!-- Made from the rules' own text: python -m claude_hooks.report.manual > docs/rules.md -->

`claude-hooks rules NAME` shows one of these in the terminal. [Checking in CI](ci.md) says how to switch one off.

| Severity | Meaning |
|---|---|
| error | Claude Code rejects it, or it cannot work |
| warning | It works only by luck, or is very likely not what was meant |
| note | Advice |
"""


def subjects() -> dict[str, list[Rule]]:
    """The rules under the title of their module, from the text of a file to what happens across files."""

    def rank(rule: Rule) -> tuple[int, bool, str]:
        module = rule.check.__module__.rpartition(".")[2]
        order = [*_FIRST, "", *_LAST]
        return order.index(module if module in order else ""), rule.needs == "run", module

    grouped: dict[str, list[Rule]] = {}
    for rule in sorted(all_rules().values(), key=rank):
        title = str(sys.modules[rule.check.__module__].__doc__).partition("\n")[0].removesuffix(".")
        grouped.setdefault(title, []).append(rule)
    return grouped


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


def _examples(rule: Rule) -> list[tuple[str, list[tuple[str, str]]]]:
    return [("Reported", list(_files(rule.bad, {}))), ("Fine", list(_files(rule.good, rule.bad)))]


def say_list() -> None:
    width = max(map(len, all_rules()))
    for title, rules in subjects().items():
        say(Styled(title, "bold"))
        say_table(
            [(rule.name.ljust(width), Styled(rule.severity.ljust(7), "dim"), rule.summary) for rule in rules], "  "
        )


def say_rule(rule: Rule) -> None:
    say(Styled(rule.name, "bold"), f" ({rule.severity}; checked by {CHECKED_BY[rule.needs]})")
    for paragraph in rule.paragraphs:
        say("\n" + textwrap.fill(paragraph, 100))
    for heading, files in _examples(rule):
        say(Styled(f"\n{heading}:", "bold"))
        for name, text in files:
            say(Styled(f"  {name}", "dim"), textwrap.indent(f"\n{text}" if text else "", "    "))


def page() -> str:
    parts = [_INTRODUCTION]
    for title, rules in subjects().items():
        rows = (
            f"| [{rule.name}](#{rule.name}) | {rule.severity} | {rule.summary.replace('|', '&#124;')} |"
            for rule in rules
        )
        parts += [f"## {title}\n", "\n".join(["| Rule | Severity | Finds |", "|---|---|---|", *rows]) + "\n"]
        parts += [part for rule in rules for part in _section(rule)]
    return "\n".join(parts)


def _section(rule: Rule) -> Iterator[str]:
    yield f"### {rule.name}\n"
    yield textwrap.fill(" ".join(rule.paragraphs), 120, break_on_hyphens=False) + "\n"
    if rule.needs != "files":
        yield f"Checked only by `{CHECKED_BY[rule.needs]}`.\n"
    blocks = (
        f"# {heading}: {name}" + f"\n{text}" * bool(text) for heading, files in _examples(rule) for name, text in files
    )
    yield "```text\n" + "\n\n".join(blocks) + "\n```\n"


if __name__ == "__main__":
    sys.stdout.write(page())
