"""Updating the files and handlers of installed templates. Options, matchers and fields stay."""

from pathlib import Path
from typing import Any

from claude_hooks.changes.plan import Change
from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor
from claude_hooks.install.sharing import check_copy, check_template
from claude_hooks.install.templates import format_1, generated, inspecting, placing
from claude_hooks.install.templates.bundles import bundle_of
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.commands import TemplateCommand
from claude_hooks.install.templates.handlers import prompt_for, with_command
from claude_hooks.install.templates.options import with_values
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS


def hooks_of(editor: Editor, name: str) -> list[Hook]:
    return [hook for hook in editor.hooks if editor.template_of(hook) == name]


def update(editor: Editor, names: list[str], overwrite: bool = False) -> list[Change]:
    """Returns what was held back because the user edited it."""
    migrated = format_1.migrate(editor)
    held_back: dict[Path, Change] = {}
    for name in dict.fromkeys([*names, *migrated]):
        if name not in format_1.unmigrated(editor):
            for change in _update_template(editor, name, overwrite):
                held_back[change.path] = change
    return list(held_back.values())


def _update_template(editor: Editor, name: str, overwrite: bool) -> list[Change]:
    try:
        template = editor.source_of(name)
    except CommandError as error:
        editor.plan.warnings.append(f"{name} was not updated: {error}")
        if name not in placing.templates_with_files(editor):
            return []
        # The files that it shares with other templates can still be updated.
        return placing.place(editor, inspecting.expected_files(editor, name), overwrite)
    update_handlers(editor, template)
    return install_files(editor, template, overwrite)


def update_handlers(editor: Editor, template: Template) -> None:
    new_defaults = _defaults_of_new_options(editor, template)
    for hook in hooks_of(editor, template.name):
        command = editor.command_of(hook)
        if command and template.has_script:
            _update_command(editor, hook, command, template, new_defaults)
        elif template.has_prompt and (prompt := editor.prompt_of(hook)):
            editor.learn_prompt(template)
            text = prompt_for(template, prompt.texts)
            editor.replace_handler(hook, hook.handler | {"prompt": text})


def _defaults_of_new_options(editor: Editor, template: Template) -> dict[str, Any]:
    """For the options that the template has gained since it was installed."""
    recorded = editor.record.templates.get(template.name, {}).get("options")
    if recorded is None:
        return {}
    options = template.options
    return {name: option.default for name, option in options.items() if name not in recorded}


def _update_command(
    editor: Editor,
    hook: Hook,
    command: TemplateCommand,
    template: Template,
    new_defaults: dict[str, Any],
) -> None:
    missing = {name: value for name, value in new_defaults.items() if not command.has(name)}
    command = command._replace(arguments=with_values(command.arguments, template.options, missing))
    handler = with_command(editor, hook.handler, command, template)
    is_elsewhere = command.script.parent != editor.own_folder
    serves_powershell = handler["command"].startswith("exec ")
    # Any other command works, and stays as the user has written it.
    if missing or is_elsewhere or serves_powershell:
        editor.replace_handler(hook, handler)


def install_files(editor: Editor, template: Template, overwrite: bool = False) -> list[Change]:
    """For handlers that are in place. Returns what was held back because the user edited it.

    A guard whose files change is tried before anything is written.
    """
    _note_in_record(editor, template)
    if not template.has_script:
        return []
    if not template.is_built_in:
        check_template(editor, template, bundle_of(template))
    files = inspecting.files_of(editor, template)
    held_back = placing.place(editor, files, overwrite)
    for name in inspecting.in_template_folder(template.name, editor.record.digests):
        if name not in files:
            placing.delete_unedited(editor, name)
    editor.needed += _files_git_may_ignore(editor, files)
    changed = {change.path for change in editor.plan.changes}
    if template.is_guard and any(editor.own_folder / name in changed for name in files):
        _add_proof(editor, template, files)
    return held_back


def _files_git_may_ignore(editor: Editor, files: dict[str, inspecting.File]) -> list[Path]:
    """Our .gitignore brings generated files and subfolders back in, unless it is ignored itself."""
    names = [name for name, file in files.items() if not file.is_generated and name.count("/") == 1]
    return [editor.own_folder / name for name in (".gitignore", *names)]


def _note_in_record(editor: Editor, template: Template) -> None:
    if template.is_built_in and template.has_script:
        return
    installed = editor.record.templates.setdefault(template.name, {})
    installed["options"] = list(template.options)
    if template.has_prompt:
        installed["prompt"] = template.manifest["prompt"]


def record_source(editor: Editor, name: str, folder: Path | None) -> None:
    """Note where `update` finds a template that was added by its path."""
    editor.record.templates.get(name, {}).pop("source", None)
    if not folder:
        return
    if editor.layer == "project":
        # A shared record names nothing outside the project.
        if not folder.is_relative_to(editor.places.project):
            return
        folder = folder.relative_to(editor.places.project)
    editor.record.templates.setdefault(name, {})["source"] = folder.as_posix()


def _add_proof(editor: Editor, template: Template, files: dict[str, inspecting.File]) -> None:
    hooks = [hook for hook in hooks_of(editor, template.name) if hook.event in template.events]
    if not hooks:
        return
    command = editor.command_of(hooks[0])
    if not command:
        return

    def prove() -> None:
        from claude_hooks.install.templates.proof import prove_start

        prove_start(editor, template, files, command, EVENTS[hooks[0].event])

    editor.plan.proofs.append(prove)


def restore(editor: Editor, name: str, also_edited: bool = False) -> None:
    """Put back what an installed template lacks.

    Nothing that works is updated, and the record is not needed.
    """
    old_hooks = format_1.old_hooks(editor, editor.source.hooks)
    if any(command.template == name for _, command in old_hooks):
        migrated = format_1.migrate(editor)  # Its old files are no longer to be had.
        editor.save()
        if name not in migrated:
            return
    for file_name, file in inspecting.expected_files(editor, name).items():
        state = inspecting.state_of(editor, file_name, file)
        is_edited = state in ("edited", "outdated") and file_name not in generated.GIT_FILES
        if state in ("missing", "damaged") or (also_edited and is_edited):
            if not file.is_generated:
                check_copy(editor, editor.own_folder / file_name, file.data)
            placing.write(editor, file_name, file)
