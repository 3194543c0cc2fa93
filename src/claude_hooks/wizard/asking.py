"""Questions. Ctrl-C in any of them raises KeyboardInterrupt."""

import shutil
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

import questionary

from claude_hooks.errors import CommandError
from claude_hooks.report.terminal import one_line

T = TypeVar("T")

_STYLE = questionary.Style([("selected", "noreverse"), ("instruction", "italic")])
_MARGIN = 6
"""The columns that the pointer and the tick box take."""
_SCOPES = {
    "project": "The team: it is committed with this project",
    "local": "Only me, here: it stays out of git",
    "user": "Me, in all my projects",
}


def _ask(question: questionary.Question) -> object:
    try:
        return question.unsafe_ask()
    except EOFError:
        raise KeyboardInterrupt from None


def _fit(label: str) -> str:
    return one_line(label, shutil.get_terminal_size().columns - _MARGIN)


def choose(message: str, labels: Mapping[T, str], default: T | None = None) -> T:
    keys = list(labels)
    choices = [questionary.Choice(_fit(labels[key]), value=index) for index, key in enumerate(keys)]
    start = None
    if default is not None and default in labels:
        start = choices[keys.index(default)]
    picked = _ask(questionary.select(message, choices, start, style=_STYLE, instruction=" "))
    assert isinstance(picked, int)
    return keys[picked]


def tick(
    message: str, labels: Mapping[T, str], ticked: Collection[T] = (), fixed: Mapping[T, str] = {}
) -> list[T]:
    """`fixed` says why an item cannot be chosen."""
    keys = list(labels)
    choices = []
    for index, (key, label) in enumerate(labels.items()):
        title = one_line(label, width=40) if key in fixed else _fit(label)
        choice = questionary.Choice(title, index, disabled=fixed.get(key), checked=key in ticked)
        choices.append(choice)
    instruction = "(space ticks, enter goes on)"
    picked = _ask(questionary.checkbox(message, choices, style=_STYLE, instruction=instruction))
    assert isinstance(picked, list)
    return [keys[index] for index in picked]


def confirm(message: str, default: bool = True) -> bool:
    question = questionary.confirm(one_line(message), default, style=_STYLE, auto_enter=False)
    return bool(_ask(question))


def text(
    message: str, check: Callable[[str], object], default: str = "", offered: Collection[str] = ()
) -> str:
    """`check` raises a CommandError for a wrong answer. The error shows as the user types."""

    def validate(answer: str) -> bool | str:
        try:
            check(answer)
        except CommandError as error:
            return one_line(str(error))
        return True

    if offered:
        question = questionary.autocomplete(
            message, list(offered), default, validate=validate, style=_STYLE
        )
    else:
        question = questionary.text(one_line(message), default, validate, style=_STYLE)
    return str(_ask(question))


def scope(offered: Collection[str], message: str = "Who is it for?") -> str:
    """Asks only if there is a choice."""
    labels = {name: label for name, label in _SCOPES.items() if name in offered}
    if len(labels) > 1:
        return choose(message, labels)
    [only] = labels
    return only
