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


def rewritten_suffixes(use: Use) -> frozenset[str]:
    """Of the files that the code rewrites when a call names one. `ANY_SUFFIX` stands for all."""
    suffixes = {suffix for call in use.facts.calls if call.gets_named_file for suffix in _suffixes_of(call)}
    if use.facts.writes_named_file:
        suffixes.add(ANY_SUFFIX)
    chosen = _tested_suffixes(use) if suffixes else frozenset()
    if not chosen:
        return frozenset(suffixes)
    return chosen if ANY_SUFFIX in suffixes else chosen & suffixes


def rewrites_input(use: Use) -> bool:
    return any("updatedInput" in str(output.answer) for output in use.facts.outputs)


def overlap(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one and other) and (ANY_SUFFIX in one | other or not one.isdisjoint(other))


def _suffixes_of(call: Call) -> Iterator[str]:
    """The program may stand behind `npx`, `uv run` or `xargs`."""
    if call.words[0] in ("echo", "printf") or not _ONLY_REPORT.isdisjoint(call.words):
        return
    for index, word in enumerate(call.words):
        if rewriter := _REWRITERS.get(word.rpartition("/")[2]):
            arguments = call.words[index + 1 :]
            if not rewriter.argument or any(re.fullmatch(rewriter.argument, each) for each in arguments):
                yield from rewriter.suffixes.split()


def _tested_suffixes(use: Use) -> frozenset[str]:
    """Those that the hook's `if` or its own conditions name, as in `*.py`, `".py"` or `\\.(js|ts)$`."""
    tests = [str(use.hook.handler.get("if", ""))]
    contexts = [call.context for call in use.facts.calls] + [step.context for step in use.facts.exits]
    tests += [branch.test for context in contexts for branch in context.branches]
    lists = re.findall(r"""[*\\"']\.\(?([a-z|]+)""", " ".join(tests))
    return frozenset(suffix for found in lists for suffix in found.split("|"))
