"""JSON text"""

import os
import re
from collections.abc import Iterator

from claude_hooks.doctor.problem import Fix, Location, Problem
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import SETTINGS
from claude_hooks.doctor.rules.settings.losses import violation_problem, violations_of
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import WHITESPACE, Document, JsonPath, Node, lookup
from claude_hooks.jsontext.edits import Splice
from claude_hooks.settings.source import Source
from claude_hooks.settings.violations import Violation

_VALID = {SETTINGS: '{\n  "model": "opus"\n}\n'}
_BLANK_REST_OF_LINE = re.compile(r"[ \t]*(\r?\n|\Z)")


@rule("error", bad={f"{SETTINGS}/notes.txt": "A folder has the file's name.\n"}, good=_VALID)
def unreadable_file(snapshot: Snapshot) -> Iterator[Problem]:
    """A settings file cannot be read.

    It is a folder, a pipe or a broken link, lacks read permission, is larger than 2 MiB or is
    nested more than 100 levels deep.
    """
    for source, violation in violations_of(snapshot, "unreadable", "too-deep"):
        remedy = "put a readable JSON file of ordinary size here"
        yield violation_problem(snapshot, source, violation, remedy)
    for source in snapshot.setup.layers:
        if not source.exists and os.path.islink(source.path):
            message = "this is a link to a file that does not exist"
            violation = Violation("unreadable", message, drops_file=True, span=(0, 0))
            remedy = "point the link at the file, or delete it"
            yield violation_problem(snapshot, source, violation, remedy)


@rule("error", bad={SETTINGS: "{\n  \"model\": 'opus'\n}\n"}, good=_VALID)
def invalid_json(snapshot: Snapshot) -> Iterator[Problem]:
    """A file is not valid JSON.

    Claude Code skips all of it: its hooks, its `env` and its deny rules. `claude -p` gives no
    warning of that.
    """
    for source, violation in violations_of(snapshot, "syntax", "encoding"):
        if violation.kind == "encoding":
            remedy = "save the file as UTF-8"
        else:
            remedy = "correct the text at this point"
        yield violation_problem(snapshot, source, violation, remedy)


@rule("error", bad={SETTINGS: '{\n  "model": "opus",\n}\n'}, good=_VALID)
def trailing_comma(snapshot: Snapshot) -> Iterator[Problem]:
    """A comma comes right before a closing bracket.

    Claude Code reads strict JSON, and skips the whole file.
    """
    for source, violation in violations_of(snapshot, "trailing-comma"):
        start, end = source.violation_span(violation)
        fix = Fix(source.path, splices=(Splice(start, end, ""),), safe=True)
        yield violation_problem(snapshot, source, violation, "delete the comma", fix)


@rule("error", bad={SETTINGS: '{\n  // for hard tasks\n  "model": "opus"\n}\n'}, good=_VALID)
def json_comment(snapshot: Snapshot) -> Iterator[Problem]:
    """A file holds a comment.

    Claude Code reads strict JSON, and skips the whole file. The fix is unsafe because it discards
    your text. To keep a comment, make it the value of a key such as `"_comment"`.
    """
    for source, violation in violations_of(snapshot, "comment"):
        start, end = source.violation_span(violation)
        fix = Fix(source.path, splices=(_delete_comment(source.text, start, end),))
        remedy = 'delete the comment, or move it into a "_comment" key'
        yield violation_problem(snapshot, source, violation, remedy, fix)


def _delete_comment(text: str, start: int, end: int) -> Splice:
    """Takes out a comment, and its line if it has one to itself."""
    rest_of_line = _BLANK_REST_OF_LINE.match(text, end)
    if not rest_of_line:
        return Splice(start, end, "")
    while start > 0 and text[start - 1] in " \t":
        start -= 1
    if start == 0 or text[start - 1] == "\n":
        end = rest_of_line.end()
    return Splice(start, end, "")


_DENY_TWICE = """\
{
  "permissions": {
    "deny": ["Read(.env)"],
    "deny": ["WebFetch"]
  }
}
"""
_DENY_ONCE = """\
{
  "permissions": {
    "deny": ["Read(.env)", "WebFetch"]
  }
}
"""


@rule("warning", bad={SETTINGS: _DENY_TWICE}, good={SETTINGS: _DENY_ONCE})
def repeated_key(snapshot: Snapshot) -> Iterator[Problem]:
    """An object has the same key twice, with different values.

    The last one wins. A second `"hooks"` or `"PreToolUse"`, pasted in below the first, silently
    replaces it.
    """
    for source in snapshot.sources:
        if not source.document:
            continue
        for path, earlier in source.document.repeated_keys():
            if problem := _overwritten_key(source, source.document, path, earlier):
                yield problem


def _overwritten_key(
    source: Source, document: Document, path: JsonPath, earlier: Node
) -> Problem | None:
    """The problem of a member whose key comes again, if anything is lost by that."""
    lost = Document(document.text[earlier.start : earlier.end]).value
    kept = lookup(document.value, path)
    is_comment = not str(earlier.key)[:1].isalpha()
    if lost in (kept, [], {}) or is_comment:
        return None

    last = document.node(path)
    line, _ = source.lines.position(last.first)
    remedy = "keep one of the two"
    fix = None
    if isinstance(lost, dict | list) and type(lost) is type(kept) and not source.text_violations:
        remedy = "join the two"
        fix = Fix(source.path, splices=_join_members(document, earlier, last))
    return Problem(
        Location(source.path, source.lines, earlier.first, earlier.key_end),
        message=f'"{earlier.key}" appears again on line {line}',
        cost="Only the last one counts, so all that this one holds is lost.",
        remedy=remedy,
        effect="hook-dropped" if path[0] == "hooks" else "setting-dropped",
        fix=fix,
    )


def _join_members(document: Document, earlier: Node, last: Node) -> tuple[Splice, ...]:
    """Moves the content of the earlier list or object to the start of the last one."""
    content = document.text[earlier.start + 1 : earlier.end - 1].rstrip(WHITESPACE)
    if document.children(last):
        content += ","
    next_key = document.text.index('"', earlier.end)
    after_bracket = last.start + 1
    return Splice(earlier.first, next_key, ""), Splice(after_bracket, after_bracket, content)
