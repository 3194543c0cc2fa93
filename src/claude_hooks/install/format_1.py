"""Migrating what release 0.1.0 installed: loose files in one folder, and commands that start a script directly."""

import contextlib

from claude_hooks.errors import Refusal
from claude_hooks.install import generated, inspecting, placing
from claude_hooks.install.bundles import RUNTIME, Bundle, digest
from claude_hooks.install.catalogue import Template
from claude_hooks.install.commands import TemplateCommand
from claude_hooks.install.editor import Editor
from claude_hooks.install.handlers import with_command
from claude_hooks.install.record import FORMAT
from claude_hooks.install.scope import Scope
from claude_hooks.settings.source import Hook
from claude_hooks_runtime.loader import SCRIPT_SUFFIX

_NO_LONGER_RUNS = " It no longer runs; set an option, or write a template, to the same end."


def old_hooks(scope: Scope, hooks: list[Hook]) -> list[tuple[Hook, TemplateCommand]]:
    return [(hook, command) for hook in hooks if (command := scope.command_of(hook)) and command.is_old]


def migrate(editor: Editor) -> list[str]:
    """Returns the templates that were migrated. Only the start of each command changes, so its options stay."""
    migrated = []
    for hook, command in old_hooks(editor, editor.hooks):
        name = command.template
        template = None
        with contextlib.suppress(Refusal):
            template = editor.source_of(name)
        if name in migrated or _place_files(editor, hook, command, template):
            editor.replace_handler(hook, with_command(editor, hook.handler, command, template))
            migrated.append(name)
    _migrate_prompts(editor)
    clear_old_files(editor)
    editor.record.format = FORMAT
    return list(dict.fromkeys(migrated))


def _place_files(editor: Editor, hook: Hook, command: TemplateCommand, template: Template | None) -> bool:
    name = command.template
    bundle = None if template and template.origin == "built-in" else _installed_bundle(editor, name)
    if bundle:
        is_guard = bool(template.manifest.get("guard")) if template else hook.handler.get("onFailure") == "block"
        placing.place(editor, inspecting.files_of_own(editor, name, bundle, is_guard))
        # The files move as they are, so an edit in one of them stays an edit.
        installed = editor.record.templates[name]
        installed["options"] = list(template.options) if template else []
        digests = editor.record.digests
        for file in _own_files(editor, name):
            if file in digests:
                digests[f"{name}/{file}"] = digests[file]
            if file in bundle.files:  # so that the old copy goes
                digests[file] = digest(bundle.files[file])
    elif template and "script" in template.manifest:
        placing.place(editor, inspecting.files_of(editor, template))
    else:
        editor.plan.warnings.append(f"{name} stays as it is: neither its template nor a list of its files is here")
        return False
    return True


def _installed_bundle(editor: Editor, name: str) -> Bundle | None:
    """A template of the user's own, which may be a teammate's whose source is not here."""
    installed = editor.record.templates.get(name, {})
    files, executables = {}, set()
    for file in _own_files(editor, name):
        if content := editor.plan.read(editor.own_folder / file):
            files[file] = content.data
            if content.executable:
                executables.add(file)
    script = installed.get("script", "")
    return Bundle(script, files, frozenset(executables)) if files.get(script, b"").startswith(b"#!") else None


def _own_files(editor: Editor, name: str) -> list[str]:
    files = editor.record.templates.get(name, {}).get("files", ())
    return [file for file in files if not file.startswith((".", f"{RUNTIME}/")) and placing.is_plain_file(editor, file)]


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
    """Where the record is lost. Without that release's own files beside them, such names are the user's."""
    for name in (f"{RUNTIME}/hook.py", f"{RUNTIME}/__init__.py", ".ruff.toml"):
        content = editor.plan.read(editor.own_folder / name)
        if content and inspecting.is_as_installed(editor, name, content.data):
            return set(inspecting.format_1_digests())
    return set()
