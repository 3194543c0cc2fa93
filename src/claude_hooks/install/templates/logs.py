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
    commands = filter(None, map(editor.command_of, editor.hooks))
    chosen = {option.value_in(command.arguments) for command in commands if command.template == template}
    for folder in sorted(chosen):
        if folder:
            editor.plan.notes.append(f"{template} writes to {Path(folder, name)}")
        else:
            _note_default_folder(editor, template, name)


def _note_default_folder(editor: Editor, template: str, name: str) -> None:
    plan, places = editor.plan, editor.places
    if not places.machine.state_dir:
        plan.warnings.append(f"HOME is not set, so {template} may have nowhere to write; choose with --set folder=")
        return
    folder = places.show(places.machine.state_dir / project_state(str(places.project)) / name)
    others = ", and for other projects to folders beside this one's" if editor.layer == "user" else ""
    plan.notes.append(f"{template} writes to {folder}{others}")
    # Release 0.1.0 wrote into the project. What it left is the user's to keep or delete.
    earlier = places.project / ".claude" / name
    if any(earlier.glob("*.jsonl")):
        plan.warnings.append(
            f"{places.show(earlier)} still holds earlier records, which a package or image of this project "
            "could take in. Move that folder out of the project, or delete it"
        )
