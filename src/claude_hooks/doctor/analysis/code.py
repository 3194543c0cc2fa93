"""A command or a script: its text, what it does, and where each part of it stands in its file."""

import json
import re
from functools import cached_property, lru_cache
from pathlib import Path

from claude_hooks import shell
from claude_hooks.doctor.analysis.reading import reader
from claude_hooks.doctor.analysis.reading.facts import Construct, Context, Facts, Span
from claude_hooks.doctor.problem import Fix, Location, at, at_field
from claude_hooks.files import Text
from claude_hooks.jsontext.document import Lines
from claude_hooks.jsontext.edits import Splice
from claude_hooks.settings.scripts import Invocation, language_of
from claude_hooks.settings.source import Hook

MOST_CHARACTERS = 200_000
"""A longer script is a bundle or generated, and is not read."""
SUFFIX_LANGUAGES = {".sh": "bash", ".bash": "bash", ".py": "python"}
SUFFIX_LANGUAGES |= dict.fromkeys((".js", ".mjs", ".cjs"), "javascript")
_ANCHOR = r'"\$\{?CLAUDE_P(?:ROJECT_DIR|LUGIN_ROOT)\b'


@lru_cache(maxsize=4096)
def facts_of(language: str | None, text: str) -> Facts:
    facts = Facts()
    if language is None or len(text) > MOST_CHARACTERS:
        facts.delegates = True
    else:
        # CRLF has a rule of its own. The text keeps its length, so that positions hold.
        reader.read(language, text.replace("\\\r\n", " \\\n").replace("\r\n", " \n"), facts, Context())
    return facts


class Code:
    """Offsets count characters of `text`; spans count its bytes."""

    text: str
    language: str | None
    facts: Facts

    @cached_property
    def without_comments(self) -> str:
        """Only whole lines are taken out."""
        return re.sub(r"(?m)^[ \t]*(#|//).*", "", self.text[:MOST_CHARACTERS])

    def where(self, start: int, end: int) -> Location:
        raise NotImplementedError

    def replace(self, start: int, end: int, new: str, safe: bool = True) -> Fix | None:
        where = self.where(start, end)
        return Fix(where.file, splices=(Splice(where.start, where.end, new),), safe=safe)

    def offsets(self, span: Span) -> tuple[int, int]:
        if self.text.isascii():
            return span
        data = self.text.encode("utf-8", "surrogatepass")
        return shell.character_offset(data, span[0]), shell.character_offset(data, span[1])

    def locate(self, span: Span) -> Location:
        return self.where(*self.offsets(span))

    def fix_for(self, construct: Construct, safe: bool = True) -> Fix | None:
        return (
            self.replace(*self.offsets(construct.span), construct.replacement, safe) if construct.replacement else None
        )


class Script(Code):
    def __init__(self, path: Path, saved: Text, is_executable: bool, interpreter: str | None) -> None:
        """Without an `interpreter`, the file is executed itself."""
        self.path, self.saved, self.text, self.is_executable = path, saved, saved.text, is_executable
        self.shebang = self.text.partition("\n")[0] if self.text.startswith("#!") else ""
        named = [word for word in self.shebang[2:].split() if not word.startswith("-") and not word.endswith("/env")]
        self.written_in = (language_of(named[0]) if named else None) or SUFFIX_LANGUAGES.get(path.suffix)
        self.read_as = language_of(interpreter or (named[0] if named else "sh"))
        is_other_shell = self.read_as is None and self.written_in == "bash"
        is_shell = {self.read_as, self.written_in or "sh"} <= {"sh", "bash"} and (
            named or self.written_in or interpreter
        )
        self.language = self.read_as if is_shell or is_other_shell else self.written_in
        self.facts = facts_of(self.language if saved.codec == "utf-8" else None, self.text)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def where(self, start: int, end: int) -> Location:
        return Location(self.path, self.lines, start, end)


class Command(Code):
    def __init__(self, hook: Hook, found: list[Invocation]) -> None:
        self.hook, self.text = hook, hook.handler["command"]
        self.is_exec_form = isinstance(hook.handler.get("args"), list)
        only_starts_script = len(found) == 1 and found[0].script_word and "$" not in re.sub(_ANCHOR, "", self.text)
        self.language = None if self.is_exec_form or (only_starts_script and shell.is_plain(self.text)) else "sh"
        self.facts = facts_of(self.language, self.text if self.language else "")

    @cached_property
    def _whole(self) -> Location:
        return at_field(self.hook, "command")

    @cached_property
    def _escapes(self) -> list[tuple[int, int]] | None:
        """The offset and length of each escape in the file, if the command is written as a JSON string."""
        written = self.hook.source.text[self._whole.start : self._whole.end]
        if not _is_json_for(written, self.text):
            return None
        escape = r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\."
        return [(self._whole.start + found.start(), len(found[0])) for found in re.finditer(escape, written)]

    def _in_file(self, offset: int) -> int:
        offset += self._whole.start + 1
        for start, length in self._escapes or ():
            offset += length - 1 if start < offset else 0
        return offset

    def where(self, start: int, end: int) -> Location:
        if self._escapes is None:
            return self._whole
        return self._whole._replace(start=self._in_file(start), end=self._in_file(end))

    def replace(self, start: int, end: int, new: str, safe: bool = True) -> Fix | None:
        escaped = json.dumps(new, ensure_ascii=False)[1:-1]
        return None if self._escapes is None else super().replace(start, end, escaped, safe)

    def at_word(self, word: shell.Word) -> Location:
        if not self.is_exec_form:
            return self.where(word.start, word.end)
        return at(self.hook.source, (*self.hook.path, *(("command",) if word.start < 0 else ("args", word.start))))


def _is_json_for(written: str, text: str) -> bool:
    try:
        return bool(json.loads(written) == text)
    except ValueError:
        return False
