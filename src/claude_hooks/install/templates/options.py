"""A template's typed options, and how they reach its script."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from claude_hooks.errors import UsageError
from claude_hooks.install.templates.commands import Argument
from claude_hooks.spec.schema import BOOLEAN, STRING, STRINGS, object_with
from claude_hooks.wording import did_you_mean

_EMPTY: dict[str, Any] = {"boolean": False, "string": "", "integer": 0, "list": []}
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_VALID_TEXTS = {"boolean": "true or false", "integer": "a whole number"}
_MOST_DIGITS = 15
_SETTING = r"([^=]*?)([+-]?=)(.*)"
"""The name, the operator and the value of a `--set`."""

OPTION_SCHEMA = object_with(
    "type",
    type={"enum": list(_EMPTY)},
    description=STRING,
    choices=STRINGS,
    ask=BOOLEAN,
    joined=BOOLEAN,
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
        return cls(
            name=name,
            type=table["type"],
            default=table.get("default", _EMPTY[table["type"]]),
            description=table.get("description", ""),
            choices=table.get("choices", []),
            ask=table.get("ask", False),
            joined=table.get("joined", False),
        )

    def accepts(self, value: Any) -> bool:
        if type(value) is not type(_EMPTY[self.type]):
            return False
        if self.type == "list":
            return all(isinstance(item, str) and self._is_choice(item) for item in value)
        if self.type == "string" and value:
            return self._is_choice(value)
        return True

    def _is_choice(self, text: str) -> bool:
        return not self.choices or text in self.choices

    def parse(self, texts: list[str]) -> Any:
        """The value of one or more `--set name=text`."""
        text = texts[-1]
        value: Any = text
        if self.type == "list":
            value = _list_items(*texts)
        elif self.type == "boolean":
            value = _BOOLEANS.get(text.lower())
        elif self.type == "integer":
            value = int(text) if _is_integer(text) else None
        if not self.accepts(value):
            wanted = ", ".join(self.choices) or _VALID_TEXTS[self.type]
            raise UsageError(f'the option {self.name} takes {wanted}, not "{text}"')
        return value

    def value_in(self, arguments: Sequence[Argument]) -> Any:
        """As the script reads it, which is not always a value that `accepts` would let in."""
        given = [argument for argument in arguments if argument.name == self.name]
        texts = [argument.value.partition("=")[2] for argument in given]
        if not texts:
            return _EMPTY[self.type]
        if self.type == "boolean":
            return True
        if self.type == "list":
            return _list_items(texts[-1]) if self.joined else texts
        if self.type == "integer" and _is_integer(texts[-1]):
            return int(texts[-1])
        return texts[-1]

    def arguments(self, value: Any) -> list[Argument]:
        """What is empty, false or 0 is left out, so a script needs no defaults of its own."""
        if value is True:
            return [Argument.of(self.name)]
        if not isinstance(value, list):
            items = [value]
        elif self.joined:
            items = [",".join(value)]
        else:
            items = value
        return [Argument.of(self.name, str(item)) for item in items if item]

    def show(self, value: Any) -> str:
        """As `--set` takes it."""
        if isinstance(value, list):
            return ",".join(item.replace(",", "\\,") for item in value)
        if isinstance(value, bool):
            return str(value).lower()
        return str(value)


def _is_integer(text: str) -> bool:
    return text.isdecimal() and len(text) <= _MOST_DIGITS


def _list_items(*texts: str) -> list[str]:
    items = []
    for text in texts:
        items += [item.strip() for item in _split_at_commas(text)]
    return [item for item in items if item]


def _split_at_commas(text: str) -> list[str]:
    """Except after a backslash or inside brackets, as in `*.{js,ts}`."""
    items = [""]
    depth = 0
    for character in text:
        if character in "{[(":
            depth += 1
        elif character in "}])" and depth:
            depth -= 1
        if character == "," and items[-1].endswith("\\"):
            items[-1] = items[-1][:-1] + character
        elif character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return items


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
    start = value if setting.start is None else setting.start
    items = dict.fromkeys([*start, *setting.added])
    return [item for item in items if item not in setting.removed]


def parse_settings(pairs: list[str], offered: list[Mapping[str, Option]]) -> list[dict[str, Any]]:
    """For each template's options, the settings that `--set` gives them."""
    known: list[str] = []
    for options in offered:
        known += options.keys()
    texts = _texts_by_option(pairs, known)
    settings = []
    for options in offered:
        names = [name for name in texts if name in options]
        settings.append({name: _setting(options[name], texts[name]) for name in names})
    return settings


def _texts_by_option(pairs: list[str], known: list[str]) -> dict[str, dict[str, list[str]]]:
    """The values of `--set`, by the option's name and then by the operator."""
    texts: dict[str, dict[str, list[str]]] = {}
    for pair in pairs:
        match = re.fullmatch(_SETTING, pair, re.DOTALL)
        if not match:
            raise UsageError(f'--set takes KEY=VALUE, KEY+=ITEM or KEY-=ITEM, not "{pair}"')
        name, operator, text = match.groups()
        if name not in known:
            listing = ", ".join(dict.fromkeys(known)) or "none"
            advice = did_you_mean(name, known) or f" The options: {listing}."
            raise UsageError(f"there is no option named {name}.{advice}")
        texts.setdefault(name, {}).setdefault(operator, []).append(text)
    return texts


def _setting(option: Option, texts: dict[str, list[str]]) -> Any:
    start = None
    if "=" in texts:
        start = option.parse(texts["="])
    if texts.keys() == {"="}:
        return start
    if option.type != "list":
        raise UsageError(
            f"the option {option.name} is not a list, so it takes only {option.name}=VALUE"
        )
    added = option.parse(texts["+="]) if "+=" in texts else []
    # What is removed need not be a valid choice, as it may have been written by hand.
    removed = _list_items(*texts.get("-=", ()))
    return ListEdit(start, added, removed)


def with_values(
    arguments: Sequence[Argument], options: Mapping[str, Option], values: Mapping[str, Any]
) -> tuple[Argument, ...]:
    """The arguments with these options set. All others stay as written, even unknown ones."""
    written = {argument.value: argument for argument in arguments}
    result = [argument for argument in arguments if argument.name not in values]
    for name, value in values.items():
        for argument in options[name].arguments(value):
            result.append(written.get(argument.value, argument))
    if sorted(result) == sorted(arguments):
        return tuple(arguments)
    order = {name: place for place, name in enumerate(options)}
    return tuple(sorted(result, key=lambda argument: order.get(argument.name, len(order))))
