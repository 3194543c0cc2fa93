"""Telling the user where audit-log and save-transcript write."""

from pathlib import Path

from claude_hooks.install.editor import Editor
from claude_hooks_runtime.storage import project_state

_FOLDER_NAMES = {"audit-log": "audit-log", "save-transcript": "transcripts"}


def note_log_folder(editor: Editor, template: str) -> None:
    """Does nothing for a template that keeps no log."""
    if template not in _FOLDER_NAMES:
        return
    name = _FOLDER_NAMES[template]
    option = editor.source_of(template).options["folder"]
    folders = set()
    for hook in editor.hooks:
        command = editor.command_of(hook)
        if command and command.template == template:
            folders.add(option.value_in(command.arguments))
    for folder in sorted(folders):
        if folder:
            editor.plan.notes.append(f"{template} writes to {Path(folder, name)}")
        else:
            _note_default_folder(editor, template, name)


def _note_default_folder(editor: Editor, template: str, name: str) -> None:
    plan = editor.plan
    places = editor.places
    if not places.machine.state_dir:
        plan.warnings.append(
            f"HOME is not set, so {template} may have nowhere to write; choose with --set folder="
        )
        return
    folder = places.machine.state_dir / project_state(str(places.project)) / name
    note = f"{template} writes to {places.show(folder)}"
    if editor.layer == "user":
        note += ", and for other projects to folders beside this one's"
    plan.notes.append(note)
    # Release 0.1.0 wrote into the project. What it left is the user's to keep or delete.
    earlier = places.project / ".claude" / name
    if any(earlier.glob("*.jsonl")):
        plan.warnings.append(
            f"{places.show(earlier)} still holds earlier records, which a package or image of "
            "this project could take in. Move that folder out of the project, or delete it"
        )
