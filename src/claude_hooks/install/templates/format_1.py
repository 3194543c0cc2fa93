"""Migrating what release 0.1.0 installed: loose files in one folder, each started directly."""

import re

from claude_hooks.files import decode
from claude_hooks.install.editor import Editor
from claude_hooks.install.record import Installed, Record
from claude_hooks.install.scope import Scope
from claude_hooks.install.scripts.upward_paths import looks_upward
from claude_hooks.install.templates import generated, inspecting, placing
from claude_hooks.install.templates.bundles import RUNTIME, Bundle, bundle_of, digest
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.commands import TemplateCommand
from claude_hooks.install.templates.handlers import with_command
from claude_hooks.settings.source import Hook
from claude_hooks_runtime.loader import SCRIPT_SUFFIX

_MARKER = re.compile(rb"^(?:#|//) claude-hooks template: .*\n", re.MULTILINE)
_NO_LONGER_RUNS = " It no longer runs; set an option, or write a template, to the same end."


def old_hooks(scope: Scope, hooks: list[Hook]) -> list[tuple[Hook, TemplateCommand]]:
    old = []
    for hook in hooks:
        command = scope.command_of(hook)
        if command and command.is_old:
            old.append((hook, command))
    return old


def unmigrated(scope: Scope) -> set[str]:
    return {command.template for _, command in old_hooks(scope, scope.hooks)}


def migrate(editor: Editor) -> list[str]:
    """Returns the migrated templates. Only the start of a command changes, so its options stay."""
    migrated = []
    for hook, command in old_hooks(editor, editor.hooks):
        name = command.template
        template = editor.available_source_of(name)
        if name in migrated or _place_files(editor, hook, command, template):
            editor.replace_handler(hook, with_command(editor, hook.handler, command, template))
            migrated.append(name)
    _warn_about_wrappers(editor)
    _migrate_prompts(editor)
    clear_old_files(editor)
    editor.record.upgrade()
    return list(dict.fromkeys(migrated))


def _warn_about_wrappers(editor: Editor) -> None:
    """A hook that the user has built around an old template is not ours to rewrite."""
    for hook in editor.hooks:
        if editor.command_of(hook):
            continue
        for command in editor.templates_run_by(hook):
            if command.is_old:
                script = generated.script_name(command.template)
                editor.plan.warnings.append(
                    f"your hook {hook.id} runs {command.script.name} of release 0.1.0, "
                    "which stays as it is. "
                    f"To get the new one, have it run `bash …/{script}`, and update again"
                )


def _place_files(
    editor: Editor, hook: Hook, command: TemplateCommand, template: Template | None
) -> bool:
    """Returns whether the template now has its files in the new layout."""
    name = command.template
    is_built_in = template is not None and template.is_built_in
    if not is_built_in and (bundle := _installed_bundle(editor, command, template)):
        return _migrate_bundle(editor, hook, name, bundle, template)
    if template and template.has_script:
        placing.place(editor, inspecting.files_of(editor, template))
        return True
    editor.plan.warnings.append(
        f"{name} stays as it is: neither its template nor a list of its files is here"
    )
    return False


def _migrate_bundle(
    editor: Editor, hook: Hook, name: str, bundle: Bundle, template: Template | None
) -> bool:
    if any(looks_upward(decode(data).text) for data in bundle.files.values()):
        editor.plan.warnings.append(
            f"{name} stays as it is: it finds files above its own folder, "
            "which would be one level deeper now. "
            "Have it use $CLAUDE_PROJECT_DIR, then remove it and add it again"
        )
        return False
    if template:
        is_guard = template.is_guard
        options = list(template.options)
    else:
        is_guard = hook.handler.get("onFailure") == "block"
        options = []
    _move_own_files(editor, name, bundle, is_guard)
    editor.record.templates.setdefault(name, {})["options"] = options
    return True


