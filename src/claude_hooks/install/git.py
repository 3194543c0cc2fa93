"""Hooks and git: private files stay out, and shared ones go in with their line ends."""

import os
import re
from pathlib import Path

from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.git import paths_from

_LOCAL_FILES = (
    ".claude/settings.local.json",
    ".claude/claude-hooks.local.toml",
    ".claude/hooks/claude-hooks.local/",
)
_MOST_NAMES_SHOWN = 3


def exclude_local_files(plan: Plan) -> None:
    _exclude(plan, [f"**/{name}" for name in _LOCAL_FILES])


def hide_like(plan: Plan, record: Path, settings: Path) -> None:
    """A hook from settings that git ignores must not reach the team through the record."""
    places = plan.places
    if not places.git_root:
        return
    if paths_from(places, "check-ignore", paths=[settings, record]) != {settings}:
        return
    if is_tracked(plan, record):
        raise CommandError(
            f"git ignores {places.show(settings)} but tracks {places.show(record)}, "
            "where the disabled hook would be shared. "
            "Move it first, with `claude-hooks move HOOK --to local`"
        )
    _exclude(plan, [f"/{_pattern(record.relative_to(places.git_root).as_posix())}"])


def _pattern(name: str) -> str:
    """In git's patterns a ? stands for one byte."""
    return re.sub(r"[^\w./-]", lambda match: "?" * len(os.fsencode(match[0])), name)


def _exclude(plan: Plan, patterns: list[str]) -> None:
    """Through the repository's private exclude file, which leaves nothing to commit."""
    places = plan.places
    if not places.git_dir or not plan.status(places.git_dir / "HEAD"):
        return
    exclude = places.git_dir / "info" / "exclude"
    # Only a real repository counts: a `.git` file or link from an archive could point anywhere.
    if plan.target(exclude) == plan.target(places.git_dir) / "info" / "exclude":
        _ensure_lines(plan, exclude, patterns, anywhere=True)


def is_tracked(plan: Plan, path: Path) -> bool:
    return bool(plan.status(path) and paths_from(plan.places, "ls-files", paths=[path]))


def refuse_tracked(plan: Plan, settings: Path) -> None:
    places = plan.places
    if is_tracked(plan, settings):
        raise CommandError(
            f"git tracks {settings}, so a private hook would be shared. "
            f"Run `git rm --cached {places.show(settings)}` first; nothing was changed"
        )


def keep_line_ends(plan: Plan, script: Path) -> None:
    """A checkout with core.autocrlf would otherwise break the script's first line."""
    if plan.places.git_root:
        rule = f"/{_pattern(script.name)} text=auto eol=lf"
        _ensure_lines(plan, script.with_name(".gitattributes"), [rule])


def _ensure_lines(plan: Plan, path: Path, lines: list[str], anywhere: bool = False) -> None:
    content = plan.read(path)
    data = content.data if content else b""
    missing = [line for line in map(os.fsencode, lines) if line not in data.splitlines()]
    if not missing:
        return
    if data and not data.endswith(b"\n"):
        data += b"\n"
    plan.write(path, data + b"\n".join(missing) + b"\n", anywhere=anywhere)


def note_ignored(plan: Plan, needed: list[Path]) -> None:
    ignored = paths_from(plan.places, "check-ignore", paths=needed)
    if not ignored:
        return
    by_depth = sorted(ignored, key=lambda path: (len(path.parts), path))
    names = ", ".join(plan.places.show(path) for path in by_depth[:_MOST_NAMES_SHOWN])
    if len(ignored) > _MOST_NAMES_SHOWN:
        names += f" and {len(ignored) - _MOST_NAMES_SHOWN} more"
    plan.warnings.append(
        f"git ignores {names}, so a clone will not have this hook whole. "
        "`git check-ignore -v FILE` shows the rule"
    )
