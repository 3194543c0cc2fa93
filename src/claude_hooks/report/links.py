"""Saying which files a result leaves out."""

from pathlib import Path

from claude_hooks.files import DISK
from claude_hooks.report.terminal import one_line, warn
from claude_hooks.settings.project_files import ProjectFiles

_MOST_NAMED = 3


def warn_of_unread_links(files: ProjectFiles) -> None:
    paths = [path for path in files.unread_links if _is_text(path)]
    files.unread_links.clear()
    if not paths:
        return
    names = ", ".join(one_line(files.places.show(path)) for path in paths[:_MOST_NAMED])
    if len(paths) > _MOST_NAMED:
        names += f" and {len(paths) - _MOST_NAMED} more"
    warn(
        f"not read, because a link leads out of the project: {names}. "
        "Claude Code does follow such links; if they are yours, add --follow-links"
    )


def _is_text(path: Path) -> bool:
    """Nothing is lost with a program such as .venv/bin/python, which no rule would read."""
    text = DISK.text(path)
    return text is not None and "\0" not in text