def _move_own_files(editor: Editor, name: str, bundle: Bundle, is_guard: bool) -> None:
    """They move as they are, so an edit in one of them stays an edit."""
    digests = editor.record.digests
    recorded = {file: digests.get(file) for file in _recorded_files(editor, name)}
    unmarked = {file: _MARKER.sub(b"", data, count=1) for file, data in bundle.files.items()}
    new_files = inspecting.files_of_own(editor, name, bundle._replace(files=unmarked), is_guard)
    placing.place(editor, new_files)
    for file in {*recorded, *bundle.files}:
        recorded_digest = recorded.get(file)
        data = bundle.files.get(file)
        if data is None or recorded_digest != digest(data):
            # It is lost or edited, as far as the record can tell.
            digests[f"{name}/{file}"] = recorded_digest or "unknown"
        if data is None:
            continue
        if file in recorded:
            digests[file] = digest(data)  # So that the old copy is deleted with the rest.
        else:
            placing.delete_unedited(editor, file, original=data)


def _installed_bundle(
    editor: Editor, command: TemplateCommand, template: Template | None
) -> Bundle | None:
    """The files of a user's own template, as they are on the disk.

    Its source may be a teammate's and not here, or the record may be lost.
    """
    script = command.script.name
    if editor.own_folder in command.script.parents:
        script = command.script.relative_to(editor.own_folder).as_posix()
    names = _recorded_files(editor, command.template)
    if not names and template and template.has_script:
        names = [script, *bundle_of(template).files]
    files = {}
    executables = set()
    for file in names:
        if not placing.is_plain_file(editor, file):
            continue
        if content := editor.plan.read(editor.own_folder / file):
            files[file] = content.data
            if content.executable:
                executables.add(file)
    if not files.get(script, b"").startswith(b"#!"):
        return None
    return Bundle(script, files, frozenset(executables))


def _recorded_files(editor: Editor, name: str) -> list[str]:
    files = editor.record.templates.get(name, {}).get("files", ())
    return [file for file in files if not file.startswith((".", f"{RUNTIME}/"))]


def _migrate_prompts(editor: Editor) -> None:
    """Format 1 holds each prompt whole, with its options. Format 2 holds it with placeholders."""
    for installed in editor.record.templates.values():
        if "script" in installed:
            continue
        for registration in installed.pop("events", {}).values():
            prompt = registration["runs"]
            options = registration.get("options", {})
            for name, value in options.items():
                if isinstance(value, str) and value:
                    # The placeholder takes the place of the value's last occurrence.
                    prompt = f"{{{name}}}".join(prompt.rsplit(value, 1))
            installed.update({"prompt": prompt, "options": list(options)})


def clear_old_files(editor: Editor) -> None:
    """Delete the files of format 1 that no command of the old form needs."""
    record = editor.record
    mentioned = placing.mentioned_files(editor)
    old_scripts = [file for file in mentioned if not file.endswith(SCRIPT_SUFFIX)]
    in_use = placing.templates_started_by(editor, old_scripts)
    old = {name: installed for name, installed in record.templates.items() if "script" in installed}
    for file in sorted(_unused_files(editor, old, in_use) - mentioned - set(generated.GIT_FILES)):
        placing.delete_unedited(editor, file, why_kept=_NO_LONGER_RUNS)
    for name in old.keys() - in_use:
        _forget_format_1(record, name)
    if not in_use:
        for file in generated.GIT_FILES:
            record.digests.pop(file, None)


def _unused_files(editor: Editor, old: dict[str, Installed], in_use: set[str]) -> set[str]:
    """The files of the `old` templates, but for those that a template in use needs too."""
    files: set[str] = set()
    for name in old.keys() - in_use:
        files.update(old[name].get("files", ()))
    for name in in_use:
        # Without a list in the record, it may need any file of that release.
        files.difference_update(old.get(name, {}).get("files", inspecting.format_1_digests()))
    if not in_use:
        files |= _unrecorded_files(editor)
    return files


def _forget_format_1(record: Record, name: str) -> None:
    installed = record.templates[name]
    del installed["script"]
    installed.pop("files", None)
    installed.pop("events", None)
    if not installed:
        del record.templates[name]


def _unrecorded_files(editor: Editor) -> set[str]:
    """The names of that release's files, for when the record is lost.

    Unless at least one of them is here unedited, files with such names are the user's.
    """
    names = inspecting.format_1_digests().keys() - set(generated.GIT_FILES)
    if editor.own_folder.is_dir():
        for name in names:
            content = editor.plan.read(editor.own_folder / name)
            if content and inspecting.is_as_installed(editor, name, content.data):
                return names
    return set()
