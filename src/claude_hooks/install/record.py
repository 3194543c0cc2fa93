"""`claude-hooks.toml`: the little that a scope's settings file cannot hold.

What is installed, and with which options, stands in the settings alone. So losing this file breaks
no hook.
"""

import copy
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from claude_hooks.changes.documents import write_in_layer
from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.files import Files, Text, decode
from claude_hooks.install import retired_rules
from claude_hooks.install.toml import edited, read_toml, require, with_renamed_items
from claude_hooks.settings.places import record_path
from claude_hooks.spec.schema import OBJECT, STRING, STRINGS, Schema, list_of, map_of, object_with

FORMAT = 2
_HEADER = "# What claude-hooks keeps beside the settings. Your own comments and tables are kept.\n"
_HEADER_OF_FORMAT_1 = (
    "# What claude-hooks has installed here. Your own comments and tables are kept.\n"
)
_TABLES = ("templates", "files", "disabled", "was-empty")

FILE_NAME: Schema = {**STRING, "pattern": r"^(?!(.*/)?\.\.?(/|$))[^/\\:\x00]+(/[^/\\:\x00]+)*$"}
"""A name that cannot lead out of its folder."""

_INSTALLED_SCHEMA = object_with(
    source=STRING,
    options=STRINGS,
    prompt=STRING,
    script=FILE_NAME,
    files=STRINGS,
    events=map_of(object_with("runs", runs=STRING, options=OBJECT)),
)
_DISABLED_SCHEMA = object_with(
    "event group handler",
    event=STRING,
    group=STRING,
    handler=STRING,
    place=list_of({"type": "integer"}),
)
_SCHEMA = object_with(
    **{
        "templates": map_of(_INSTALLED_SCHEMA),
        "files": map_of(STRING),
        "disabled": map_of(_DISABLED_SCHEMA),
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
    """Their names at installation, so that `update` can tell a new option from an empty one."""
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
    """Where the handler stood: the parts of a `positions.Position`."""


class Record:
    def __init__(self, files: Files, layer: str, folder: Path) -> None:
        self.layer = layer
        self.path = record_path(layer, folder)
        self._stored = read_toml(files, self.path)
        self.format = self._stored.get("format", FORMAT)
        self._require_known_format()
        self._renames_rules = False
        self.is_wanted = False
        """Write it even if it holds only its format, which keeps an older claude-hooks off."""
        if self._stored:
            require(self._stored, _SCHEMA, self.path)
        self._tables = {name: copy.deepcopy(self._stored.get(name, {})) for name in _TABLES}
        self.templates: dict[str, Installed] = self._tables["templates"]
        self.digests: dict[str, str] = self._tables["files"]
        """Of each file of the user's own templates as it was installed, so that an edit shows."""
        self.disabled: dict[str, Disabled] = self._tables["disabled"]
        self.was_empty: dict[str, str] = self._tables["was-empty"]
        """How the empty parts of the settings file were written, before a hook went into them."""

    def _require_known_format(self) -> None:
        if type(self.format) is not int or self.format < 1:
            cause = "is not a known one"
        elif self.format > FORMAT:
            cause = "needs a newer claude-hooks"
        else:
            return
        raise CommandError(
            f"{self.path}: format {self.format!r} {cause}; this version reads formats 1 to {FORMAT}"
        )

    @property
    def names_retired_rules(self) -> bool:
        table = self._stored.get("doctor")
        return bool(retired_rules.migrated(table) != table)

    def upgrade(self) -> None:
        """Have it saved in today's format, and with today's names of rules."""
        self.format = FORMAT
        self._renames_rules = True

    def save(self, plan: Plan, has_templates: bool = True) -> None:
        data = self._data()
        content = plan.read(self.path)
        renames_rules = self._renames_rules and self.names_retired_rules
        is_changed = data != self._stored or renames_rules
        is_in_use = has_templates or any(self._tables.values())
        # An unchanged file needs a look only if it may have become superfluous.
        if not is_changed and (is_in_use or not content):
            return
        saved = decode(content.data) if content else Text(_HEADER)
        text = saved.text
        if is_changed:
            text = edited(text, self._stored, data)
        if renames_rules:
            text = with_renamed_items(text, "doctor", retired_rules.RETIRED)
            data["doctor"] = retired_rules.migrated(data["doctor"])
        if self.format == FORMAT:
            text = text.replace(_HEADER_OF_FORMAT_1.strip(), _HEADER.strip())
        if not has_templates and self._holds_only_format(text):
            plan.delete(self.path, anywhere=self.layer == "user")
            self._stored = {}
            self.is_wanted = False
        else:
            write_in_layer(plan, self.layer, self.path, saved._replace(text=text).encode())
            self._stored = copy.deepcopy(data)

    def _data(self) -> dict[str, Any]:
        """What the file is to hold: the format, the user's tables, and ours unless empty."""
        ours = (*_TABLES, "format")
        others = {key: value for key, value in self._stored.items() if key not in ours}
        tables = {name: table for name, table in self._tables.items() if table}
        if tables or self.is_wanted or "format" in self._stored:
            return {"format": self.format} | others | tables
        return others

    def _holds_only_format(self, text: str) -> bool:
        """Not even a comment of the user's."""
        headers = (_HEADER, _HEADER_OF_FORMAT_1)
        return text.split() in [f"{header} format = {self.format}".split() for header in headers]
