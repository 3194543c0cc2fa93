"""Which hooks rewrite the file that a tool call names, or the call itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from claude_hooks.doctor.analysis.hook_code import Use
from claude_hooks.doctor.analysis.reading.facts import Call
from claude_hooks.wording import word_set

ANY_SUFFIX = "*"
_WEB = "js jsx mjs cjs ts tsx vue svelte"


class Rewriter(NamedTuple):
    argument: str
    """A regex for the argument without which the program only reports. Empty if it needs none."""
    suffixes: str = ANY_SUFFIX

    def rewrites_with(self, arguments: list[str]) -> bool:
        if not self.argument:
            return True
        return any(re.fullmatch(self.argument, argument) for argument in arguments)


_REWRITERS = {
    "biome": Rewriter("--write|--apply", _WEB),
    "black": Rewriter("", "py"),
    "clang-format": Rewriter("-i", "c cc cpp h hpp"),
    "eslint": Rewriter("--fix", _WEB),
    "gofmt": Rewriter("-w", "go"),
    "goimports": Rewriter("-w", "go"),
    "isort": Rewriter("", "py"),
    "perl": Rewriter(r"-\w*i.*"),
    "prettier": Rewriter("--write|-w", f"{_WEB} json css scss html md yaml yml"),
    "ruff": Rewriter("format|--fix", "py"),
    "rustfmt": Rewriter("", "rs"),
    "sed": Rewriter(r"-\w*i.*|--in-place.*"),
    "shfmt": Rewriter("-w", "sh"),
}
_ONLY_REPORT = word_set("--check --diff --dry-run")
_SUFFIXES_IN_TEST = r"""[*\\"']\.\(?([a-z|]+)"""
r"""As in `*.py`, `".py"` or `\.(js|ts)$`."""


def rewritten_suffixes(use: Use) -> frozenset[str]:
    """Of the files that the code rewrites when a call names one. `ANY_SUFFIX` stands for all."""
    suffixes: set[str] = set()
    for call in use.facts.calls:
        if call.gets_named_file:
            suffixes.update(_suffixes_of(call))
    if use.facts.writes_named_file:
        suffixes.add(ANY_SUFFIX)
    if not suffixes:
        return frozenset()
    tested = _tested_suffixes(use)
    if not tested:
        return frozenset(suffixes)
    if ANY_SUFFIX in suffixes:
        return tested
    return tested & suffixes


def rewrites_input(use: Use) -> bool:
    return any("updatedInput" in str(output.answer) for output in use.facts.outputs)


def overlap(first: frozenset[str], second: frozenset[str]) -> bool:
    if not first or not second:
        return False
    return ANY_SUFFIX in first or ANY_SUFFIX in second or not first.isdisjoint(second)


def _suffixes_of(call: Call) -> Iterator[str]:
    """The program may stand behind `npx`, `uv run` or `xargs`."""
    if call.words[0] in ("echo", "printf") or not _ONLY_REPORT.isdisjoint(call.words):
        return
    for index, word in enumerate(call.words):
        rewriter = _REWRITERS.get(word.rpartition("/")[2])
        if rewriter and rewriter.rewrites_with(call.words[index + 1 :]):
            yield from rewriter.suffixes.split()


def _tested_suffixes(use: Use) -> frozenset[str]:
    """Those that the hook's `if` or the conditions in its code name."""
    tests = [str(use.hook.handler.get("if", ""))]
    contexts = [call.context for call in use.facts.calls]
    contexts += [step.context for step in use.facts.exits]
    for context in contexts:
        tests += [branch.test for branch in context.branches]
    suffixes = set()
    for alternatives in re.findall(_SUFFIXES_IN_TEST, " ".join(tests)):
        suffixes.update(alternatives.split("|"))
    return frozenset(suffixes)
