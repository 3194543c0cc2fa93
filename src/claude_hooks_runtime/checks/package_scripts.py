"""The scripts of a package.json, taken apart into the commands that they run.

We start those commands ourselves, since a package manager may install packages before it runs a
script.
"""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from claude_hooks_runtime import globs
from claude_hooks_runtime.storage import read_text

_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SERIES_RUNNERS = ("run-s", "run-p", "npm-run-all", "npm-run-all2")
_LAUNCHERS = ("npx", "bunx", "exec", "cross-env", *_MANAGERS)
_BEFORE_SCRIPT_NAME = ("run", "run-script", "-s", "--silent", "--if-present", "--sequential")
_OTHER_PACKAGE_FLAGS = ("--workspace", "--filter", "--prefix", "--recursive")
_PACKAGE_OF = {
    "biome": "@biomejs/biome",
    "tsc": "typescript",
    "tsgo": "@typescript/native-preview",
}
# The text up to a `&&` or a `;`. Quotes, escapes and brackets are matched only so that the
# operators in them are passed over.
_STEP = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\([^()]*\)|(?!&&)[^;])+""")


class _ScriptCall(NamedTuple):
    """The scripts that a command runs, and the arguments that it gives them."""

    names: list[str]
    arguments: list[str]


def read_package(folder: str) -> dict[str, Any]:
    try:
        package = json.loads(read_text(os.path.join(folder, "package.json")))
    except (ValueError, RecursionError):
        return {}
    return package if isinstance(package, dict) else {}


def scripts_in(folder: str) -> dict[str, str]:
    scripts = read_package(folder).get("scripts")
    if not isinstance(scripts, dict):
        return {}
    return {name: text for name, text in scripts.items() if isinstance(text, str)}


def declares(folder: str, program: str) -> bool:
    """Whether the package depends on the one that has this program."""
    package = read_package(folder)
    name = _PACKAGE_OF.get(program, program)
    sections = (package.get("dependencies"), package.get("devDependencies"))
    return any(isinstance(section, dict) and name in section for section in sections)


def steps_of(scripts: dict[str, str], name: str, callers: tuple[str, ...] = ()) -> list[str]:
    """The commands of `npm run NAME`, in order, with the scripts that it calls written out."""
    if name in callers:
        return []
    steps: list[str] = []
    for step in [*_split(scripts.get(f"pre{name}", "")), *_split(scripts.get(name, ""))]:
        call = _script_call(words_of(step), scripts)
        if call is None or not call.names:
            steps.append(step)
            continue
        for called in call.names:
            steps += steps_of(scripts, called, (*callers, name))
            if call.arguments and steps:
                steps[-1] += " " + shlex.join(call.arguments)
    return steps


def words_of(step: str) -> list[str]:
    try:
        return shlex.split(step)
    except ValueError:
        return step.split()


def program_in(step: str, programs: Collection[str]) -> str:
    """The first of these programs that a command names, even behind variables, `npx` or `node`."""
    for word in words_of(step):
        name = re.sub(r"\.[cm]?js$", "", word.rpartition("/")[2])
        if name in programs and "=" not in word and ("/" not in word or "node_modules/" in word):
            return name
    return ""


def uses(folder: str, program: str) -> list[list[str]]:
    """The arguments of each run of a program in the package's scripts."""
    runs = []
    for text in scripts_in(folder).values():
        for step in _split(text):
            words = words_of(step)
            if program not in words:
                continue
            index = words.index(program)
            if all(map(_may_precede_program, words[:index])):
                runs.append(words[index + 1 :])
    return runs


def _may_precede_program(word: str) -> bool:
    """After any other word, a program's name is only an argument."""
    return "=" in word or word in _LAUNCHERS


def _split(text: str) -> Iterator[str]:
    for match in _STEP.finditer(text):
        if step := match[0].strip().removeprefix("&").strip():
            yield step


def _script_call(words: list[str], scripts: dict[str, str]) -> _ScriptCall | None:
    if not words:
        return None
    program, *arguments = words
    if program in _SERIES_RUNNERS:
        return _series_call(arguments, scripts)
    if program in _MANAGERS and words[:2] != ["bun", "test"]:
        return _manager_call(arguments, scripts)
    return None


def _series_call(words: list[str], scripts: dict[str, str]) -> _ScriptCall:
    """From the words after `run-s`, which are flags and globs."""
    names = []
    for word in words:
        if not word.startswith("-"):
            names += [name for name in scripts if globs.matches(word, name)]
    return _ScriptCall(names, arguments=[])


def _manager_call(words: list[str], scripts: dict[str, str]) -> _ScriptCall | None:
    """From the words after `npm`. None if they run no script of this package."""
    while words and words[0] in _BEFORE_SCRIPT_NAME:
        words = words[1:]
    if not words:
        return None
    name = words[0]
    arguments = [word for word in words[1:] if word != "--"]
    if any(word.startswith(_OTHER_PACKAGE_FLAGS) for word in arguments):
        return None
    if name in scripts:
        return _ScriptCall([name], arguments)
    return _regex_call(name, scripts)


def _regex_call(word: str, scripts: dict[str, str]) -> _ScriptCall | None:
    """pnpm takes `/regex/` in place of a name."""
    if len(word) <= 2 or not word.startswith("/") or not word.endswith("/"):
        return None
    try:
        return _ScriptCall([name for name in scripts if re.search(word[1:-1], name)], arguments=[])
    except re.error:
        return None
