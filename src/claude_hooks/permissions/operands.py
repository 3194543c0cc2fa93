"""The paths that the client finds among a command's arguments."""

from itertools import pairwise, takewhile
from typing import NamedTuple

from claude_hooks.spec.builtin_permissions import READS_ITS_OPERANDS, WRITES_ITS_OPERANDS
from claude_hooks.wording import word_set

_GREP_VALUED = word_set("""
    -e --regexp -f --file -A -B -C -m --max-count --include --exclude --exclude-dir --context
    --after-context --before-context""")
_VALUED_OPTIONS = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP_VALUED),
    "rg": _GREP_VALUED | word_set("-t -T --type --type-not -g --glob --max-depth -r --replace"),
    "awk": word_set("-F -v"),
    "cut": word_set("-d -f -c -b --delimiter --fields"),
    "column": word_set("-s -o -c"),
    "paste": word_set("-d"),
    "jq": word_set("--arg --argjson --indent"),
    "sed": word_set("-e --expression"),
}
_START_WITH_A_SCRIPT = ("grep", "egrep", "fgrep", "rg", "awk", "jq", "sed")
_FILE_OPTIONS = {"find": ("-newer", "-samefile"), "grep": ("-f", "--file"), "rg": ("-f", "--file")}
_SCRIPT_OPTIONS = word_set("-e --regexp --expression -f --file")


class Operands(NamedTuple):
    read: list[str]
    changed: list[str]


def operands_of(words: list[str]) -> Operands:
    program, *arguments = words
    if program == "git" and arguments[:1] == ["diff"]:
        return Operands(_positional(program, arguments[1:]), [])
    if program not in READS_ITS_OPERANDS | WRITES_ITS_OPERANDS:
        return Operands([], [])
    names = _positional(program, arguments)
    if program == "cp" and len(names) == len(arguments):
        return Operands(names[:-1], names[-1:])
    if program in ("cp", "mv"):  # With an option, cp counts as changing its sources too.
        return Operands(names[:-1], names)
    if program in WRITES_ITS_OPERANDS:
        return Operands([], names)
    if program == "sed" and any(word.startswith(("-i", "--in-place")) for word in arguments):
        return Operands(names, names)
    file_options = _FILE_OPTIONS.get(program, ())
    names += [value for option, value in pairwise(arguments) if option in file_options]
    if not names and program in ("ls", "find", "rg"):
        return Operands(["."], [])
    return Operands(names, [])


def _positional(program: str, arguments: list[str]) -> list[str]:
    if program == "find":
        return list(takewhile(lambda word: not word.startswith(("-", "(", "!")), arguments))
    names: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            names += rest
        elif argument in _VALUED_OPTIONS.get(program, ()):
            next(rest, None)
        elif not argument.startswith("-"):
            names.append(argument)
    has_script_option = program != "jq" and not _SCRIPT_OPTIONS.isdisjoint(arguments)
    if program in _START_WITH_A_SCRIPT and not has_script_option:
        return names[1:]
    return names
