"""A rule's pattern against the commands of a shell call."""

import re
from collections.abc import Iterator

from claude_hooks.dispatch.matching.bash_reading import Command, Reading
from claude_hooks.spec import shell_words

_ASSIGNMENT = r"[A-Za-z_]\w*\+?=\S*"


def wildcard_matches(pattern: str, text: str) -> bool:
    """`*` spans anything, `\\*` is a star, and a lone ` *` at the end also matches nothing."""
    escaped_parts = re.split(r"(?<!\\)\*", pattern.strip())
    parts = [re.sub(r"\\([*\\])", r"\1", part) for part in escaped_parts]
    if len(parts) == 1:
        return text == parts[0]
    first, *middle, last = parts
    if not middle and not last and first == text + " ":
        return True
    # Taking each part at its first place is enough, and cannot backtrack.
    steps = "".join(f"(?>.*?{re.escape(part)})" for part in middle)
    return bool(re.fullmatch(f"{re.escape(first)}{steps}.*{re.escape(last)}", text, re.DOTALL))


def pattern_matches(pattern: str, text: str) -> bool:
    if pattern.endswith(":*") and len(pattern) > 2:
        return f"{text} ".startswith(f"{pattern[:-2]} ")
    return wildcard_matches(_single_spaced(pattern), _single_spaced(text))


def reading_matches(pattern: str, reading: Reading) -> bool:
    if reading.doubt and not (reading.commands and _names_only_a_program(pattern)):
        return True
    for command in reading.commands:
        if any(pattern_matches(pattern, text) for text in spellings(command)):
            return True
    return False


def _single_spaced(text: str) -> str:
    return re.sub(r"[ \t]+", " ", text)


def _names_only_a_program(pattern: str) -> bool:
    return bool(re.fullmatch(r"[^\s*?\[]+ ?\*", pattern))


def spellings(command: Command) -> Iterator[str]:
    """The command as written, without its quotes, and without the wrappers around it."""
    yield command.text
    for words in (command.words, _unwrap(command.words)):
        text = " ".join(words)
        yield text
        while wrapper := re.match(rf"(?:{shell_words.TEXT_WRAPPERS}|{_ASSIGNMENT}) ", text):
            text = text[wrapper.end() :]
        yield text
        yield text.removeprefix("xargs ")


def _unwrap(words: list[str]) -> list[str]:
    while len(words) > 1:
        name = words[0].rpartition("/")[2]
        arguments = words[1:]
        if fixed := re.match(rf"(?:{shell_words.FIXED_WRAPPERS}) ", " ".join([name, *arguments])):
            words = words[fixed[0].count(" ") :]
            continue
        if name not in shell_words.WRAPPERS:
            break
        inner = _wrapped(shell_words.WRAPPERS[name], arguments)
        if not inner:
            break
        words = inner
    return words


def _wrapped(wrapper: shell_words.Wrapper, words: list[str]) -> list[str]:
    """The command among the arguments of a wrapper."""
    operand = wrapper.operand
    while words:
        first, *rest = words
        if first in wrapper.script_options:
            return " ".join(rest[:1]).split()
        if first in wrapper.valued_options:
            words = rest[1:]
        elif first.startswith("-") or re.fullmatch(_ASSIGNMENT, first.replace(" ", "")):
            words = rest
        elif operand and re.fullmatch(operand, first):
            words = rest
            operand = ""  # There is only one.
        else:
            break
    return words
