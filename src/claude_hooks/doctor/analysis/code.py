"""A command or a script: its text, what it does, and where each part of it stands in its file."""

import json
import re
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from claude_hooks import shell
from claude_hooks.doctor.analysis.reading import languages
from claude_hooks.doctor.analysis.reading.facts import SHELLS, Construct, Context, Facts, Span
from claude_hooks.doctor.problem import Fix, Location, at, at_field
from claude_hooks.files import Text
from claude_hooks.jsontext.document import JsonPath, Lines
from claude_hooks.jsontext.edits import Splice
from claude_hooks.settings.scripts import Invocation, language_of
from claude_hooks.settings.source import Hook

MOST_CHARACTERS = 200_000
"""A longer script is a bundle or generated, and is not read."""
SUFFIX_LANGUAGES = {
    ".sh": "bash",
    ".bash": "bash",
    ".py": "python",
    ".js": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
}
_QUOTED_ROOT_VARIABLE = r'"\$\{?CLAUDE_P(?:ROJECT_DIR|LUGIN_ROOT)\b'
_JSON_ESCAPE = r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\."
"""Each match stands for one character, so a surrogate pair comes first."""


@lru_cache(maxsize=4096)
def facts_of(language: str | None, text: str) -> Facts:
    facts = Facts()
    if language is None or len(text) > MOST_CHARACTERS:
        facts.delegates = True
    else:
        # CRLF has a rule of its own. The text keeps its length, so that positions hold.
        text = text.replace("\\\r\n", " \\\n").replace("\r\n", " \n")
        languages.read(language, text, facts, Context())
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
        if not construct.replacement:
            return None
        start, end = self.offsets(construct.span)
        return self.replace(start, end, construct.replacement, safe)


class Script(Code):
    def __init__(
        self, path: Path, saved: Text, is_executable: bool, interpreter: str | None
    ) -> None:
        """Without an `interpreter`, the file is executed itself."""
        self.path = path
        self.saved = saved
        self.text = saved.text
        self.is_executable = is_executable
        self.shebang = _shebang_of(self.text)
        shebang_program = _program_in(self.shebang)
        self.written_in = language_of(shebang_program) or SUFFIX_LANGUAGES.get(path.suffix)
        """The language that its first line or its suffix shows."""
        self.read_as = language_of(interpreter or shebang_program or "sh")
        """The language of the program that runs it."""
        self.language = self._language(has_interpreter=bool(interpreter or shebang_program))
        self.facts = facts_of(self.language if saved.codec == "utf-8" else None, self.text)

    def _language(self, has_interpreter: bool) -> str | None:
        """The language to analyse it in. Among shells, the one that runs it counts."""
        if self.read_as is None and self.written_in == "bash":
            # Another shell, such as zsh.
            return None
        may_be_shell = self.written_in is None and has_interpreter
        if self.read_as in SHELLS and (self.written_in in SHELLS or may_be_shell):
            return self.read_as
        return self.written_in

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def where(self, start: int, end: int) -> Location:
        return Location(self.path, self.lines, start, end)


def _shebang_of(text: str) -> str:
    if not text.startswith("#!"):
        return ""
    return text.partition("\n")[0]


def _program_in(shebang: str) -> str:
    """The interpreter, which may stand behind `env` and its options. Empty if there is none."""
    for word in shebang.removeprefix("#!").split():
        if not word.startswith("-") and not word.endswith("/env"):
            return word
    return ""


class _Escape(NamedTuple):
    """An escape in a JSON string, which takes several characters of the file to write one."""

    start: int
    length: int


class Command(Code):
    def __init__(self, hook: Hook, invocations: list[Invocation]) -> None:
        self.hook = hook
        self.text = hook.handler["command"]
        self.is_exec_form = isinstance(hook.handler.get("args"), list)
        if self.is_exec_form or _only_starts_script(self.text, invocations):
            self.language = None
            self.facts = facts_of(None, "")
        else:
            self.language = "sh"
            self.facts = facts_of("sh", self.text)

    @cached_property
    def _whole(self) -> Location:
        return at_field(self.hook, "command")

    @cached_property
    def _escapes(self) -> list[_Escape] | None:
        """None unless the command is written as a JSON string."""
        written = self.hook.source.text[self._whole.start : self._whole.end]
        if not _is_json_for(written, self.text):
            return None
        matches = re.finditer(_JSON_ESCAPE, written)
        return [_Escape(self._whole.start + match.start(), len(match[0])) for match in matches]

    def _in_file(self, offset: int) -> int:
        after_quote = self._whole.start + 1
        position = after_quote + offset
        for escape in self._escapes or ():
            if escape.start < position:
                position += escape.length - 1
        return position

    def where(self, start: int, end: int) -> Location:
        if self._escapes is None:
            return self._whole
        return self._whole._replace(start=self._in_file(start), end=self._in_file(end))

    def replace(self, start: int, end: int, new: str, safe: bool = True) -> Fix | None:
        if self._escapes is None:
            return None
        escaped = json.dumps(new, ensure_ascii=False)[1:-1]
        return super().replace(start, end, escaped, safe)

    def at_word(self, word: shell.Word) -> Location:
        if self.is_exec_form:
            return at(self.hook.source, self.json_path_of(word))
        return self.where(word.start, word.end)

    def json_path_of(self, word: shell.Word) -> JsonPath:
        """In exec form, where a word's `start` is its index in `args`, or -1 for `command`."""
        if word.start < 0:
            return (*self.hook.path, "command")
        return (*self.hook.path, "args", word.start)


def _only_starts_script(command: str, invocations: list[Invocation]) -> bool:
    """Such a command has nothing in it to analyse, and so is not parsed."""
    if len(invocations) != 1 or invocations[0].script_word is None:
        return False
    has_other_expansion = "$" in re.sub(_QUOTED_ROOT_VARIABLE, "", command)
    return not has_other_expansion and shell.is_plain(command)


def _is_json_for(written: str, text: str) -> bool:
    try:
        return bool(json.loads(written) == text)
    except ValueError:
        return False
