"""Bringing the files and handlers of installed templates up to date. Options, matchers and other fields stay."""

from pathlib import Path

from claude_hooks.changes.plan import Change
from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor
from claude_hooks.install.sharing import check_copy, check_template
from claude_hooks.install.templates import format_1, generated, inspecting, placing
from claude_hooks.install.templates.bundles import bundle_of
from claude_hooks.install.templates.catalogue import Template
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
        if name in format_1.unmigrated(editor):
            continue
        try:
            template = editor.source_of(name)
        except CommandError as error:
            editor.plan.warnings.append(f"{name} was not updated: {error}")
            has_files = name in placing.templates_with_files(editor)
            changes = placing.place(editor, inspecting.expected_files(editor, name), overwrite) if has_files else []
        else:
            update_handlers(editor, template)
            changes = install_files(editor, template, overwrite)
        held_back |= {change.path: change for change in changes}
    return list(held_back.values())


def update_handlers(editor: Editor, template: Template) -> None:
    recorded = editor.record.templates.get(template.name, {}).get("options")
    new_options = [] if recorded is None else [name for name in template.options if name not in recorded]
    for hook in hooks_of(editor, template.name):
        command = editor.command_of(hook)
        if command and "script" in template.manifest:
            defaults = {name: template.options[name].default for name in new_options if not command.has(name)}
            command = command._replace(arguments=with_values(command.arguments, template.options, defaults))
            handler = with_command(editor, hook.handler, command, template)
            # A command that works stays as the user has written it.
            is_elsewhere = command.script.parent != editor.own_folder
            if defaults or is_elsewhere or handler["command"].startswith("exec "):
                editor.replace_handler(hook, handler)
        elif "prompt" in template.manifest and (found := editor.prompt_of(hook)):
            editor.learn_prompt(template)
            editor.replace_handler(hook, hook.handler | {"prompt": prompt_for(template, found[1])})


def install_files(editor: Editor, template: Template, overwrite: bool = False) -> list[Change]:
    """For handlers that are in place. A guard whose files change is tried before anything is written."""
    _note_in_record(editor, template)
    if "script" not in template.manifest:
        return []
    if template.origin != "built-in":
        check_template(editor, template, bundle_of(template))
    files = inspecting.files_of(editor, template)
    held_back = placing.place(editor, files, overwrite)
    for name in [name for name in editor.record.digests if name.startswith(f"{template.name}/") and name not in files]:
        placing.delete_unedited(editor, name)
    # The folder's .gitignore brings generated files and subfolders back in, unless git ignores the folder itself.
    own_files = [name for name, file in files.items() if not file.is_generated and name.count("/") == 1]
    editor.needed += [editor.own_folder / name for name in (".gitignore", *own_files)]
    changed = {change.path for change in editor.plan.changes}
    if template.manifest.get("guard") and any(editor.own_folder / name in changed for name in files):
        _prove(editor, template, files)
    return held_back


def _note_in_record(editor: Editor, template: Template) -> None:
    if template.origin == "built-in" and "script" in template.manifest:
        return
    installed = editor.record.templates.setdefault(template.name, {})
    installed["options"] = list(template.options)
    if "prompt" in template.manifest:
        installed["prompt"] = template.manifest["prompt"]


def record_source(editor: Editor, name: str, folder: Path | None) -> None:
    """Where `update` finds a template that was added by its path. A shared record names nothing outside the project."""
    project = editor.places.project
    editor.record.templates.get(name, {}).pop("source", None)
    if folder and editor.layer != "project":
        editor.record.templates.setdefault(name, {})["source"] = folder.as_posix()
    elif folder and folder.is_relative_to(project):
        editor.record.templates.setdefault(name, {})["source"] = folder.relative_to(project).as_posix()


def _prove(editor: Editor, template: Template, files: dict[str, inspecting.File]) -> None:
    hooks = [hook for hook in hooks_of(editor, template.name) if hook.event in template.events]
    command = editor.command_of(hooks[0]) if hooks else None
    if not command:
        return

    def prove() -> None:
        from claude_hooks.install.templates.proof import prove_start

        prove_start(editor, template, files, command, EVENTS[hooks[0].event])

    editor.plan.proofs.append(prove)


def restore(editor: Editor, name: str, also_edited: bool = False) -> None:
    """Put back what an installed template lacks. Nothing that works is updated, and the record is not needed."""
    if any(command.template == name for _, command in format_1.old_hooks(editor, editor.source.hooks)):
        migrated = format_1.migrate(editor)  # Its old files are no longer to be had.
        editor.save()
        if name not in migrated:
            return
    for file_name, file in inspecting.expected_files(editor, name).items():
        state = inspecting.state_of(editor, file_name, file)
        is_edited = also_edited and state in ("edited", "outdated") and file_name not in generated.GIT_FILES
        if is_edited or state in ("missing", "damaged"):
            if not file.is_generated:
                check_copy(editor, editor.own_folder / file_name, file.data)
            placing.write(editor, file_name, file)
