"""JSON text that a shell script puts together, with `HOLE` for the parts that are not known."""

import json
import re
from typing import Any

from claude_hooks.doctor.analysis.reading.facts import HOLE

STRING = r'"(?:[^"\\]|\\.)*"'
"""A regex for a string in JSON or in a jq program."""


def parse_object(text: str) -> dict[str, Any] | None:
    if not text.lstrip().startswith("{"):
        return None
    try:
        value: dict[str, Any] = json.loads(re.sub(f"{STRING}|{HOLE}", _quote_hole, text))
    except ValueError:
        return None
    return value


def _quote_hole(match: re.Match[str]) -> str:
    if match[0] == HOLE:
        return f'"{HOLE}"'
    return match[0]


def has_holes_only_in_strings(text: str) -> bool:
    return HOLE not in re.sub(STRING, "", text)
