"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from claude_hooks.jsontext.document import JsonPath, Lines
from claude_hooks.settings.source import Hook, Source

if TYPE_CHECKING:
    from claude_hooks.changes.plan import Plan
    from claude_hooks.doctor.snapshot import Snapshot
    from claude_hooks.jsontext.edits import Edit, Splice

MOST_FINDINGS = 10_000
"""Of one rule in one project."""
Severity = Literal["error", "warning", "note"]


class Location(NamedTuple):
    file: Path
    lines: Lines
    start: int = 0
    end: int = 0


def at(source: Source, path: JsonPath = (), key: bool = False) -> Location:
    return Location(source.path, source.lines, *source.span(path, key))


def at_field(hook: Hook, field: str) -> Location:
    return at(hook.source, (*hook.path, field))


class Fix(NamedTuple):
    """A change to one file, as data. It is a guess until it is declared safe.

    `safe` says only that it has one possible meaning. What it does to the set-up is judged in `fixes/promises.py`.
    """

    file: Path
    edits: "tuple[Edit, ...]" = ()
    """For JSON."""
    splices: "tuple[Splice, ...]" = ()
    """For any text."""
    make_executable: bool = False
    safe: bool = False
    repair: "Callable[[Plan], None] | None" = None
    """In place of edits, for an installed template, whose files are written together."""


class Offer(NamedTuple):
    """What the command can do about a finding."""

    grade: str | None = None
    """`safe` if `--fix` mends it, `unsafe` if only `--unsafe-fixes` does."""
    held_back: str | None = None
    """Why `--fix` does not, or why neither does. None for a mere guess."""


class Problem(NamedTuple):
    where: Location
    message: str
    cost: str
    """The consequence, in a sentence."""
    remedy: str
    effect: str | None = None
    fix: Fix | None = None
    hook: Hook | None = None
    """The hook that it is about, by which the finding can be switched off."""
    is_root_cause: bool = False
    """What other rules say about the same spot follows from it, and is left out."""


Check = Callable[["Snapshot"], Iterable[Problem]]
Example = Mapping[str, Any]
"""Files by their path in the project, or under `~/`: text, or a JSON value. A text with a shebang is executable.

A key that starts with `$ ` is a command to give afterwards: `git ...`, `claude-hooks ...`, `PATH=...`, or `cd` to the
folder to start in.
"""


class Rule(NamedTuple):
    name: str
    severity: Severity
    explanation: str
    check: Check
    bad: Example
    good: Example
    needs: Literal["files", "machine", "run"]
    """`lint` has only the project's files; `doctor` also this machine; `doctor --run` also trial runs."""

    @property
    def paragraphs(self) -> list[str]:
        return [" ".join(paragraph.split()) for paragraph in self.explanation.split("\n\n")]

    @property
    def summary(self) -> str:
        """The first sentence."""
        return self.paragraphs[0].partition(". ")[0].removesuffix(".") + "."


class Finding(NamedTuple):
    rule: Rule
    problem: Problem


RULES: dict[str, Rule] = {}


def rule(
    severity: Severity, *, bad: Example, good: Example, needs: Literal["files", "machine", "run"] = "files"
) -> Callable[[Check], Check]:
    """Register a check. Its function's name is the rule's, and its docstring is the manual's text."""

    def register(check: Check) -> Check:
        name = check.__name__.replace("_", "-")
        RULES[name] = Rule(name, severity, check.__doc__ or "", check, bad, good, needs)
        return check

    return register


def example(event: str = "PreToolUse", matcher: Any = None, **handler: Any) -> dict[str, Any]:
    """Project settings with one handler."""
    group = {} if matcher is None else {"matcher": matcher}
    defaults = {} if "type" in handler else {"type": "command", "command": "true"}
    return {".claude/settings.json": {"hooks": {event: [group | {"hooks": [defaults | handler]}]}}}
