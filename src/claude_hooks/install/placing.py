"""Copying a template's files into a scope, and clearing them away. A file that the user changed is left alone."""

import itertools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from claude_hooks.changes.plan import Change
from claude_hooks.errors import Refusal
from claude_hooks.files import Content
from claude_hooks.install.bundles import RUNTIME, Bundle, digest
from claude_hooks.install.catalogue import Template
from claude_hooks.install.editor import Editor
from claude_hooks.install.options import as_arguments, with_defaults
from claude_hooks.install.scope import Scope
from claude_hooks.settings.scripts import script_paths
from claude_hooks.settings.setup import Setup
from claude_hooks_runtime.hook import DEFERRED_ONLY

_LF_ALWAYS = b"# A carriage return in a script's first line keeps it from starting.\n* text=auto eol=lf\n"


def wanted_files(scope: Scope, bundle: Bundle, script: str) -> dict[str, bytes]:
    """The bundle as it is installed in this scope, with its script under this name."""
    files = {script if name == bundle.script else name: data for name, data in bundle.files.items()}
    files[".ruff.toml"] = b'# Installed code is not held to the rules of the project around it.\nexclude = ["*"]\n'
    if scope.layer == "local":
        return files | {".gitignore": b"*\n"}
    return files | {".gitignore": b"__pycache__/\n", ".gitattributes": _LF_ALWAYS}


def is_edited(scope: Scope, name: str, content: Content) -> bool:
    return digest(content.data) != scope.record.digests.get(name)


def place(editor: Editor, template: str, bundle: Bundle, overwrite: bool = False) -> list[Change]:
    """Returns the changes that were held back because the user edited the file."""
    plan, record = editor.plan, editor.record
    script = _script_name(editor, template, bundle)
    files = wanted_files(editor, bundle, script)
    _refuse_clash(editor, template, files)
    held_back = []
    for name, data in files.items():
        path = editor.own_folder / name
        found = plan.read(path)
        is_current = not found or found.data.replace(b"\r\n", b"\n") == data.replace(b"\r\n", b"\n")
        if found and not is_current and is_edited(editor, name, found) and not overwrite:
            held_back.append(Change(path, path, found, found._replace(data=data)))
        else:
            plan.write(path, data, anywhere=editor.anywhere)
            record.digests[name] = digest(data)
        if name == script or name in bundle.executables - {bundle.script}:
            plan.make_executable(path, anywhere=editor.anywhere)
    installed = record.templates.setdefault(template, {"events": {}})
    installed["script"], installed["files"] = script, sorted(files)
    return held_back


def record_source(editor: Editor, template: str, folder: Path | None) -> None:
    """Where `update` finds a template that was added by its path. A shared record names nothing outside the project."""
    installed, project = editor.record.templates[template], editor.places.project
    installed.pop("source", None)
    if folder and editor.layer != "project":
        installed["source"] = folder.as_posix()
    elif folder and folder.is_relative_to(project):
        installed["source"] = folder.relative_to(project).as_posix()


def render_action(editor: Editor, template: Template, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The handler's type, and its command or prompt."""
    options = template.options
    values = with_defaults(options, chosen)
    if "prompt" in template.manifest:
        texts = {name: options[name].show(value) for name, value in values.items()}
        prompt = re.sub(r"\{([\w-]+)\}", lambda found: texts.get(found[1], found[0]), template.manifest["prompt"])
        return {"type": "prompt", "prompt": prompt.strip()}
    script = editor.own_folder / editor.record.templates[template.name]["script"]
    values[DEFERRED_ONLY] = DEFERRED_ONLY in chosen
    return {"type": "command", "command": " ".join([editor.word_for(script), *as_arguments(values)])}


def _refuse_clash(editor: Editor, template: str, files: dict[str, bytes]) -> None:
    own = {name for name in files if not name.startswith((f"{RUNTIME}/", "."))}
    for other, installed in editor.record.templates.items():
        for name in own.intersection(installed.get("files", ())) if other != template else ():
            if editor.record.digests.get(name) != digest(files[name]):
                raise Refusal(f"the templates {template} and {other} both have a file named {name}; rename one")


def _script_name(editor: Editor, template: str, bundle: Bundle) -> str:
    """The name that it has here already, or else the first that is free."""
    if template in editor.record.templates and "script" in editor.record.templates[template]:
        return editor.record.templates[template]["script"]
    for hook in editor.hooks:
        if (script := editor.own_script(hook)) and editor.template_of(hook) == template:
            return script
    named = set(named_scripts(editor))
    for name in numbered(bundle.script):
        path = editor.own_folder / name
        is_same = editor.plan.text(path) == bundle.files[bundle.script].decode(errors="surrogateescape")
        if path not in named and (is_same or not is_taken(editor, path)):
            return name
    raise AssertionError


def is_taken(editor: Editor, path: Path) -> bool:
    return editor.plan.status(path) is not None or path.is_symlink()


def numbered(name: str) -> Iterator[str]:
    path = Path(name)
    yield name
    yield from (path.with_stem(f"{path.stem}-{number}").as_posix() for number in itertools.count(2))


def named_scripts(editor: Editor, mentioning: str = "claude-hooks") -> Iterator[Path]:
    """The files that handlers run, in any layer and disabled ones too, as far as their command has this word."""
    others = [source for source in Setup(editor.places, editor.plan).layers if source.path != editor.source.path]
    for hook in [*editor.hooks, *(hook for source in others for hook in source.hooks)]:
        if mentioning in hook.action:
            yield from script_paths(hook.handler, editor.variables)


def clear_unused(editor: Editor) -> None:
    """Forget the registrations that are gone, and delete the unedited files that nothing uses any more."""
    record, plan = editor.record, editor.plan
    if not record.templates and not record.digests:
        return
    registered = {(editor.template_of(hook), hook.event) for hook in editor.hooks}
    named = set(named_scripts(editor))
    for name, installed in list(record.templates.items()):
        installed["events"] = {
            event: kept for event, kept in installed["events"].items() if (name, event) in registered
        }
        is_named = any(editor.own_folder / file in named for file in installed.get("files", ()))
        if not installed["events"] and not is_named:
            del record.templates[name]
    used = {file for installed in record.templates.values() for file in installed.get("files", ())}
    own_folder = plan.target(editor.own_folder)
    for name in sorted(record.digests.keys() - used):
        path = editor.own_folder / name
        # A record may be a stranger's, so it has no say over anything but the plain files in our folder.
        is_ours = plan.target(path) == own_folder / name and own_folder in plan.target(path).parents
        if is_ours and (content := plan.read(path)):
            if is_edited(editor, name, content):
                plan.notes.append(f"Kept {editor.places.show(path)}, which you edited.")
            else:
                plan.delete(path, anywhere=editor.anywhere)
                plan.spare_folders += [folder for folder in path.parents if editor.folder in folder.parents]
        del record.digests[name]
