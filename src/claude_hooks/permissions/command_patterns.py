"""Which Bash rules match one command. An allow rule sees through less than the others do."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from claude_hooks import shell
from claude_hooks.dispatch.matching import command_rules
from claude_hooks.dispatch.matching.bash_reading import Command
from claude_hooks.permissions.rules import Rule
from claude_hooks.spec import shell_words
from claude_hooks.spec.builtin_permissions import LOCALE_VARIABLES, SAFE_VARIABLES

_LOCALE = r"C|POSIX|(?:C|[a-z]{2}_[A-Z]{2})\.(?i:utf-?8)"
_SAFE_ASSIGNMENT = (
    rf"(?:(?:{'|'.join(sorted(SAFE_VARIABLES))})=[\w./:+-]+"
    rf"|(?:{'|'.join(sorted(LOCALE_VARIABLES))})=(?:{_LOCALE}))[ \t]+"
)
_SAFE_START = rf"(?:{_SAFE_ASSIGNMENT})*(?:(?:{shell_words.TEXT_WRAPPERS})[ \t]+)*"


@lru_cache(16)
def commands_in(text: str) -> list[Command]:
    """Every simple command, also where the client cannot follow the line. Deny rules see these."""
    commands = []
    for words in shell.commands(text):
        values = [word.expand({}) or word.text for word in words]
        commands.append(Command(values, " ".join(word.text for word in words)))
    return commands


def has_wildcard(pattern: str) -> bool:
    return bool(re.search(r"(?<!\\)\*", pattern))


def spelt_out(pattern: str) -> str | None:
    """The one command that a pattern gives in full. For `npm test:*` that is `npm test`."""
    if pattern.endswith(":*"):
        return pattern[:-2]
    return None if has_wildcard(pattern) else pattern


@cache
def literal_start(pattern: str) -> str:
    """What every command that the pattern matches starts with."""
    return re.split(r"[*\\]|:\*$|\s", pattern.strip(), maxsplit=1)[0]


def without_safe_start(text: str) -> str:
    """Without the variables and wrappers that even an allow rule sees through."""
    found = re.match(_SAFE_START, text)
    return text[found.end() :] if found else text


def plain_words(command: Command) -> list[str]:
    """Without the wrappers that an allow rule sees through."""
    joined = " ".join(command.words)
    start = joined.removesuffix(without_safe_start(joined))
    return command.words[len(start.split()) :]


def unsafe_variable(command: Command) -> str | None:
    """The first one in front that keeps an allow rule from matching."""
    for name in command.variables:
        if name not in SAFE_VARIABLES | LOCALE_VARIABLES:
            return name
    left = re.match(r"(\w+)=", without_safe_start(command.text))
    return left[1] if left and command.variables else None


def allow_spellings(command: Command) -> list[str]:
    if unsafe_variable(command):
        # Its text may have lost the variables, which must not make it match.
        return [command.text] if re.match(r"\w+\+?=", command.text) else []
    text = without_safe_start(command.text)
    unquoted_program = re.sub(r"""^(["'])([\w./-]+)\1""", r"\2", text)
    return [command.text, text, unquoted_program, text.removeprefix("xargs ")]


def restricting_spellings(command: Command) -> list[str]:
    """Unlike an `if`, a deny or ask rule also knows a program by the last part of its path."""
    without_variables = re.sub(r"^(?:\w+=\S*\s+)+| \$\w+(?!\S)", "", command.text)
    texts = [*command_rules.spellings(command), without_safe_start(without_variables)]
    return texts + [re.sub(r"^\S*/", "", text) for text in texts if "/" in text.partition(" ")[0]]


def exact_rule(rules: Iterable[Rule], texts: list[str]) -> Rule | None:
    patterns = {*texts, *(f"{text}:*" for text in texts)}
    for rule in rules:
        if rule.pattern in patterns and spelt_out(rule.pattern) in texts:
            return rule
    return None


def matching_rule(rules: Iterable[Rule], texts: list[str]) -> Rule | None:
    all_texts = " ".join(texts)
    for rule in rules:
        pattern = rule.pattern
        # With many rules, compiling each pattern would take most of the time.
        if not pattern or literal_start(pattern) not in all_texts:
            continue
        if any(command_rules.pattern_matches(pattern, text) for text in texts):
            return rule
    return None
