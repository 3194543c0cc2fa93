"""Picks the reader for a language. Each is imported when it is needed, to keep start-up short."""

from typing import Any

from claude_hooks.doctor.analysis.reading.facts import SHELLS, Context, Facts
from claude_hooks.doctor.analysis.reading.reader import Embedding, Reader


def read(
    language: str, text: str, facts: Facts, context: Context, embedding: Embedding | None = None
) -> None:
    """Add what the code does to `facts`. `language` is sh, bash, python or javascript."""
    reader: Reader[Any]
    if language in SHELLS:
        from claude_hooks.doctor.analysis.reading.shell_commands import ShellReader

        reader = ShellReader(language, text, facts, embedding, read_embedded=read)
    else:
        from claude_hooks.doctor.analysis.reading.program_calls import ProgramReader

        reader = ProgramReader(language, text, facts, embedding)
    try:
        reader.read(context)
    except RecursionError:
        facts.delegates = True
