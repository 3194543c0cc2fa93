"""Migrating what release 0.1.0 installed: loose files in one folder, and commands that start a script directly."""

import contextlib
import re

from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor
from claude_hooks.install.scope import Scope
from claude_hooks.install.templates import generated, inspecting, placing
from claude_hooks.install.templates.bundles import RUNTIME, Bundle, bundle_of, digest
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.commands import TemplateCommand
from claude_hooks.install.templates.handlers import with_command
from claude_hooks.settings.source import Hook
from claude_hooks_runtime.loader import SCRIPT_SUFFIX

_MARKER = re.compile(rb"^(?:#|//) claude-hooks template: .*\n", re.MULTILINE)
_LOOKS_UPWARD = re.compile(
    rb"(?:__file__|\$\{?0|BASH_SOURCE|__dirname|import\.meta).{0,80}(?:\.\.|parents\[|parent\.parent)"
    rb"|dirname.{0,30}dirname"
)
_NO_LONGER_RUNS = " It no longer runs; set an option, or write a template, to the same end."


def old_hooks(scope: Scope, hooks: list[Hook]) -> list[tuple[Hook, TemplateCommand]]:
    return [(hook, command) for hook in hooks if (command := scope.command_of(hook)) and command.is_old]


def unmigrated(scope: Scope) -> set[str]:
    return {command.template for _, command in old_hooks(scope, scope.hooks)}


def migrate(editor: Editor) -> list[str]:
    """Returns the templates that were migrated. Only the start of each command changes, so its options stay."""
    migrated = []
    for hook, command in old_hooks(editor, editor.hooks):
        name = command.template
        template = None
        with contextlib.suppress(CommandError):
            template = editor.source_of(name)
        if name in migrated or _place_files(editor, hook, command, template):
            editor.replace_handler(hook, with_command(editor, hook.handler, command, template))
            migrated.append(name)
    for hook in editor.hooks:
        for command in editor.templates_run_by(hook) if not editor.command_of(hook) else ():
            if command.is_old:
                script = generated.script_name(command.template)
                editor.plan.warnings.append(
                    f"your hook {hook.id} runs {command.script.name} of release 0.1.0, which stays as it is. "
                    f"To get the new one, have it run `bash …/{script}`, and update again"
                )
    _migrate_prompts(editor)
    clear_old_files(editor)
    editor.record.upgrade()
    return list(dict.fromkeys(migrated))


def _place_files(editor: Editor, hook: Hook, command: TemplateCommand, template: Template | None) -> bool:
    name = command.template
    is_built_in = template is not None and template.origin == "built-in"
    bundle = None if is_built_in else _installed_bundle(editor, command, template)
    if bundle and any(_LOOKS_UPWARD.search(data) for data in bundle.files.values()):
        editor.plan.warnings.append(
            f"{name} stays as it is: it finds files above its own folder, which would be one level deeper now. "
            "Have it use $CLAUDE_PROJECT_DIR, then remove it and add it again"
        )
        return False
    if bundle:
        is_guard = bool(template.manifest.get("guard")) if template else hook.handler.get("onFailure") == "block"
        _move_own_files(editor, name, bundle, is_guard)
        editor.record.templates.setdefault(name, {})["options"] = list(template.options) if template else []
    elif template and "script" in template.manifest:
        placing.place(editor, inspecting.files_of(editor, template))
    else:
        editor.plan.warnings.append(f"{name} stays as it is: neither its template nor a list of its files is here")
        return False
    return True


def _move_own_files(editor: Editor, name: str, bundle: Bundle, is_guard: bool) -> None:
    """They move as they are, so an edit in one of them stays an edit."""
    digests = editor.record.digests
    recorded = {file: digests.get(file) for file in _recorded_files(editor, name)}
    unmarked = {file: _MARKER.sub(b"", data, count=1) for file, data in bundle.files.items()}
    placing.place(editor, inspecting.files_of_own(editor, name, bundle._replace(files=unmarked), is_guard))
    for file in {*recorded, *bundle.files}:
        known, data = recorded.get(file), bundle.files.get(file)
        if data is None or known != digest(data):  # lost or edited, as far as the record can tell
            digests[f"{name}/{file}"] = known or "unknown"
        if data is not None and file not in recorded:
            placing.delete_unedited(editor, file, original=data)
        elif data is not None:
            digests[file] = digest(data)  # so that the old copy goes with the rest


def _installed_bundle(editor: Editor, command: TemplateCommand, template: Template | None) -> Bundle | None:
    """A template of the user's own. Its source may be a teammate's and not here, or the record may be lost."""
    script = command.script.name
    if editor.own_folder in command.script.parents:
        script = command.script.relative_to(editor.own_folder).as_posix()
    names = _recorded_files(editor, command.template)
    if not names and template and "script" in template.manifest:
        names = [script, *bundle_of(template).files]
    files, executables = {}, set()
    for file in names:
        if placing.is_plain_file(editor, file) and (content := editor.plan.read(editor.own_folder / file)):
            files[file] = content.data
            if content.executable:
                executables.add(file)
    return Bundle(script, files, frozenset(executables)) if files.get(script, b"").startswith(b"#!") else None


def _recorded_files(editor: Editor, name: str) -> list[str]:
    files = editor.record.templates.get(name, {}).get("files", ())
    return [file for file in files if not file.startswith((".", f"{RUNTIME}/"))]


def _migrate_prompts(editor: Editor) -> None:
    """The record held each prompt whole, with its options. It now holds the prompt with placeholders."""
    for installed in editor.record.templates.values():
        if "script" in installed:
            continue
        for registration in installed.pop("events", {}).values():
            prompt, options = registration["runs"], registration.get("options", {})
            for name, value in options.items():
                if isinstance(value, str) and value:
                    prompt = f"{{{name}}}".join(prompt.rsplit(value, 1))
            installed.update({"prompt": prompt, "options": list(options)})


def clear_old_files(editor: Editor) -> None:
    """Delete them as far as no command of the old form needs them."""
    record = editor.record
    mentioned = placing.mentioned_files(editor)
    in_use = {
        name
        for file in mentioned
        if not file.endswith(SCRIPT_SUFFIX) and (name := editor.template_at(editor.own_folder / file))
    }
    old = {name: installed for name, installed in record.templates.items() if "script" in installed}
    files = {file for name, installed in old.items() if name not in in_use for file in installed.get("files", ())}
    needed = {file for name in in_use for file in old.get(name, {}).get("files", inspecting.format_1_digests())}
    if not in_use:
        files |= _unrecorded_files(editor)
    for file in sorted(files - needed - mentioned - set(generated.GIT_FILES)):
        placing.delete_unedited(editor, file, why_kept=_NO_LONGER_RUNS)
    for name in old.keys() - in_use:
        del old[name]["script"]
        old[name].pop("files", None)
        old[name].pop("events", None)
        if not old[name]:
            del record.templates[name]
    if not in_use:
        for file in generated.GIT_FILES:
            record.digests.pop(file, None)


def _unrecorded_files(editor: Editor) -> set[str]:
    """Where the record is lost. Unless some of that release's files are here unedited, such names are the user's."""
    names = inspecting.format_1_digests().keys() - set(generated.GIT_FILES)
    if editor.own_folder.is_dir():
        for name in names:
            content = editor.plan.read(editor.own_folder / name)
            if content and inspecting.is_as_installed(editor, name, content.data):
                return names
    return set()
