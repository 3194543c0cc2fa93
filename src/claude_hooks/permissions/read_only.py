"""The commands that need no rule, because the client knows that they only read."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from claude_hooks import spec
from claude_hooks.spec import builtin_permissions as builtin
from claude_hooks.wording import word_set

_SAME_OPTIONS = {
    "egrep": "grep",
    "fgrep": "grep",
    "fdfind": "fd",
    "md5sum": "sha256sum",
    "sha1sum": "sha256sum",
    "git reflog show": "git reflog",
}
_ALWAYS = ("docker ps", "docker images")
_TAKE_NO_OPERAND = ("git reflog", "git remote", "git ls-remote", "hostname", "ss", "uniq")
_LISTING_OPTIONS = word_set("-l --list --merged --no-merged")
_JQ_READS_MORE = r"-f$|-L|--(?:from-file|rawfile|slurpfile|run-tests|library)|.*(?:\benv\b|\$ENV)"
_SED_PRINTS_LINES = r"(?:\d+(?:,\d+)?)?p"
_SED_SUBSTITUTES = r"s/(?:[^/\\]|\\.)*/(?:[^/\\]|\\.)*/[gpiImM1-9]*"


class Options(NamedTuple):
    switches: frozenset[str]
    valued: frozenset[str]
    refused: frozenset[str]


class Answer(NamedTuple):
    is_read_only: bool
    certain: bool = True
    why_not: str = ""
    """For a command that would be read-only but for this."""


YES = Answer(True)
NO = Answer(False)


@cache
def _options() -> dict[str, Options]:
    table = Path(spec.__file__).with_name("read_only_options.tsv").read_text(encoding="utf-8")
    rows = [line.split("\t") for line in table.splitlines()[1:]]
    options = {name: Options(*map(word_set, columns)) for name, *columns in rows}
    return options | {name: options[other] for name, other in _SAME_OPTIONS.items()}


def is_read_only(words: list[str], has_glob: bool) -> Answer:
    answer = _judge(words)
    if answer.is_read_only and has_glob and words[0] not in builtin.READ_ONLY_WITH_GLOBS:
        return Answer(False, why_not="it has a glob outside quotes")
    return answer


def _judge(words: list[str]) -> Answer:
    program, *arguments = words
    if program in builtin.READ_ONLY_WITH_ANY_OPTION or program in ("[[", "cd"):
        return YES
    if " ".join(words) in builtin.READ_ONLY_AS_WRITTEN or " ".join(words[:2]) in _ALWAYS:
        return YES
    if judge := _SPECIAL_CASES.get(program):
        return judge(arguments)
    for length in (3, 2, 1):
        name = " ".join(words[:length])
        if name in _options():
            return _judge_arguments(name, words[length:])
    return NO


def _judge_arguments(name: str, arguments: list[str]) -> Answer:
    options = _options()[name]
    operands: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            operands += rest
        elif not argument.startswith("-") or argument == "-":
            operands.append(argument)
        elif argument in options.valued:
            if next(rest, None) is None:
                return NO
        elif unknown := _unknown_option(name, argument):
            reason = f"its option {unknown} is not among those known to be read-only"
            return Answer(False, certain=unknown in options.refused, why_not=reason)
    if any(re.search(r"\$|\{.*(?:,|\.\.)", argument) for argument in arguments):
        return Answer(False, why_not="an argument has a $, or what looks like {a,b}")
    return Answer(not operands or _takes_operands(name, arguments, operands))


def _unknown_option(name: str, argument: str) -> str | None:
    options = _options()[name]
    option, equals, _ = argument.partition("=")
    # In the table, an option that takes its value only after `=` ends with that sign.
    if option + equals in options.switches or option in options.valued:
        return None
    if argument.startswith("--"):
        return option + equals
    if name.startswith("git ") and argument[1:].isdecimal():
        return None
    if name in ("grep", "rg") and argument[:2] in options.valued and argument[2:].isdecimal():
        return None
    # Switches may be bundled, but a value may not be attached to its option.
    if all(f"-{letter}" in options.switches for letter in argument[1:]):
        return None
    return argument


def _takes_operands(name: str, arguments: list[str], operands: list[str]) -> bool:
    if name in ("git branch", "git tag"):
        return not _LISTING_OPTIONS.isdisjoint(arguments)
    if name == "date":
        return all(operand.startswith("+") for operand in operands)
    if name == "ps":  # The BSD form, unless it shows the environment.
        return all(re.fullmatch(r"[a-df-zA-Z]+|[\d,]+", operand) for operand in operands)
    return name not in _TAKE_NO_OPERAND


def _judge_find(arguments: list[str]) -> Answer:
    return Answer(builtin.FIND_ACTIONS.isdisjoint(arguments))


def _judge_jq(arguments: list[str]) -> Answer:
    return Answer(bool(arguments) and not any(re.match(_JQ_READS_MORE, each) for each in arguments))


def _judge_without_options(arguments: list[str]) -> Answer:
    return Answer(not (arguments and arguments[0].startswith("-")))


def _judge_test(arguments: list[str]) -> Answer:
    return Answer(not any(re.match("--|-[ao]$", argument) for argument in arguments), certain=False)


def _judge_xargs(arguments: list[str]) -> Answer:
    rest = iter(arguments)
    for argument in rest:
        if argument in ("-I", "-n", "-P", "-L", "-s", "-d"):
            next(rest, None)
        elif argument not in ("-0", "-r", "-t"):
            if argument not in builtin.READ_ONLY_AFTER_XARGS:
                return NO
            # With options of xargs, or a phrase for grep, the client goes either way.
            has_phrase = any(" " in each for each in arguments)
            return Answer(True, certain=argument == arguments[0] and not has_phrase)
    return YES


def _judge_sed(arguments: list[str]) -> Answer:
    options = [argument for argument in arguments if argument.startswith("-")]
    script, *files = [argument for argument in arguments if not argument.startswith("-")] or [""]
    if not set(options) <= {"-n", "-E", "-r"}:
        return Answer(False, certain=False)
    only_prints = all(re.fullmatch(_SED_PRINTS_LINES, each.strip()) for each in script.split(";"))
    if "-n" in options and only_prints:
        return YES
    return Answer(is_simple_substitution(script) and not files, certain=False)


def is_simple_substitution(script: str) -> bool:
    if not script.isascii() or re.search(r"[{}]", script):
        return False
    return bool(re.fullmatch(_SED_SUBSTITUTES, script))


_SPECIAL_CASES = {
    "find": _judge_find,
    "jq": _judge_jq,
    "sed": _judge_sed,
    "test": _judge_test,
    "xargs": _judge_xargs,
    **dict.fromkeys(("help", "ifconfig", "man", "printf", "tput"), _judge_without_options),
}
