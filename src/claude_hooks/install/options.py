"""A template's typed options, and how they reach its script."""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from claude_hooks.errors import UsageError
from claude_hooks.spec.schema import BOOLEAN, STRING, STRINGS, object_with
from claude_hooks.wording import did_you_mean

_EMPTY: dict[str, Any] = {"boolean": False, "string": "", "integer": 0, "list": []}
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)

OPTION_SCHEMA = object_with("type", type={"enum": list(_EMPTY)}, description=STRING, choices=STRINGS, ask=BOOLEAN)


class Option(NamedTuple):
    name: str
    type: str
    default: Any
    description: str
    choices: list[str]
    ask: bool

    @classmethod
    def from_manifest(cls, name: str, table: Mapping[str, Any]) -> "Option":
        default = table.get("default", _EMPTY[table["type"]])
        return cls(
            name,
            table["type"],
            default,
            table.get("description", ""),
            table.get("choices", []),
            table.get("ask", False),
        )

    def accepts(self, value: Any) -> bool:
        items = value if isinstance(value, list) else [value] if value and self.type == "string" else []
        fits = all(isinstance(item, str) and (not self.choices or item in self.choices) for item in items)
        return type(value) is type(_EMPTY[self.type]) and fits

    def parse(self, texts: list[str]) -> Any:
        """The value of one or more `--set name=text`."""
        text = texts[-1]
        value: Any = text
        if self.type == "list":
            value = [item for text in texts for item in _list_items(text)]
        elif self.type == "boolean":
            value = _BOOLEANS.get(text.lower())
        elif self.type == "integer":
            value = int(text) if text.isdecimal() and len(text) < 16 else None
        if not self.accepts(value):
            wanted = ", ".join(self.choices) or {"boolean": "true or false", "integer": "a whole number"}[self.type]
            raise UsageError(f'the option {self.name} takes {wanted}, not "{text}"')
        return value

    def show(self, value: Any) -> str:
        """As `--set` takes it."""
        if isinstance(value, list):
            return ",".join(item.replace(",", "\\,") for item in value)
        return str(value).lower() if isinstance(value, bool) else str(value)


def _list_items(text: str) -> list[str]:
    """Commas separate items, except after a backslash or inside brackets, as in `*.{js,ts}`."""
    items, depth = [""], 0
    for character in text:
        depth = max(0, depth + (character in "{[(") - (character in "}])"))
        if character == "," and items[-1].endswith("\\"):
            items[-1] = items[-1][:-1] + character
        elif character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


def parse_settings(pairs: list[str], offered: list[Mapping[str, Option]]) -> list[dict[str, Any]]:
    """For each template's options, the values that `--set` gives them."""
    texts: dict[str, list[str]] = {}
    known = [name for options in offered for name in options]
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise UsageError(f'--set takes KEY=VALUE, not "{pair}"')
        if name not in known:
            advice = did_you_mean(name, known) or f" The options: {', '.join(dict.fromkeys(known)) or 'none'}."
            raise UsageError(f"there is no option named {name}.{advice}")
        texts.setdefault(name, []).append(text)
    return [{name: options[name].parse(texts[name]) for name in texts if name in options} for options in offered]


def with_defaults(options: Mapping[str, Option], chosen: Mapping[str, Any]) -> dict[str, Any]:
    """A stored value that the option no longer takes gives way to the default."""
    return {
        name: chosen[name] if name in chosen and option.accepts(chosen[name]) else option.default
        for name, option in options.items()
    }


def as_arguments(values: Mapping[str, Any]) -> list[str]:
    """Shell words. What is empty, false or 0 is left out, so a script needs no defaults of its own."""
    return [
        f"--{name}" if item is True else f"--{name}={shlex.quote(str(item))}"
        for name, value in values.items()
        for item in (value if isinstance(value, list) else [value])
        if item
    ]
