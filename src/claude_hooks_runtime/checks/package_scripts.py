"""The scripts of a package.json, taken apart into the commands that they run.

We start those commands ourselves. A package manager may install packages before it runs a script.
"""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Collection, Iterator
from typing import Any

from claude_hooks_runtime import globs
from claude_hooks_runtime.storage import read_text

_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SERIES_RUNNERS = ("run-s", "run-p", "npm-run-all", "npm-run-all2")
_PACKAGE_OF = {
    "biome": "@biomejs/biome",
    "tsc": "typescript",
    "tsgo": "@typescript/native-preview",
}
# Quoted text is matched only so that the operators in it are passed over.
_STEP = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\([^()]*\)|(?!&&)[^;])+""")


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
    lists = (package.get("dependencies"), package.get("devDependencies"))
    return any(isinstance(names, dict) and _PACKAGE_OF.get(program, program) in names for names in lists)


def steps_of(scripts: dict[str, str], name: str, callers: tuple[str, ...] = ()) -> list[str]:
    """The commands that `npm run NAME` comes to, in order, with the scripts that it calls written out."""
    if name in callers:
        return []
    steps: list[str] = []
    for text in (scripts.get(f"pre{name}", ""), scripts.get(name, "")):
        for step in _split(text):
            called, arguments = _called_scripts(words_of(step), scripts)
            if not called:
                steps.append(step)
            for other in called:
                steps += steps_of(scripts, other, (*callers, name))
                if arguments and steps:
                    steps[-1] += " " + shlex.join(arguments)
    return steps


def words_of(step: str) -> list[str]:
    try:
        return shlex.split(step)
    except ValueError:
        return step.split()


def program_in(step: str, programs: Collection[str]) -> str:
    """The first of these programs that a command names. It may stand behind variables, `npx` or `node`."""
    for word in words_of(step):
        name = re.sub(r"\.[cm]?js$", "", word.rpartition("/")[2])
        if name in programs and "=" not in word and ("/" not in word or "node_modules/" in word):
            return name
    return ""


def uses(folder: str, program: str) -> list[list[str]]:
    """The arguments of each run of a program in the package's scripts."""
    found = []
    for text in scripts_in(folder).values():
        for step in _split(text):
            words = words_of(step)
            if program in words and not _is_argument(words, words.index(program)):
                found.append(words[words.index(program) + 1 :])
    return found


def _is_argument(words: list[str], index: int) -> bool:
    launchers = ("npx", "bunx", "exec", "cross-env", *_MANAGERS)
    return not all("=" in word or word in launchers for word in words[:index])


def _split(text: str) -> Iterator[str]:
    for found in _STEP.finditer(text):
        if step := found[0].strip().removeprefix("&").strip():
            yield step


def _called_scripts(words: list[str], scripts: dict[str, str]) -> tuple[list[str], list[str]]:
    """The scripts that a command runs, and the arguments that it gives them."""
    if not words:
        return [], []
    if words[0] in _SERIES_RUNNERS:
        patterns = [word for word in words[1:] if not word.startswith("-")]
        return [name for pattern in patterns for name in scripts if globs.matches(pattern, name)], []
    if words[0] not in _MANAGERS or words[:2] == ["bun", "test"]:
        return [], []
    rest = words[1:]
    while rest and rest[0] in ("run", "run-script", "-s", "--silent", "--if-present", "--sequential"):
        rest = rest[1:]
    if not rest:
        return [], []
    name, arguments = rest[0], [word for word in rest[1:] if word != "--"]
    if any(word.startswith(("--workspace", "--filter", "--prefix", "--recursive")) for word in arguments):
        return [], []
    if name in scripts:
        return [name], arguments
    if len(name) > 2 and name[0] == name[-1] == "/":  # pnpm takes a regex
        try:
            return [other for other in scripts if re.search(name[1:-1], other)], []
        except re.error:
            return [], []
    return [], []
