"""Templates: a folder with a manifest and the files of one hook."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.errors import CommandError, UsageError
from claude_hooks.files import DISK
from claude_hooks.install.record import FILE_NAME
from claude_hooks.install.templates.options import OPTION_SCHEMA, Option
from claude_hooks.install.toml import read_toml, require
from claude_hooks.settings.places import Places
from claude_hooks.settings.project_files import ProjectFiles
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.schema import BOOLEAN, OBJECT, STRING, STRINGS, map_of, object_with
from claude_hooks.wording import did_you_mean

MANIFEST = "template.toml"
OWN_TEMPLATES = "hook-templates"
NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"

_PACKAGE = Path(__file__).parents[2]
# A wheel holds the templates inside the package; an editable install finds them in the checkout.
BUILT_IN = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent.parent / "templates"

MANIFEST_SCHEMA = object_with(
    "description events",
    description=STRING,
    script=FILE_NAME,
    prompt=STRING,
    needs=STRING,
    guard=BOOLEAN,
    background=BOOLEAN,
    default_events=STRINGS,
    events=map_of(object_with(matcher=STRING, handler=OBJECT, defers_to=STRING)),
    options=map_of(OPTION_SCHEMA),
)


class Template(NamedTuple):
    name: str
    folder: Path
    origin: str
    """`built-in`, `project`, `user` or `path`."""
    manifest: Mapping[str, Any]

    @property
    def description(self) -> str:
        return str(self.manifest["description"])

    @property
    def events(self) -> list[str]:
        named = self.manifest["events"]
        return [
            event.name
            for event in EVENTS.values()
            if event.name in named or ("*" in named and not event.replaces_builtin)
        ]

    @property
    def default_events(self) -> list[str]:
        return list(self.manifest.get("default_events") or self.events[:1])

    @property
    def options(self) -> dict[str, Option]:
        return {name: Option.from_manifest(name, table) for name, table in self.manifest.get("options", {}).items()}

    def defaults_on(self, event: str) -> Mapping[str, Any]:
        """The `matcher` and the further `handler` fields."""
        named: Mapping[str, Mapping[str, Any]] = self.manifest["events"]
        return named[event] if event in named else named["*"]


def _folders(places: Places) -> Iterator[tuple[str, Path]]:
    # The built-in ones come first, so that a repository cannot pass its own code off as one of them.
    yield "built-in", BUILT_IN
    yield "project", places.folder("project") / OWN_TEMPLATES
    if places.machine.config_dir:
        yield "user", places.machine.config_dir / OWN_TEMPLATES


def template_folders(places: Places) -> dict[str, tuple[str, Path]]:
    found: dict[str, tuple[str, Path]] = {}
    for origin, folder in _folders(places):
        for manifest in sorted(folder.glob(f"*/{MANIFEST}")) if DISK.status(folder) else ():
            found.setdefault(manifest.parent.name, (origin, manifest.parent))
    return found


def usable(places: Places, complain: Callable[[str], None]) -> list[Template]:
    """One broken template does not hide the others."""
    found = []
    for origin, folder in template_folders(places).values():
        try:
            found.append(_load_by_name(places, origin, folder))
        except CommandError as error:
            complain(str(error))
    return found


def find(places: Places, name: str) -> Template:
    """By its name, or by the path of its folder."""
    if os.sep in name or "/" in name or name in (".", ".."):
        folder = Path(os.path.abspath(name))
        return load("path", folder.parent if folder.name == MANIFEST else folder)
    folders = template_folders(places)
    if name not in folders:
        advice = did_you_mean(name, folders) or " `claude-hooks templates` lists them."
        raise UsageError(f"there is no template named {name}.{advice}")
    return _load_by_name(places, *folders[name])


def _load_by_name(places: Places, origin: str, folder: Path) -> Template:
    if origin == "project":
        ProjectFiles(places).refuse_outside_link(folder / MANIFEST)
    return load(origin, folder)


def load(origin: str, folder: Path) -> Template:
    path = folder / MANIFEST
    if not DISK.status(path):
        raise CommandError(f"{folder}: not a template, as it has no {MANIFEST}")
    template = Template(folder.name, folder, origin, read_toml(DISK, path))
    if origin != "built-in":
        validate(template)
    return template


def validate(template: Template) -> None:
    manifest, path = template.manifest, template.folder / MANIFEST
    require(dict(manifest), MANIFEST_SCHEMA, path)
    for problem in _problems(template):
        raise CommandError(f"{path}: {problem}")


def _problems(template: Template) -> Iterator[str]:
    manifest = template.manifest
    for name in (template.name, *template.options):
        if not re.fullmatch(NAME, name):
            yield f'"{name}" cannot be the name of a template or option: use letters, digits, - and _'
    for key in manifest.keys() - MANIFEST_SCHEMA["properties"]:
        yield f'"{key}" is not a key of a manifest.{did_you_mean(key, MANIFEST_SCHEMA["properties"])}'
    if ("script" in manifest) == ("prompt" in manifest):
        yield 'a template has either a "script" or a "prompt"'
    for event in manifest["events"].keys() - {"*", *EVENTS}:
        yield f"{event} is not a hook event.{did_you_mean(event, EVENTS)}"
    if not template.events:
        yield "the template serves no event"
    for event in set(template.default_events) - set(template.events):
        yield f"the default event {event} has no [events.{event}] table"
    for event in template.events:
        if template.defaults_on(event).get("defers_to", event) not in template.events:
            yield f"{event} defers to an event that the template does not serve"
        if not all(
            isinstance(value, str | int | float) for value in template.defaults_on(event).get("handler", {}).values()
        ):
            yield f"the handler fields for {event} must be strings, numbers or booleans"
    for option in template.options.values():
        if not option.accepts(option.default):
            yield f"the default of the option {option.name} is not a valid {option.type}"
