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
BUILT_IN = _PACKAGE / "templates"
if not BUILT_IN.is_dir():
    BUILT_IN = _PACKAGE.parent.parent / "templates"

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
    def is_built_in(self) -> bool:
        return self.origin == "built-in"

    @property
    def is_guard(self) -> bool:
        return bool(self.manifest.get("guard"))

    @property
    def has_script(self) -> bool:
        return "script" in self.manifest

    @property
    def has_prompt(self) -> bool:
        return "prompt" in self.manifest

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
        tables = self.manifest.get("options", {})
        return {name: Option.from_manifest(name, table) for name, table in tables.items()}

    def defaults_on(self, event: str) -> Mapping[str, Any]:
        """The `matcher` and the further `handler` fields."""
        named: Mapping[str, Mapping[str, Any]] = self.manifest["events"]
        return named[event] if event in named else named["*"]


def _folders(places: Places) -> Iterator[tuple[str, Path]]:
    # The built-in ones come first, so that a repository cannot pass its code off as one of them.
    yield "built-in", BUILT_IN
    yield "project", places.folder("project") / OWN_TEMPLATES
    if places.machine.config_dir:
        yield "user", places.machine.config_dir / OWN_TEMPLATES


def template_folders(places: Places) -> dict[str, tuple[str, Path]]:
    """The origin and folder of each template, by its name."""
    folders: dict[str, tuple[str, Path]] = {}
    for origin, folder in _folders(places):
        if not DISK.status(folder):
            continue
        for manifest in sorted(folder.glob(f"*/{MANIFEST}")):
            folders.setdefault(manifest.parent.name, (origin, manifest.parent))
    return folders


def usable(places: Places, complain: Callable[[str], None]) -> list[Template]:
    """One broken template does not hide the others."""
    templates = []
    for origin, folder in template_folders(places).values():
        try:
            templates.append(_load_by_name(places, origin, folder))
        except CommandError as error:
            complain(str(error))
    return templates


def find(places: Places, name: str) -> Template:
    """By its name, or by the path of its folder."""
    if os.sep in name or "/" in name or name in (".", ".."):
        folder = Path(os.path.abspath(name))
        if folder.name == MANIFEST:
            folder = folder.parent
        return load("path", folder)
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
    path = template.folder / MANIFEST
    require(dict(template.manifest), MANIFEST_SCHEMA, path)
    for problem in _problems(template):
        raise CommandError(f"{path}: {problem}")


def _problems(template: Template) -> Iterator[str]:
    for name in (template.name, *template.options):
        if not re.fullmatch(NAME, name):
            advice = "use letters, digits, - and _"
            yield f'"{name}" cannot be the name of a template or option: {advice}'
    known_keys = MANIFEST_SCHEMA["properties"]
    for key in template.manifest.keys() - known_keys:
        yield f'"{key}" is not a key of a manifest.{did_you_mean(key, known_keys)}'
    if template.has_script == template.has_prompt:
        yield 'a template has either a "script" or a "prompt"'
    yield from _event_problems(template)
    for option in template.options.values():
        if not option.accepts(option.default):
            yield f"the default of the option {option.name} is not a valid {option.type}"


def _event_problems(template: Template) -> Iterator[str]:
    for event in template.manifest["events"].keys() - {"*", *EVENTS}:
        yield f"{event} is not a hook event.{did_you_mean(event, EVENTS)}"
    served = template.events
    if not served:
        yield "the template serves no event"
    for event in set(template.default_events) - set(served):
        yield f"the default event {event} has no [events.{event}] table"
    for event in served:
        defaults = template.defaults_on(event)
        if defaults.get("defers_to", event) not in served:
            yield f"{event} defers to an event that the template does not serve"
        field_values = defaults.get("handler", {}).values()
        if not all(isinstance(value, str | int | float) for value in field_values):
            yield f"the handler fields for {event} must be strings, numbers or booleans"
