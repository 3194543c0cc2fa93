"""Where files are kept"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claude_hooks.doctor.problem import Location, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, Lines, lookup
from claude_hooks.settings.client_state import client_state
from claude_hooks.settings.places import same_path
from claude_hooks.settings.source import Source
from claude_hooks.spec.events import EVENTS
from claude_hooks_runtime import credentials

_FILE = ".claude/settings.json"
_LOCAL = ".claude/settings.local.json"
_SETTINGS = example()[_FILE]
_TOKEN = {"env": {"DEPLOY_TOKEN": "correct-horse-9"}}
_TEXT_FORMATS = (".json", ".jsonc", ".json5", ".yaml", ".yml", ".toml")
_STEMS = ("settings", "setting", "hooks", "hook", "config", "claude", "settings.local", "hooks.local", "local")
_MISNAMED_LOCAL = ("settings-local", "settings_local", "local.settings", "local-settings", ".settings")
_MISTAKEN = {stem + suffix for stem in (*_STEMS, *_MISNAMED_LOCAL) for suffix in _TEXT_FORMATS}
_NOT_MEANT_TO_LOAD = r"(?i)example|sample|templ|snippet|backup|schema|test|fixture|log"
_BESIDE_THE_FOLDER = (
    ".claude-code/settings.json",
    ".claude/.claude/settings.json",
    ".claude/settings.json.txt",
    ".claude.json",
    "claude.json",
    "settings.json",
    "settings.local.json",
    ".mcp.json",
)


@rule("warning", bad={".claude/hooks/hooks.json": _SETTINGS}, good={_FILE: _SETTINGS})
def unread_file(snapshot: Snapshot) -> Iterator[Problem]:
    """Hooks are declared in a file that Claude Code never reads them from.

    Outside plugins and frontmatter, it reads only `.claude/settings.json`, `.claude/settings.local.json` and
    `~/.claude/settings.json`. Not reported if the same commands are registered in one of those.
    """
    for path in _mistaken_files(snapshot):
        text = snapshot.files.text(path) or ""
        offsets = [offset for event in EVENTS if (offset := text.find(event)) >= 0]
        if not offsets or "command" not in text:
            continue
        source = Source.read("project", path, snapshot.files)
        registered = {hook.action for hook in snapshot.setup.hooks}
        if source.hooks and all(hook.action in registered for hook in source.hooks):
            continue
        if source.document and not _declares_hooks(source.value):
            continue
        where = Location(path, Lines(text), min(offsets), min(offsets))
        if source.hooks:
            where = at(source, ("hooks",), key=True)
        is_own = snapshot.on_machine and not path.is_relative_to(snapshot.places.project)
        remedy = (
            f"move them into {snapshot.places.show(snapshot.places.settings_file('user' if is_own else 'project'))}"
        )
        yield Problem(where, "Claude Code does not read hooks from this file", "They never run.", remedy, "never-fires")


def _declares_hooks(value: Any) -> bool:
    projects = lookup(value, ("projects",))
    holders = [value, *(projects.values() if isinstance(projects, dict) else ())]
    tables = [table for holder in holders for table in (holder, lookup(holder, ("hooks",)))]
    in_list = isinstance(tables[1], list) and any(event in json.dumps(tables[1]) for event in EVENTS)
    return in_list or any(isinstance(table, dict) and any(map(table.get, EVENTS)) for table in tables)


def _mistaken_files(snapshot: Snapshot) -> Iterator[Path]:
    places, machine = snapshot.places, snapshot.places.machine
    if not snapshot.whole_project:
        return
    folders = [places.project / ".claude", *([machine.config_dir] if machine.config_dir else [])]
    paths = [path for folder in dict.fromkeys(folders) for path in _mistaken_in(folder)]
    if snapshot.on_machine:
        paths += [places.project / name for name in _BESIDE_THE_FOLDER]
    if machine.home:
        paths += [machine.home / ".config" / name / "settings.json" for name in ("claude", "claude-code")]
        paths += [machine.home / _FILE] if machine.config_dir != machine.home / ".claude" else []
    if machine.client_state_file and _declares_hooks(client_state(machine)):
        paths.append(machine.client_state_file)
    for path in dict.fromkeys(paths):
        if snapshot.files.status(path) and not any(same_path(path, source.path) for source in snapshot.setup.sources):
            yield path


def _mistaken_in(folder: Path) -> Iterator[Path]:
    names = _names(folder)
    yield from (folder / name for name in names if name.lower() in _MISTAKEN and name != "settings.json")
    if "hooks" in names and ".claude-plugin" not in names:
        beside_scripts = (name for name in _names(folder / "hooks") if not re.search(_NOT_MEANT_TO_LOAD, name))
        yield from (folder / "hooks" / name for name in beside_scripts if name.endswith(_TEXT_FORMATS))


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


@rule("warning", bad={_FILE: _TOKEN}, good={_LOCAL: _TOKEN})
def shared_secret(snapshot: Snapshot) -> Iterator[Problem]:
    """The shared settings file holds a credential.

    That file is meant to be committed. The value is masked in the output.
    """
    for source in snapshot.sources:
        if source.layer != "project" and (source.layer != "flag" or snapshot.on_machine):
            continue
        named = {source.span(path) for path, value in _variables(source) if _is_secret(str(path[-1]), value)}
        shaped = {span[1:] for span in credentials.find(source.text)}
        for span in named | {span for span in shaped if not any(a <= span[0] < b for a, b in named)}:
            yield Problem(
                Location(source.path, source.lines, *span),
                "this looks like a credential",
                "Everyone who can read the repository, or its history, gets it.",
                "revoke it, and keep the new one in your environment or in .claude/settings.local.json",
                "leak",
            )


def _variables(source: Source) -> Iterator[tuple[JsonPath, Any]]:
    for path in (("env",), *((*hook.path, "headers") for hook in source.hooks if "headers" in hook.handler)):
        table = lookup(source.value, path)
        yield from (((*path, name), table[name]) for name in (table if isinstance(table, dict) else ()))


def _is_secret(name: str, value: Any) -> bool:
    """Issued credentials are long, and mix digits with letters."""
    is_mixed = isinstance(value, str) and any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return is_mixed and len(value) >= 12 and credentials.is_credential(name, value)


@rule(
    "warning",
    bad={_LOCAL: {"model": "opus"}, "$ git add -f .claude/settings.local.json": ""},
    good={_LOCAL: {"model": "opus"}, ".gitignore": ".claude/settings.local.json\n"},
)
def tracked_local_file(snapshot: Snapshot) -> Iterator[Problem]:
    """Git tracks `settings.local.json`.

    Your personal permissions and hooks then apply to everyone who clones the project, and outrank its shared file.
    """
    for source in snapshot.sources:
        if source.layer == "local" and snapshot.places.git_root:
            from claude_hooks import git

            if git.paths_from(snapshot.places, "ls-files", [source.path]):
                yield Problem(
                    Location(source.path, source.lines),
                    "git tracks this personal file",
                    "Everyone who clones the project gets its permissions, hooks and secrets.",
                    f"run `git rm --cached {_LOCAL}`, and add the file to .gitignore",
                    "leak",
                )
