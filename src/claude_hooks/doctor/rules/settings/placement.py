"""Where files are kept"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claude_hooks.doctor.problem import Location, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import LOCAL_SETTINGS, SETTINGS, example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, Lines, lookup
from claude_hooks.settings.client_state import client_state
from claude_hooks.settings.places import same_path
from claude_hooks.settings.source import Hook, Source
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import words
from claude_hooks_runtime import credentials

_CONFIG_SUFFIXES = (".json", ".jsonc", ".json5", ".yaml", ".yml", ".toml")
_LIKELY_STEMS = words("""
    settings setting hooks hook config claude settings.local hooks.local local
    settings-local settings_local local.settings local-settings .settings""")
_LIKELY_NAMES = {stem + suffix for stem in _LIKELY_STEMS for suffix in _CONFIG_SUFFIXES}
"""Files in a `.claude` folder that people expect Claude Code to read."""
_LIKELY_PROJECT_PATHS = (
    ".claude-code/settings.json",
    ".claude/.claude/settings.json",
    ".claude/settings.json.txt",
    ".claude.json",
    "claude.json",
    "settings.json",
    "settings.local.json",
    ".mcp.json",
)
_NOT_MEANT_TO_LOAD = r"(?i)example|sample|templ|snippet|backup|schema|test|fixture|log"
_SHORTEST_CREDENTIAL = 12

_ONE_HOOK = example()[SETTINGS]
_TOKEN = {"env": {"DEPLOY_TOKEN": "correct-horse-9"}}


@rule("warning", bad={".claude/hooks/hooks.json": _ONE_HOOK}, good={SETTINGS: _ONE_HOOK})
def unread_file(snapshot: Snapshot) -> Iterator[Problem]:
    """Hooks are declared in a file that Claude Code never reads them from.

    Outside plugins and frontmatter, it reads only `.claude/settings.json`,
    `.claude/settings.local.json` and `~/.claude/settings.json`. Not reported if the same commands
    are registered in one of those.
    """
    places = snapshot.places
    for path in _unread_files(snapshot):
        where = _locate_unregistered_hooks(snapshot, path)
        if not where:
            continue
        if snapshot.on_machine and not path.is_relative_to(places.project):
            destination = places.settings_file("user")
        else:
            destination = places.settings_file("project")
        yield Problem(
            where,
            message="Claude Code does not read hooks from this file",
            cost="They never run.",
            remedy=f"move them into {places.show(destination)}",
            effect="never-fires",
        )


def _locate_unregistered_hooks(snapshot: Snapshot, path: Path) -> Location | None:
    """The file need not be JSON, so the name of an event and the word "command" count as hooks."""
    text = snapshot.files.text(path) or ""
    event_offsets = [offset for offset in map(text.find, EVENTS) if offset >= 0]
    if not event_offsets or "command" not in text:
        return None
    source = Source.read("project", path, snapshot.files)
    if source.document and not _declares_hooks(source.value):
        return None
    if not source.hooks:
        start = min(event_offsets)
        return Location(path, Lines(text), start, start)
    if _are_registered(snapshot, source.hooks):
        return None
    return at(source, ("hooks",), key=True)


def _are_registered(snapshot: Snapshot, hooks: list[Hook]) -> bool:
    registered = {hook.action for hook in snapshot.setup.hooks}
    return all(hook.action in registered for hook in hooks)


def _declares_hooks(value: Any) -> bool:
    """At the top level or, as in `~/.claude.json`, for one of its `projects`."""
    hooks = lookup(value, ("hooks",))
    if isinstance(hooks, list):
        text = json.dumps(hooks)
        if any(event in text for event in EVENTS):
            return True
    holders = [value]
    projects = lookup(value, ("projects",))
    if isinstance(projects, dict):
        holders += projects.values()
    return any(_has_events(holder) or _has_events(lookup(holder, ("hooks",))) for holder in holders)


def _has_events(value: Any) -> bool:
    return isinstance(value, dict) and any(map(value.get, EVENTS))


def _unread_files(snapshot: Snapshot) -> Iterator[Path]:
    """Existing files that people put hooks in, and that Claude Code does not load."""
    if not snapshot.whole_project:
        return
    for path in dict.fromkeys(_likely_paths(snapshot)):
        if not snapshot.files.status(path):
            continue
        if not any(same_path(path, source.path) for source in snapshot.setup.sources):
            yield path


def _likely_paths(snapshot: Snapshot) -> Iterator[Path]:
    project, machine = snapshot.places.project, snapshot.places.machine
    yield from _likely_paths_in(project / ".claude")
    if machine.config_dir:
        yield from _likely_paths_in(machine.config_dir)
    if snapshot.on_machine:
        yield from (project / name for name in _LIKELY_PROJECT_PATHS)
    if machine.home:
        yield machine.home / ".config/claude/settings.json"
        yield machine.home / ".config/claude-code/settings.json"
        if machine.config_dir != machine.home / ".claude":
            yield machine.home / SETTINGS
    if machine.client_state_file and _declares_hooks(client_state(machine)):
        yield machine.client_state_file


def _likely_paths_in(claude_folder: Path) -> Iterator[Path]:
    names = _list_folder(claude_folder)
    for name in names:
        if name.lower() in _LIKELY_NAMES and name != "settings.json":
            yield claude_folder / name
    # A plugin does read its hooks from that folder.
    if "hooks" not in names or ".claude-plugin" in names:
        return
    for name in _list_folder(claude_folder / "hooks"):
        if name.endswith(_CONFIG_SUFFIXES) and not re.search(_NOT_MEANT_TO_LOAD, name):
            yield claude_folder / "hooks" / name


def _list_folder(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


@rule("warning", bad={SETTINGS: _TOKEN}, good={LOCAL_SETTINGS: _TOKEN})
def shared_secret(snapshot: Snapshot) -> Iterator[Problem]:
    """The shared settings file holds a credential.

    That file is meant to be committed. The value is masked in the output.
    """
    remedy = f"revoke it, and keep the new one in your environment or in {LOCAL_SETTINGS}"
    for source in snapshot.sources:
        is_lone_file = source.layer == "flag" and not snapshot.on_machine
        if source.layer != "project" and not is_lone_file:
            continue
        for start, end in _credential_spans(source):
            yield Problem(
                Location(source.path, source.lines, start, end),
                message="this looks like a credential",
                cost="Everyone who can read the repository, or its history, gets it.",
                remedy=remedy,
                effect="leak",
            )


def _credential_spans(source: Source) -> set[tuple[int, int]]:
    """Values whose name marks them as a credential, and any other text that has a known shape."""
    by_name = set()
    for path, value in _variables_and_headers(source):
        if _is_credential(str(path[-1]), value):
            by_name.add(source.span(path))
    by_shape = set()
    for _, start, end in credentials.find(source.text):
        if not any(value_start <= start < value_end for value_start, value_end in by_name):
            by_shape.add((start, end))
    return by_name | by_shape


def _variables_and_headers(source: Source) -> Iterator[tuple[JsonPath, Any]]:
    paths: list[JsonPath] = [("env",)]
    paths += [(*hook.path, "headers") for hook in source.hooks if "headers" in hook.handler]
    for path in paths:
        table = lookup(source.value, path)
        if isinstance(table, dict):
            for name, value in table.items():
                yield (*path, name), value


def _is_credential(name: str, value: Any) -> bool:
    """Issued credentials are long, and mix digits with letters."""
    if not isinstance(value, str) or len(value) < _SHORTEST_CREDENTIAL:
        return False
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return is_mixed and credentials.is_credential(name, value)


@rule(
    "warning",
    bad={LOCAL_SETTINGS: {"model": "opus"}, f"$ git add -f {LOCAL_SETTINGS}": ""},
    good={LOCAL_SETTINGS: {"model": "opus"}, ".gitignore": f"{LOCAL_SETTINGS}\n"},
)
def tracked_local_file(snapshot: Snapshot) -> Iterator[Problem]:
    """Git tracks `settings.local.json`.

    Your personal permissions and hooks then apply to everyone who clones the project, and outrank
    its shared file.
    """
    for source in snapshot.sources:
        if source.layer != "local" or not snapshot.places.git_root:
            continue
        from claude_hooks import git

        if git.paths_from(snapshot.places, "ls-files", [source.path]):
            yield Problem(
                Location(source.path, source.lines),
                message="git tracks this personal file",
                cost="Everyone who clones the project gets its permissions, hooks and secrets.",
                remedy=f"run `git rm --cached {LOCAL_SETTINGS}`, and add the file to .gitignore",
                effect="leak",
            )
