"""The files that an installed template should have, and how those on the disk compare."""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from claude_hooks import __version__
from claude_hooks.errors import CommandError
from claude_hooks.install.scope import Scope
from claude_hooks.install.templates import generated
from claude_hooks.install.templates.bundles import Bundle, bundle_of, digest
from claude_hooks.install.templates.catalogue import BUILT_IN, Template
from claude_hooks.install.templates.commands import TemplateCommand
from claude_hooks_runtime.loader import RUNTIME_FILE, SCRIPT_SUFFIX

_IMPORT = re.compile(r"from ([\w.]+) import (.*)")

State = Literal["current", "missing", "outdated", "edited", "damaged", "newer"]
"""`damaged` is a generated file that cannot start a hook, so no edit in it is worth keeping."""


class File(NamedTuple):
    data: bytes
    is_executable: bool = False
    is_generated: bool = True
    """False for a copy of a file of the user's own template."""


def files_of(scope: Scope, template: Template) -> dict[str, File]:
    """By their names in the scope's folder. What the script needs comes before it."""
    if not template.has_script:
        return {}
    if not template.is_built_in:
        return files_of_own(scope, template.name, bundle_of(template), template.is_guard)
    script = generated.script_for_built_in(template.name, template.is_guard)
    files = shared_files(scope, has_runtime=True)
    commands = filter(None, map(scope.command_of, scope.source.hooks))
    if any(generated.IMPORTER in command.powershell for command in commands):
        files[generated.IMPORTER] = File(generated.importer())
    return files | {generated.script_name(template.name): File(script, is_executable=True)}


def expected_files(scope: Scope, name: str) -> dict[str, File]:
    """For an installed template. Without its source, only the shared files are known."""
    try:
        return files_of(scope, scope.source_of(name))
    except CommandError:
        script = scope.files.text(scope.own_folder / generated.script_name(name)) or ""
        return shared_files(scope, has_runtime=f"/{RUNTIME_FILE} " in script)


def files_of_own(scope: Scope, name: str, bundle: Bundle, is_guard: bool) -> dict[str, File]:
    files = shared_files(scope, has_runtime=bundle.imports_runtime or not bundle.interpreter)
    for file, data in bundle.files.items():
        files[f"{name}/{file}"] = File(data, file in bundle.executables, is_generated=False)
    if bundle.imports_runtime:
        importer = Path(name, bundle.script).with_name(generated.IMPORTER)
        files[importer.as_posix()] = File(generated.importer())
    script = generated.script_for_own(name, is_guard, bundle.script, bundle.interpreter)
    return files | {generated.script_name(name): File(script, is_executable=True)}


def shared_files(scope: Scope, has_runtime: bool) -> dict[str, File]:
    files = {name: File(data) for name, data in generated.git_files(scope.layer).items()}
    if has_runtime:
        files[RUNTIME_FILE] = File(generated.runtime())
    return files


def installed_version(scope: Scope) -> str | None:
    runtime = scope.files.read(scope.own_folder / RUNTIME_FILE)
    if not runtime:
        return None
    return generated.version_of(runtime.data)


def state_of(scope: Scope, name: str, wanted: File) -> State:
    content = scope.files.read(scope.own_folder / name)
    if not content:
        return "missing"
    if content.data == wanted.data:
        return "current"
    if wanted.is_generated and _is_damaged(name, content.data):
        return "damaged"
    if digest(content.data) == digest(wanted.data):
        return "current"
    return _why_different(scope, name, content.data, wanted)


def _why_different(scope: Scope, name: str, data: bytes, wanted: File) -> State:
    if wanted.is_generated and generated.is_newer(installed_version(scope)):
        if name == RUNTIME_FILE or generated.is_intact(data):
            return "newer"
        return "edited"
    if is_as_installed(scope, name, data):
        return "outdated"
    return "edited"


def survey_files(scope: Scope, command: TemplateCommand) -> dict[str, State]:
    """The state of each file that a handler needs."""
    if command.is_old:
        return _survey_format_1(scope, command)
    name = command.template
    expected = expected_files(scope, name)
    recorded = in_template_folder(name, scope.recorded_digests)
    states: dict[str, State] = {}
    for file, wanted in expected.items():
        states[file] = state_of(scope, file, wanted)
        if states[file] == "missing" and _can_run_without(file, wanted, recorded):
            states[file] = "outdated"
    for file in [generated.script_name(name), *recorded]:
        if file not in expected:  # The source of a teammate's own template is not here.
            states[file] = _state_by_digest(scope, file)
    if states.get(RUNTIME_FILE) == "outdated" and installed_version(scope) == __version__:
        states[RUNTIME_FILE] = "edited"  # By someone who has made its digest fit.
    return states


