"""Questions. Ctrl-C in any of them raises KeyboardInterrupt."""

import shutil
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

import questionary

from claude_hooks.errors import CommandError
from claude_hooks.report.terminal import one_line

T = TypeVar("T")

_STYLE = questionary.Style([("selected", "noreverse"), ("instruction", "italic")])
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
    return one_line(label, shutil.get_terminal_size().columns - 6)


def choose(message: str, labels: Mapping[T, str], default: T | None = None) -> T:
    choices = [questionary.Choice(_fit(label), place) for place, label in enumerate(labels.values())]
    start = next((choice for key, choice in zip(labels, choices, strict=True) if key == default), None)
    picked = _ask(questionary.select(message, choices, start, style=_STYLE, instruction=" "))
    return list(labels)[int(str(picked))]


def tick(message: str, labels: Mapping[T, str], ticked: Collection[T] = (), fixed: Mapping[T, str] = {}) -> list[T]:
    """`fixed` says why an item cannot be chosen."""
    choices = [
        questionary.Choice(one_line(label, 40) if key in fixed else _fit(label), place, fixed.get(key), key in ticked)
        for place, (key, label) in enumerate(labels.items())
    ]
    picked = _ask(questionary.checkbox(message, choices, style=_STYLE, instruction="(space ticks, enter goes on)"))
    assert isinstance(picked, list)
    return [list(labels)[place] for place in picked]


def confirm(message: str, default: bool = True) -> bool:
    return bool(_ask(questionary.confirm(one_line(message), default, style=_STYLE, auto_enter=False)))


def text(message: str, check: Callable[[str], object], default: str = "", offered: Collection[str] = ()) -> str:
    """`check` raises a CommandError for a wrong answer, which is shown while it is being typed."""

    def validate(answer: str) -> bool | str:
        try:
            check(answer)
        except CommandError as error:
            return one_line(str(error))
        return True

    if offered:
        question = questionary.autocomplete(message, list(offered), default, validate=validate, style=_STYLE)
    else:
        question = questionary.text(one_line(message), default, validate, style=_STYLE)
    return str(_ask(question))


def scope(offered: Collection[str], message: str = "Who is it for?") -> str:
    labels = {name: label for name, label in _SCOPES.items() if name in offered}
    return choose(message, labels) if len(labels) > 1 else next(iter(labels))
