"""Writing a starter script into a scope, and registering it."""

import re
import sys
from pathlib import Path
from typing import Any

from claude_hooks.errors import CommandError, UsageError
from claude_hooks.install.editor import Editor
from claude_hooks.install.scripts.own_hooks import add_handler, script_handler
from claude_hooks.install.scripts.script_commands import python_program
from claude_hooks.install.scripts.script_copying import write_script
from claude_hooks.install.scripts.starter_texts import starter_text
from claude_hooks.install.templates.placing import is_taken, named_scripts
from claude_hooks.settings.source import Hook
from claude_hooks.spec.event import Event

SUFFIXES = {"python": (".py",), "sh": (".sh",), "js": (".mjs", ".js", ".cjs")}
"""By language. A name without one gets the first: Node reads .mjs alike in every project."""


def check_name(name: str, lang: str | None) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,100}", name):
        raise UsageError("a script's name is made of letters, digits, - and _")
    implied = _language_of_name(name)
    if lang and implied and lang != implied:
        raise UsageError(f"{name} is the name of a {implied} script, but the language is {lang}")


def add_starter(
    editor: Editor,
    name: str,
    event: Event,
    lang: str | None,
    matcher: str | None,
    fields: dict[str, Any],
) -> Hook:
    check_name(name, lang)
    lang = lang or _language_of_name(name) or "python"
    path = editor.scripts_folder / _file_name(name, lang)
    if is_taken(editor, path) or path in named_scripts(editor, path.name):
        raise CommandError(
            f"{path} is taken. Choose another name, or register that file with `add --script`"
        )
    text = starter_text(event, lang, matcher)
    if lang == "sh":
        # It reads its input with Python.
        text = text.replace("python3 ", f"{python_program(editor.places)} ")
    write_script(editor, path, text.encode(), 0o777)
    editor.plan.notes.append(f"Fill in {editor.places.show(path)}")
    handler = script_handler(editor, path, arguments=[], exec_form=False) | fields
    return add_handler(editor, event.name, matcher or None, handler)


def _language_of_name(name: str) -> str | None:
    for lang, suffixes in SUFFIXES.items():
        if name.endswith(suffixes):
            return lang
    return None


def _file_name(name: str, lang: str) -> str:
    if not name.endswith(SUFFIXES[lang]):
        name += SUFFIXES[lang][0]
    stem = Path(name).stem
    if lang == "python" and stem in sys.stdlib_module_names:
        # Every Python hook in the folder would import it in place of Python's own module.
        return f"{stem}-hook.py"
    return name
