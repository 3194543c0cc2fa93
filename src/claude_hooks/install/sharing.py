"""What may be copied into project scope, where everyone who can read the repository gets it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from claude_hooks.errors import CommandError
from claude_hooks.files import decode
from claude_hooks.install.editor import Editor
from claude_hooks.install.templates.bundles import RUNTIME, Bundle
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.settings.secret_values import secrets_in
from claude_hooks.settings.source import Hook
from claude_hooks_runtime import credential_names as names
from claude_hooks_runtime import credentials
from claude_hooks_runtime.credential_context import (
    NamedValue,
    named_values,
    spans_in_commands,
    spans_in_value,
)

# A file of this name is there to keep values out of the script that reads it.
_PRIVATE_STEMS = ("secret", "secrets", "credentials", "creds", "passwords", "tokens")
_STARTS_OF_CODE = ("$", "{", "[", "(", "<")
_SIGNS_OF_CODE = ("${", "$(", "[^", "]+", "]*", "]{", "\\s", "\\w", "\\S", ".*", "%s")


def check_copy(
    goal: Editor, origin: Path, data: bytes, is_data: bool = False, copy: Path | None = None
) -> None:
    """`data` is the content of `origin`, and `copy` where it would go.

    A secret in a file that is not code cannot be told by its look.
    """
    if goal.layer != "project":
        return
    folder = goal.places.show(copy.parent if copy else goal.scripts_folder)
    if is_data or _has_private_name(origin):
        _refuse(origin, "may be private", folder)
    text = decode(data).text
    start = min(_credential_starts(text), default=None)
    if start is not None:
        line = text.count("\n", 0, start) + 1
        _refuse(origin, f"seems to hold a credential in line {line}", folder)


def _has_private_name(path: Path) -> bool:
    return path.name.endswith(".env") or path.stem.lstrip("._").lower() in _PRIVATE_STEMS


def check_template(goal: Editor, template: Template, bundle: Bundle) -> None:
    """A template from outside the project, such as the user's folder, is as private as a script."""
    if template.is_built_in or goal.plan.is_inside(goal.plan.target(template.folder)):
        return
    for name, data in bundle.files.items():
        if not name.startswith(f"{RUNTIME}/"):
            check_copy(goal, template.folder / name, data)


def check_handler(goal: Editor, hook: Hook) -> None:
    if goal.layer != "project":
        return
    is_in_field = any(_is_spelt_out(secret.text) for secret in secrets_in(hook.handler))
    if is_in_field or list(_credential_starts(hook.action)):
        raise CommandError(
            f"{hook.id} seems to hold a credential, and the team shares project scope. "
            "Have it read the value from the environment first. "
            "If the team may have it, add --force"
        )


def _refuse(origin: Path, cause: str, folder: str) -> NoReturn:
    raise CommandError(
        f"the hook needs {origin}, which {cause}, and the team shares project scope. "
        "Use local scope, or have the hook read its secrets from the environment. "
        f"If the team may have the file, copy it to {folder} first"
    )


def _credential_starts(code: str) -> Iterator[int]:
    """Stricter than masking, which can afford to hide `token = read()`."""
    yield from (start for _, start, _ in credentials.find(code))
    for start, end in spans_in_commands(code):
        if _is_spelt_out(code[start:end]):
            yield start
    for value in named_values(code):
        if value.is_credential and _is_spelt_out(value.text) and _is_a_string(value):
            yield value.start
        for start, end in spans_in_value(value.name, value.text):
            if _is_spelt_out(value.text[start:end]):
                yield value.start + start


def _is_spelt_out(text: str) -> bool:
    """Not a placeholder, a regex that looks for credentials, or a text with a variable in it."""
    if text.startswith(_STARTS_OF_CODE) or any(sign in text for sign in _SIGNS_OF_CODE):
        return False
    return any(map(str.isalnum, text)) and not names.is_placeholder(text)


def _is_a_string(value: NamedValue) -> bool:
    """As opposed to a variable or a call, or to a message or a field's name."""
    if not names.ends_in_credential(value.name):
        return value.is_quoted and credentials.is_likely(value.name, value.text)
    if value.is_quoted:
        return not _is_field_name(value.text) and not _is_prose(value)
    return _is_unquoted_string(value)


def _is_field_name(text: str) -> bool:
    return names.marks_credential(text) and all(map(str.isalpha, names.words_of(text)))


def _is_prose(value: NamedValue) -> bool:
    return " " in value.text and ":" in value.link and not value.name.isupper()


def _is_unquoted_string(value: NamedValue) -> bool:
    if "(" in value.text or "[" in value.text:
        return False
    # In the shell a string needs no quotes.
    is_shell_name = value.name.isupper() or value.starts_statement or value.name.startswith("--")
    if value.link == "=" and is_shell_name:
        return True
    return any(map(str.isdigit, value.text)) and any(map(str.isalpha, value.text))
