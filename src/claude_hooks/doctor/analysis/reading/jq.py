"""What a call of jq reads from the event, and what it prints."""

import re
from typing import Any, NamedTuple

from claude_hooks.doctor.analysis.reading.facts import (
    HOLE,
    UNKNOWN,
    WHOLE_EVENT,
    FieldPath,
    Text,
    field,
)
from claude_hooks.doctor.analysis.reading.partial_json import STRING, parse_object

QUOTED_FIELD = f'"{HOLE}"'
"""What jq prints for a string without `-r`."""
_VALUES_AFTER_OPTION = {"--arg": 2, "--argjson": 2, "--slurpfile": 2, "--rawfile": 2, "--indent": 1}
_SHORT_OPTIONS = {"--raw-output": "r", "--null-input": "n", "--slurp": "s", "--raw-input": "R"}
_OBJECT_FIELDS = (WHOLE_EVENT, ("tool_input",), ("tool_response",))

_PATH = r"(?<![\w\])$?.\"])\.([A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)*)"
"""A path such as `.a.b` that starts at the input, and does not go on from another value."""
_PATH_WITH_FALLBACKS = r'\s*\.[\w.?]*(?:\s*//\s*(?:\.[\w.?]+|""|\w+))*\s*'
_CHANGES_INPUT = r"\b(?:map|any|all|\w+_by|with_entries|def)\b"
"""After one of these, `.` may be another value."""
_INTERPOLATION = r"\\\(([^()]*)"
_PART_OF_OBJECT = rf"(?P<string>{STRING})|(?P<key>\w+)(?=\s*:)|[$.][\w.]+"


class Arguments(NamedTuple):
    options: set[str]
    """The letters of their short forms."""
    program: str
    files: list[str]

    @property
    def takes_input(self) -> bool:
        return "n" not in self.options

    @property
    def applies_program_to_input(self) -> bool:
        """False if the input is slurped or raw, or if `program` is the name of a file."""
        return self.options.isdisjoint("sRf")

    @property
    def prints_raw(self) -> bool:
        return not self.options.isdisjoint("rj")


class Selection(NamedTuple):
    paths: list[FieldPath]
    """The fields that the program reads before it moves on to some other value."""
    has_fallback: bool
    printed: Text


def parse_arguments(words: list[str]) -> Arguments:
    options: set[str] = set()
    operands = []
    remaining = iter(words)
    for word in remaining:
        for _ in range(_VALUES_AFTER_OPTION.get(word, 0)):
            next(remaining, None)
        if word.startswith("--"):
            options.update(_SHORT_OPTIONS.get(word, ""))
        elif word.startswith("-") and word != "-":
            options.update(word[1:])
        else:
            operands.append(word)
    program, *files = operands or ["."]
    return Arguments(options, program, files)


def select(arguments: Arguments, base: FieldPath) -> Selection:
    """`base` is the part of the event that jq is given."""
    code = re.sub(STRING, _keep_interpolations, arguments.program)
    paths = []
    for written in re.findall(_PATH, _part_on_input(code)):
        paths.append((*base, *written.replace("?", "").split(".")))

    if re.fullmatch(_PATH_WITH_FALLBACKS, code):
        printed = _printed_field(paths[0] if paths else base, arguments.prints_raw)
    elif paths and paths[0][0] == "tool_input":
        printed = Text(HOLE, (("tool_input",),))
    else:
        printed = UNKNOWN
    return Selection(paths, has_fallback="//" in code, printed=printed)


def _keep_interpolations(string: re.Match[str]) -> str:
    """Empty a string, except for the code in it."""
    return " ".join(re.findall(_INTERPOLATION, string[0])) + '""'


def _part_on_input(code: str) -> str:
    """The start of a program, as far as `.` is the input. `select` passes its input on."""
    steps = code.split("|")
    count = 2 if steps[0].lstrip().startswith("select") else 1
    return re.split(_CHANGES_INPUT, "|".join(steps[:count]))[0]


def _printed_field(path: FieldPath, is_raw: bool) -> Text:
    if is_raw or path in _OBJECT_FIELDS:
        return field(path)
    return Text(QUOTED_FIELD, (path,))


def built_object(program: str) -> dict[str, Any] | None:
    """The object that a program such as `{reason: $why}` prints."""
    if not program.lstrip().startswith("{"):
        return None
    return parse_object(re.sub(_PART_OF_OBJECT, _part_as_json, program))


def _part_as_json(part: re.Match[str]) -> str:
    if part["key"]:
        return f'"{part["key"]}"'
    if not part["string"]:
        return HOLE
    if "\\(" in part["string"]:
        return f'"{HOLE}"'
    return part["string"]
