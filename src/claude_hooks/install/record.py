"""`claude-hooks.toml`: the little that a scope's settings file cannot hold.

What is installed, and with which options, stands in the settings alone. So losing this file breaks no hook.
"""

import copy
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from claude_hooks.changes.documents import write_in_layer
from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.files import Files, Text, decode
from claude_hooks.install import retired_rules
from claude_hooks.install.toml import edited, read_toml, require
from claude_hooks.settings.places import record_path
from claude_hooks.spec.schema import OBJECT, STRING, STRINGS, Schema, list_of, map_of, object_with

FORMAT = 2
_HEADER = "# What claude-hooks keeps beside the settings. Your own comments and tables are kept.\n"
_HEADER_OF_FORMAT_1 = "# What claude-hooks has installed here. Your own comments and tables are kept.\n"
_TABLES = ("templates", "files", "disabled", "was-empty")

FILE_NAME: Schema = {**STRING, "pattern": r"^(?!(.*/)?\.\.?(/|$))[^/\\:\x00]+(/[^/\\:\x00]+)*$"}
"""A name that cannot lead out of its folder."""

_SCHEMA = object_with(
    **{
        "templates": map_of(
            object_with(
                source=STRING,
                options=STRINGS,
                prompt=STRING,
                script=FILE_NAME,
                files=STRINGS,
                events=map_of(object_with("runs", runs=STRING, options=OBJECT)),
            )
        ),
        "files": map_of(STRING),
        "disabled": map_of(
            object_with(
                "event group handler", event=STRING, group=STRING, handler=STRING, place=list_of({"type": "integer"})
            )
        ),
        "was-empty": map_of(STRING),
    }
)


class Registration(TypedDict):
    """Of format 1."""

    runs: str
    options: NotRequired[dict[str, Any]]


class Installed(TypedDict, total=False):
    """For a template of the user's own, or one with a prompt."""

    source: str
    """The folder of a template that was added by its path."""
    options: list[str]
    """Their names when it was installed, so that `update` can tell a new option from an empty one."""
    prompt: str
    """As the template had it, with its placeholders."""
    # Format 1 had these instead of the last two.
    events: dict[str, Registration]
    script: str
    files: list[str]


class Disabled(TypedDict):
    event: str
    group: str
    """JSON: the whole group if the handler was alone in it, or else its other fields."""
    handler: str
    """JSON, as it was written."""
    place: NotRequired[list[int]]
    """Where `hooks`, the event, the group and the handler each stood."""


class Record:
    def __init__(self, files: Files, layer: str, folder: Path) -> None:
        self.layer, self.path = layer, record_path(layer, folder)
        self._stored = read_toml(files, self.path)
        self.format = self._stored.get("format", FORMAT)
        if type(self.format) is not int or not 1 <= self.format <= FORMAT:
            is_newer = type(self.format) is int and self.format > FORMAT
            cause = "needs a newer claude-hooks" if is_newer else "is not a known one"
            raise CommandError(f"{self.path}: format {self.format!r} {cause}; this version reads formats 1 to {FORMAT}")
        self._renames_rules = False
        self.is_wanted = False
        """Have it written even if it holds only its format, which tells an older claude-hooks to keep off."""
        if self._stored:
            require(self._stored, _SCHEMA, self.path)
        self._tables = {name: copy.deepcopy(self._stored.get(name, {})) for name in _TABLES}
        self.templates: dict[str, Installed] = self._tables["templates"]
        self.digests: dict[str, str] = self._tables["files"]
        """Of each file of the user's own templates as it was installed, which shows whether it has been edited."""
        self.disabled: dict[str, Disabled] = self._tables["disabled"]
        self.was_empty: dict[str, str] = self._tables["was-empty"]
        """How the empty parts of the settings file were written, before a hook went into them."""

    @property
    def names_retired_rules(self) -> bool:
        table = self._stored.get("doctor")
        return bool(retired_rules.migrated(table) != table)

    def upgrade(self) -> None:
        """Have it saved in today's format, and with today's names of rules."""
        self.format = FORMAT
        self._renames_rules = True

    def save(self, plan: Plan, has_templates: bool = True) -> None:
        others = {key: value for key, value in self._stored.items() if key not in (*_TABLES, "format")}
        if "doctor" in others and self._renames_rules:
            others["doctor"] = retired_rules.migrated(others["doctor"])
        tables = {name: table for name, table in self._tables.items() if table}
        data = {"format": self.format} | others | tables
        content = plan.read(self.path)
        if not tables and not self.is_wanted and "format" not in self._stored:
            data = others
        saved = decode(content.data) if content else Text(_HEADER)
        text = saved.text
        if data != self._stored:
            text = edited(text, self._stored, data)
        elif not content or tables or has_templates:
            return
        if self.format == FORMAT:
            text = text.replace(_HEADER_OF_FORMAT_1.strip(), _HEADER.strip())
        bare = [f"{header} format = {self.format}".split() for header in (_HEADER, _HEADER_OF_FORMAT_1)]
        if not has_templates and text.split() in bare:
            plan.delete(self.path, anywhere=self.layer == "user")
            data, self.is_wanted = {}, False
        else:
            write_in_layer(plan, self.layer, self.path, saved._replace(text=text).encode())
        self._stored = copy.deepcopy(data)
