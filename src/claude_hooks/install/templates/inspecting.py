"""The files that an installed template should have, and how those on the disk compare."""

import os
import re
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
"""`damaged` is a generated file that can no longer start a hook, so there is no edit in it worth keeping."""


class File(NamedTuple):
    data: bytes
    is_executable: bool = False
    is_generated: bool = True
    """False for a copy of a file of the user's own template."""


def files_of(scope: Scope, template: Template) -> dict[str, File]:
    """By their names in the scope's folder. What the script needs comes before it."""
    if "script" not in template.manifest:
        return {}
    is_guard = bool(template.manifest.get("guard"))
    if template.origin != "built-in":
        return files_of_own(scope, template.name, bundle_of(template), is_guard)
    script = generated.script_for_built_in(template.name, is_guard)
    files = shared_files(scope, has_runtime=True)
    commands = filter(None, map(scope.command_of, scope.source.hooks))
    if any(generated.IMPORTER in command.powershell for command in commands):
        files[generated.IMPORTER] = File(generated.importer())
    return files | {generated.script_name(template.name): File(script, is_executable=True)}


def expected_files(scope: Scope, name: str) -> dict[str, File]:
    """For an installed template. Of a teammate's own, whose source is not here, only the shared files are known."""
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
        files[Path(name, bundle.script).with_name(generated.IMPORTER).as_posix()] = File(generated.importer())
    script = generated.script_for_own(name, is_guard, bundle.script, bundle.interpreter)
    return files | {generated.script_name(name): File(script, is_executable=True)}


def shared_files(scope: Scope, has_runtime: bool) -> dict[str, File]:
    files = {name: File(data) for name, data in generated.git_files(scope.layer).items()}
    if has_runtime:
        files[RUNTIME_FILE] = File(generated.runtime())
    return files


def installed_version(scope: Scope) -> str | None:
    runtime = scope.files.read(scope.own_folder / RUNTIME_FILE)
    return generated.version_of(runtime.data) if runtime else None


def state_of(scope: Scope, name: str, wanted: File) -> State:
    found = scope.files.read(scope.own_folder / name)
    if not found:
        return "missing"
    if found.data == wanted.data:
        return "current"
    if wanted.is_generated and _is_damaged(name, found.data):
        return "damaged"
    if digest(found.data) == digest(wanted.data):
        return "current"
    if wanted.is_generated and generated.is_newer(installed_version(scope)):
        return "newer" if name == RUNTIME_FILE or generated.is_intact(found.data) else "edited"
    return "outdated" if is_as_installed(scope, name, found.data) else "edited"


def survey_files(scope: Scope, command: TemplateCommand) -> dict[str, State]:
    """The state of each file that a handler needs."""
    name = command.template
    if command.is_old:
        return _survey_format_1(scope, command)
    expected = expected_files(scope, name)
    states = {file: state_of(scope, file, wanted) for file, wanted in expected.items()}
    script = generated.script_name(name)
    known = scope.recorded_digests
    for file in [script, *(file for file in known if file.startswith(f"{name}/"))]:
        if file not in expected:  # the source of a teammate's own template is not here
            states[file] = _state_by_digest(scope, file)
    has_record = any(file.startswith(f"{name}/") for file in known)
    for file, state in states.items():
        is_new_in_source = has_record and not expected.get(file, File(b"")).is_generated and file not in known
        if state == "missing" and (is_new_in_source or file in generated.GIT_FILES):
            states[file] = "outdated"
        elif state == "outdated" and file == RUNTIME_FILE and installed_version(scope) == __version__:
            states[file] = "edited"  # by someone who has made its digest fit
    return states


def _survey_format_1(scope: Scope, command: TemplateCommand) -> dict[str, State]:
    script = command.script.relative_to(scope.own_folder).as_posix()
    files = scope.recorded_templates.get(command.template, {}).get("files")
    if files is None and (BUILT_IN / command.template).is_dir():
        files = _format_1_imports(scope, script)
    elif files is None:
        expected = expected_files(scope, command.template)
        files = [name.partition("/")[2] for name, file in expected.items() if not file.is_generated]
    return {file: _state_by_digest(scope, file) for file in [*(files or ()), script]}


def _format_1_imports(scope: Scope, script: str) -> list[str]:
    """The modules that a built-in script of format 1 needs, where no record lists them."""
    files = [script]
    for file in files:
        for module, names in _IMPORT.findall(scope.files.text(scope.own_folder / file) or ""):
            stem = module.replace(".", "/")
            candidates = [f"{stem}.py", *(f"{stem}/{name.strip()}.py" for name in names.split(","))]
            files += [each for each in candidates if each in format_1_digests() and each not in files]
    return files


def _state_by_digest(scope: Scope, name: str) -> State:
    found = scope.files.read(scope.own_folder / name)
    if not found:
        return "missing"
    is_known = name.endswith(SCRIPT_SUFFIX) or name in scope.recorded_digests or name in format_1_digests()
    return "edited" if is_known and not is_as_installed(scope, name, found.data) else "current"


def _is_damaged(name: str, data: bytes) -> bool:
    if b"\n<<<<<<< " in b"\n" + data:
        return True
    if name == RUNTIME_FILE:
        # It has lost its start or its end, or has been given Windows line ends.
        return not generated.version_of(data) or generated.LAST_LINE.encode() not in data or not _compiles(data)
    if name in generated.GIT_FILES:
        return False
    return not data.strip() or (name.endswith(SCRIPT_SUFFIX) and b"exec " not in data)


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
    """Whether some version of claude-hooks wrote this, so that nothing is lost if it is replaced."""
    if generated.is_intact(data) or digest(data) in format_1_digests().get(name, ()):
        return True
    return scope.recorded_digests.get(name) == digest(data)


@cache
def format_1_digests() -> dict[str, set[str]]:
    """Of each file that release 0.1.0 could install. They tell its files from the user's where the record is lost."""
    digests: dict[str, set[str]] = {}
    for line in Path(__file__).with_name("format_1_files.tsv").read_text(encoding="utf-8").splitlines():
        name, known = line.split("\t")
        digests.setdefault(name, set()).add(known)
    return digests


def names_below(scope: Scope, folder: str) -> list[str]:
    """The files on the disk in a template's own folder."""
    names = []
    for parent, subfolders, files in os.walk(scope.own_folder / folder):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        names += [Path(parent, name).relative_to(scope.own_folder).as_posix() for name in files]
    return sorted(names)
