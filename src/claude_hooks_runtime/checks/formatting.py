"""Formatting the files that Claude wrote, where that does them no harm."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial

from claude_hooks_runtime.checks.formatters import Formatter, reformat
from claude_hooks_runtime.checks.partial_formatting import format_own_lines
from claude_hooks_runtime.checks.tools import Job
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.session.change import Change, read_source, write_source
from claude_hooks_runtime.storage import is_utf8, read_text

_LOCK_FILES = ("-lock.json", "-lock.yaml", "-lock.yml", ".lock.json", "-shrinkwrap.json")
_GENERATED = (*_LOCK_FILES, ".min.js", ".min.css")
# Helm, Jinja, Django and their like, whose tags prettier pulls apart.
_YAML_TAG = r"(?m)(?:^|[:-] ) *\{[{%]"
_HTML_TAG = r"\{%|<%|\{\{-? ?(?:end\b|[#/])"
_TEMPLATE_TAGS = {".yaml": _YAML_TAG, ".yml": _YAML_TAG, ".html": _HTML_TAG}
_AT_ONCE = 4


def has_conflict(path: str) -> bool:
    """In Markdown, a formatter turns a merge conflict into a heading and a quotation."""
    return bool(re.search(r"^<{7} ", read_text(path), re.MULTILINE))


def would_be_damaged(path: str) -> bool:
    """Whether a formatter would damage the file, and report no error."""
    if path.endswith(_GENERATED):
        return True
    tag = _TEMPLATE_TAGS.get(os.path.splitext(path)[1])
    if tag and re.search(tag, read_text(path)):
        return True
    return has_conflict(path)


def format_files(job: Job[Formatter]) -> list[str]:
    """Returns what the user should be told."""
    if len(job.changes) == 1:
        # So it is after an edit, where loading the thread pool would take as long as ruff.
        notices = [_format_file(job, job.changes[0])]
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(_AT_ONCE) as pool:
            notices = list(pool.map(partial(_format_file, job), job.changes))
    return [notice for notice in notices if notice]


def _format_file(job: Job[Formatter], change: Change) -> str:
    """Returns what the user should be told, if anything."""
    text = read_source(change.path)
    own_lines = change.own_lines
    if not text or not own_lines:
        return ""
    if not is_utf8(change.path):
        return f"{change.project.name(change.path)} is not in UTF-8, and so was not formatted."
    formatter = partial(reformat, job, change.path)
    try:
        result = format_own_lines(text, own_lines, change.before, formatter)
    except Notice as notice:
        if _works_on(formatter, "\n"):
            return ""  # Half-written code cannot be formatted yet, which the user need not hear.
        return str(notice)
    # The user may have saved it meanwhile.
    if result != text and read_source(change.path) == text:
        change.keep_earlier()
        write_source(change.path, result)
    return ""


def _works_on(formatter: Callable[[str], str], text: str) -> bool:
    try:
        formatter(text)
    except Notice:
        return False
    return True
