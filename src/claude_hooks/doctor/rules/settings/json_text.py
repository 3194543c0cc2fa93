"""JSON text"""

import os
import re
from collections.abc import Iterator

from claude_hooks.doctor.problem import Fix, Location, Problem
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.settings.losses import violation_problem, violations_of
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import WHITESPACE, Document, Node, lookup
from claude_hooks.jsontext.edits import Splice
from claude_hooks.settings.violations import Violation

_FILE = ".claude/settings.json"
_GOOD = {_FILE: '{\n  "model": "opus"\n}\n'}
_REST_OF_LINE = re.compile(r"[ \t]*(\r?\n|\Z)")


@rule("error", bad={f"{_FILE}/notes.txt": "A folder has the file's name.\n"}, good=_GOOD)
def unreadable_file(snapshot: Snapshot) -> Iterator[Problem]:
    """A settings file cannot be read.

    It is a folder, a pipe or a broken link, lacks read permission, is larger than 2 MiB or is nested more than 100
    levels deep.
    """
    for source, violation in violations_of(snapshot, "unreadable", "too-deep"):
        yield violation_problem(snapshot, source, violation, "put a readable JSON file of ordinary size here")
    for source in snapshot.setup.layers:
        if not source.exists and os.path.islink(source.path):
            violation = Violation("unreadable", "this is a link to a file that does not exist", True, span=(0, 0))
            yield violation_problem(snapshot, source, violation, "point the link at the file, or delete it")


@rule("error", bad={_FILE: "{\n  \"model\": 'opus'\n}\n"}, good=_GOOD)
def invalid_json(snapshot: Snapshot) -> Iterator[Problem]:
    """A file is not valid JSON.

    Claude Code skips all of it: its hooks, its `env` and its deny rules. With `-p` it does not say so.
    """
    for source, violation in violations_of(snapshot, "syntax", "encoding"):
        remedy = "save the file as UTF-8" if violation.kind == "encoding" else "correct the text at this point"
        yield violation_problem(snapshot, source, violation, remedy)


@rule("error", bad={_FILE: '{\n  "model": "opus",\n}\n'}, good=_GOOD)
def trailing_comma(snapshot: Snapshot) -> Iterator[Problem]:
    """A comma stands before a closing bracket.

    Claude Code reads strict JSON, and skips the whole file.
    """
    for source, violation in violations_of(snapshot, "trailing-comma"):
        fix = Fix(source.path, splices=(Splice(*source.violation_span(violation), ""),), safe=True)
        yield violation_problem(snapshot, source, violation, "delete the comma", fix)


@rule("error", bad={_FILE: '{\n  // for hard tasks\n  "model": "opus"\n}\n'}, good=_GOOD)
def json_comment(snapshot: Snapshot) -> Iterator[Problem]:
    """A file holds a comment.

    Claude Code reads strict JSON, and skips the whole file. The fix is unsafe because it discards your text. To keep
    a remark, make it the value of a key such as `"_comment"`.
    """
    for source, violation in violations_of(snapshot, "comment"):
        fix = Fix(source.path, splices=(_without(source.text, *source.violation_span(violation)),))
        yield violation_problem(
            snapshot, source, violation, 'delete the comment, or move it into a "_comment" key', fix
        )


def _without(text: str, start: int, end: int) -> Splice:
    """Takes out a comment, and its line if it has one to itself."""
    rest = _REST_OF_LINE.match(text, end)
    while rest and start and text[start - 1] in " \t":
        start -= 1
    return Splice(start, rest.end() if rest and (not start or text[start - 1] == "\n") else end, "")


@rule(
    "warning",
    bad={_FILE: '{\n  "permissions": {\n    "deny": ["Read(.env)"],\n    "deny": ["WebFetch"]\n  }\n}\n'},
    good={_FILE: '{\n  "permissions": {\n    "deny": ["Read(.env)", "WebFetch"]\n  }\n}\n'},
)
def repeated_key(snapshot: Snapshot) -> Iterator[Problem]:
    """An object has the same key twice, with different values.

    The last one wins. A second `"hooks"` or `"PreToolUse"`, pasted in below the first, silently replaces it.
    """
    for source in snapshot.sources:
        document = source.document
        for path, loser in document.repeated_keys() if document else ():
            assert document
            lost, kept = Document(document.text[loser.start : loser.end]).value, lookup(document.value, path)
            if lost in (kept, [], {}) or not str(loser.key)[:1].isalpha():
                continue
            winner = document.node(path)
            can_join = isinstance(lost, dict | list) and type(lost) is type(kept) and not source.text_violations
            yield Problem(
                Location(source.path, source.lines, loser.first, loser.key_end),
                f'"{loser.key}" appears again on line {source.lines.position(winner.first)[0]}',
                "Only the last one counts, so all that this one holds is lost.",
                "join the two" if can_join else "keep one of the two",
                "hook-dropped" if path[0] == "hooks" else "setting-dropped",
                Fix(source.path, splices=_joined(document, loser, winner)) if can_join else None,
            )


def _joined(document: Document, loser: Node, winner: Node) -> tuple[Splice, ...]:
    text = document.text
    inside = text[loser.start + 1 : loser.end - 1].rstrip(WHITESPACE)
    following = text.index('"', loser.end)
    comma = "," if document.children(winner) else ""
    return Splice(loser.first, following, ""), Splice(winner.start + 1, winner.start + 1, inside + comma)
