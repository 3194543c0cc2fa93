"""`claude-hooks.toml`: what is installed in one scope, and the hooks that are disabled there."""

import copy
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from claude_hooks.changes.documents import write_in_layer
from claude_hooks.changes.plan import Plan
from claude_hooks.errors import Refusal
from claude_hooks.files import Files, Text, decode
from claude_hooks.install.toml import edited, read_toml, require
from claude_hooks.settings.places import record_path
from claude_hooks.spec.schema import OBJECT, STRING, STRINGS, Schema, list_of, map_of, object_with

FORMAT = 1
_HEADER = "# What claude-hooks has installed here. Your own comments and tables are kept.\n"
_TABLES = ("templates", "files", "disabled", "was-empty")

FILE_NAME: Schema = {**STRING, "pattern": r"^(?!(.*/)?\.\.?(/|$))[^/\\:\x00]+(/[^/\\:\x00]+)*$"}
"""A name that cannot lead out of its folder."""

_SCHEMA = object_with(
    **{
        "templates": map_of(
            object_with(
                "events",
                script=FILE_NAME,
                files=STRINGS,
                source=STRING,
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
    runs: str
    """The command or prompt as it was installed."""
    options: NotRequired[dict[str, Any]]
    """Those that the user set."""


class Installed(TypedDict):
    events: dict[str, Registration]
    script: NotRequired[str]
    files: NotRequired[list[str]]
    source: NotRequired[str]
    """The folder of a template that was added by its path."""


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
        if (found := self._stored.get("format", FORMAT)) != FORMAT:
            cause = "needs a newer claude-hooks" if isinstance(found, int) else "is not a whole number"
            raise Refusal(f"{self.path}: format {found!r} {cause}; this version reads format {FORMAT}")
        if self._stored:
            require(self._stored, _SCHEMA, self.path)
        self._tables = {name: copy.deepcopy(self._stored.get(name, {})) for name in _TABLES}
        self.templates: dict[str, Installed] = self._tables["templates"]
        self.digests: dict[str, str] = self._tables["files"]
        self.disabled: dict[str, Disabled] = self._tables["disabled"]
        self.was_empty: dict[str, str] = self._tables["was-empty"]
        """How the empty parts of the settings file were written, before a hook went into them."""

    def save(self, plan: Plan) -> None:
        others = {key: value for key, value in self._stored.items() if key not in _TABLES}
        tables = {name: table for name, table in self._tables.items() if table}
        if others | tables == self._stored:
            return
        data = {"format": FORMAT} | others | tables
        content = plan.read(self.path)
        saved = decode(content.data) if content else Text(_HEADER)
        text = edited(saved.text, self._stored, data)
        if text.split() == f"{_HEADER} format = {FORMAT}".split():
            plan.delete(self.path, anywhere=self.layer == "user")
            data = {}
        else:
            write_in_layer(plan, self.layer, self.path, saved._replace(text=text).encode())
        self._stored = copy.deepcopy(data)