def _can_run_without(name: str, file: File, recorded: list[str]) -> bool:
    """Whether the file is only for git, or has been added to the template since installation."""
    if name in generated.GIT_FILES:
        return True
    return bool(recorded) and not file.is_generated and name not in recorded


def _survey_format_1(scope: Scope, command: TemplateCommand) -> dict[str, State]:
    script = command.script.relative_to(scope.own_folder).as_posix()
    files = _format_1_files(scope, command.template, script)
    return {file: _state_by_digest(scope, file) for file in [*files, script]}


def _format_1_files(scope: Scope, template: str, script: str) -> list[str]:
    recorded = scope.recorded_templates.get(template, {}).get("files")
    if recorded is not None:
        return recorded
    if (BUILT_IN / template).is_dir():
        return _format_1_imports(scope, script)
    expected = expected_files(scope, template)
    return [name.partition("/")[2] for name, file in expected.items() if not file.is_generated]


def _format_1_imports(scope: Scope, script: str) -> list[str]:
    """The modules that a built-in script of format 1 needs, where no record lists them."""
    files = [script]
    for file in files:  # The list grows while it is read.
        for module, names in _IMPORT.findall(scope.files.text(scope.own_folder / file) or ""):
            stem = module.replace(".", "/")
            submodules = [f"{stem}/{name.strip()}.py" for name in names.split(",")]
            for candidate in [f"{stem}.py", *submodules]:
                if candidate in format_1_digests() and candidate not in files:
                    files.append(candidate)
    return files


def _state_by_digest(scope: Scope, name: str) -> State:
    content = scope.files.read(scope.own_folder / name)
    if not content:
        return "missing"
    if _has_known_digest(scope, name) and not is_as_installed(scope, name, content.data):
        return "edited"
    return "current"


def _has_known_digest(scope: Scope, name: str) -> bool:
    if name.endswith(SCRIPT_SUFFIX):  # It carries its own.
        return True
    return name in scope.recorded_digests or name in format_1_digests()


def _is_damaged(name: str, data: bytes) -> bool:
    has_merge_conflict = b"\n<<<<<<< " in b"\n" + data
    if has_merge_conflict:
        return True
    if name == RUNTIME_FILE:
        # It may have lost its start or its end, or have been given Windows line ends.
        is_whole = generated.version_of(data) and generated.LAST_LINE.encode() in data
        return not is_whole or not _compiles(data)
    if name in generated.GIT_FILES:
        return False
    if name.endswith(SCRIPT_SUFFIX):
        return b"exec " not in data
    return not data.strip()


def _compiles(runtime: bytes) -> bool:
    if generated.is_intact(runtime):
        return True
    try:
        for module in runtime.split(b"\f")[1:]:
            compile(module, RUNTIME_FILE, "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def is_as_installed(scope: Scope, name: str, data: bytes) -> bool:
    """Whether some version of claude-hooks wrote this, so that replacing it loses nothing."""
    if generated.is_intact(data) or digest(data) in format_1_digests().get(name, ()):
        return True
    return scope.recorded_digests.get(name) == digest(data)


@cache
def format_1_digests() -> dict[str, set[str]]:
    """The digests of each file that release 0.1.0 could install.

    They tell its files from the user's where the record is lost.
    """
    table = Path(__file__).with_name("format_1_files.tsv").read_text(encoding="utf-8")
    digests: dict[str, set[str]] = {}
    for line in table.splitlines():
        name, file_digest = line.split("\t")
        digests.setdefault(name, set()).add(file_digest)
    return digests


def in_template_folder(template: str, names: Iterable[str]) -> list[str]:
    """Those of the names that lie in a template's own folder."""
    return [name for name in names if name.startswith(f"{template}/")]


def names_below(scope: Scope, folder: str) -> list[str]:
    """The files on the disk in a template's own folder."""
    names = []
    for parent, subfolders, files in os.walk(scope.own_folder / folder):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        names += [Path(parent, name).relative_to(scope.own_folder).as_posix() for name in files]
    return sorted(names)
