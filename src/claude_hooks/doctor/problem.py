"""What a rule reports: a place, what is wrong there, what that costs, and how to fix it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from claude_hooks.jsontext.document import JsonPath, Lines
from claude_hooks.settings.source import Hook, Source

if TYPE_CHECKING:
    from claude_hooks.changes.plan import Plan
    from claude_hooks.jsontext.edits import Edit, Splice

MOST_FINDINGS = 10_000
"""The most findings that one rule reports in one project."""
Severity = Literal["error", "warning", "note"]
Effect = Literal[
    # The client leaves something out when it loads the file.
    "file-dropped",
    "hook-dropped",
    "rule-dropped",
    "setting-dropped",
    # It loads, but the hook does not work.
    "never-fires",
    "hook-fails",
    "fails-open",
    "blocks-everything",
    # It works, with this cost.
    "no-effect",
    "unseen",
    "cut-off",
    "cut-short",
    "fires-too-often",
    "runs-twice",
    "race",
    "loops",
    "slow",
    "hangs",
    "skips-prompt",
    "runs-input",
    "leak",
]
"""What a problem costs, for programs. It is public: docs/ci.md explains each value."""
BREAKS_HOOK: tuple[Effect, ...] = (
    "file-dropped",
    "hook-dropped",
    "never-fires",
    "hook-fails",
    "fails-open",
    "blocks-everything",
)
"""`--fix` may change what a hook runs only if that hook is broken in one of these ways."""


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

    `safe` says only that it has one possible meaning. What it does to the set-up is judged in
    `fixes/promises.py`.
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
    """`safe` if `--fix` fixes it, `unsafe` if only `--unsafe-fixes` does."""
    held_back: str | None = None
    """Why `--fix` does not, or why neither does. None for a mere guess."""


class Problem(NamedTuple):
    """What a rule yields. Together with that rule, it is a finding."""

    where: Location
    """The text that the report marks."""
    message: str
    """What is wrong there. It is the finding's headline."""
    cost: str
    """The consequence, in a sentence."""
    remedy: str
    """What to do about it, in words. The report shows it after "fix:"."""
    effect: Effect | None = None
    """The consequence, for programs."""
    fix: Fix | None = None
    """The remedy as a change that `--fix` or `--unsafe-fixes` can make."""
    hook: Hook | None = None
    """The hook that it is about, by which the finding can be switched off."""
    is_root_cause: bool = False
    """What other rules say about the same spot follows from it, and is left out."""
    severity: Severity | None = None
    """Set only where it is lower than the rule's."""
    is_latent: bool = False
    """It does no harm here and now, but will in another folder, or on another machine."""
    is_from_trial: bool = False
    """It was found by running the hook. The engine sets this, not the rule."""
