"""A template's typed options, and how they reach its script."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from claude_hooks.errors import UsageError
from claude_hooks.install.templates.commands import Argument
from claude_hooks.spec.schema import BOOLEAN, STRING, STRINGS, object_with
from claude_hooks.wording import did_you_mean

_EMPTY: dict[str, Any] = {"boolean": False, "string": "", "integer": 0, "list": []}
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)

OPTION_SCHEMA = object_with(
    "type", type={"enum": list(_EMPTY)}, description=STRING, choices=STRINGS, ask=BOOLEAN, joined=BOOLEAN
)


class Option(NamedTuple):
    name: str
    type: str
    default: Any
    description: str
    choices: list[str]
    ask: bool
    joined: bool
    """A list that reaches the script as one argument, with commas between its items."""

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
            table.get("joined", False),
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

    def value_in(self, arguments: Sequence[Argument]) -> Any:
        """As the script reads it, which is not always a value that `accepts` would let in."""
        texts = [argument.value.partition("=")[2] for argument in arguments if argument.name == self.name]
        if not texts:
            return _EMPTY[self.type]
        if self.type == "list":
            return _list_items(texts[-1]) if self.joined else texts
        if self.type == "integer" and re.fullmatch(r"\d{1,15}", texts[-1]):
            return int(texts[-1])
        return True if self.type == "boolean" else texts[-1]

    def arguments(self, value: Any) -> list[Argument]:
        """What is empty, false or 0 is left out, so a script needs no defaults of its own."""
        if value is True:
            return [Argument.of(self.name)]
        if isinstance(value, list) and self.joined:
            value = ",".join(value)
        items = value if isinstance(value, list) else [value]
        return [Argument.of(self.name, str(item)) for item in items if item]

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


class ListEdit(NamedTuple):
    """What `+=` and `-=` ask for."""

    start: list[str] | None
    """Given with `=`; None for the list as it is installed."""
    added: list[str]
    removed: list[str]


def changed(value: Any, setting: Any) -> Any:
    """An option's value after a setting, which is a new value or a `ListEdit`."""
    if not isinstance(setting, ListEdit):
        return setting
    items = dict.fromkeys([*(value if setting.start is None else setting.start), *setting.added])
    return [item for item in items if item not in setting.removed]


def parse_settings(pairs: list[str], offered: list[Mapping[str, Option]]) -> list[dict[str, Any]]:
    """For each template's options, the settings that `--set` gives them."""
    texts: dict[str, dict[str, list[str]]] = {}
    known = [name for options in offered for name in options]
    for pair in pairs:
        found = re.fullmatch(r"([^=]*?)([+-]?=)(.*)", pair, re.DOTALL)
        if not found:
            raise UsageError(f'--set takes KEY=VALUE, KEY+=ITEM or KEY-=ITEM, not "{pair}"')
        name, operator, text = found.groups()
        if name not in known:
            advice = did_you_mean(name, known) or f" The options: {', '.join(dict.fromkeys(known)) or 'none'}."
            raise UsageError(f"there is no option named {name}.{advice}")
        texts.setdefault(name, {}).setdefault(operator, []).append(text)
    return [{name: _setting(options[name], texts[name]) for name in texts if name in options} for options in offered]


def _setting(option: Option, texts: dict[str, list[str]]) -> Any:
    start = option.parse(texts["="]) if "=" in texts else None
    if texts.keys() == {"="}:
        return start
    if option.type != "list":
        raise UsageError(f"the option {option.name} is not a list, so it takes only {option.name}=VALUE")
    added = option.parse(texts["+="]) if "+=" in texts else []
    # What is removed need not be a valid choice, as it may have been written by hand.
    return ListEdit(start, added, [item for text in texts.get("-=", ()) for item in _list_items(text)])


def with_values(
    arguments: Sequence[Argument], options: Mapping[str, Option], values: Mapping[str, Any]
) -> tuple[Argument, ...]:
    """The arguments with these options set. All others stay as they are written, even unknown ones."""
    written = {argument.value: argument for argument in arguments}
    result = [argument for argument in arguments if argument.name not in values]
    for name, value in values.items():
        result += [written.get(argument.value, argument) for argument in options[name].arguments(value)]
    if sorted(result) == sorted(arguments):
        return tuple(arguments)
    order = {name: place for place, name in enumerate(options)}
    return tuple(sorted(result, key=lambda argument: order.get(argument.name, len(order))))
