"""Scripts: the file

Scripts that no hook runs.
"""

from collections.abc import Iterator
from pathlib import Path

from claude_hooks.doctor.analysis.code import SUFFIX_LANGUAGES
from claude_hooks.doctor.analysis.hook_code import launches, script_folders
from claude_hooks.doctor.problem import Location, Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import Lines

_MOST_FILES = 200
"""Of one folder, since each is searched for the name of every other."""
_FILES_WITH_HOOKS = ("*.json", "agents/*.md", "skills/*/*.md")

_HEALTHY = with_script(guard())


@code_rule("note", infers_intent=True, bad=_HEALTHY | {".claude/settings.json": {}}, good=_HEALTHY)
def unregistered_script(snapshot: Snapshot) -> Iterator[Problem]:
    """A script in `.claude/hooks` is not registered.

    Claude Code does not look in `.claude/hooks`. A script there runs only if a hook's command names
    it.
    """
    if not snapshot.whole_project:
        return
    registered_names = set()
    folders_with_missing_script = set()
    for launch in launches(snapshot):
        if launch.path:
            registered_names.add(launch.path.name)
            if not launch.status:
                folders_with_missing_script.add(launch.path.parent)

    for folder, names in snapshot.derived(script_folders).items():
        # missing-script already points to the script that may have been intended.
        if folder in folders_with_missing_script:
            continue
        users_names = [name for name in names if not name.startswith("claude-hooks")]
        if not registered_names.issuperset(users_names):
            yield from _unused_scripts(snapshot, folder, names[:_MOST_FILES])


def _unused_scripts(snapshot: Snapshot, folder: Path, names: list[str]) -> Iterator[Problem]:
    texts = {folder / name: snapshot.files.text(folder / name) or "" for name in names}
    settings = _settings_text(snapshot, folder.parent)
    for path, text in texts.items():
        if not _looks_like_hook_script(path, text):
            continue
        if path.name in settings or _is_named_by_other_code(path, texts):
            continue
        shown = snapshot.places.show(path)
        yield Problem(
            where=Location(path, Lines(text)),
            message=f"no hook runs {shown}",
            cost="It never runs.",
            remedy=f"claude-hooks add --script {shown} --event EVENT",
            effect="never-fires",
        )


def _looks_like_hook_script(path: Path, text: str) -> bool:
    if "test" in path.stem.split("_"):
        return False
    return text.startswith("#!") or (path.suffix in SUFFIX_LANGUAGES and "stdin" in text)


def _is_named_by_other_code(script: Path, texts: dict[Path, str]) -> bool:
    return any(
        script.stem in text
        for path, text in texts.items()
        if path != script and path.suffix != ".md"
    )


def _settings_text(snapshot: Snapshot, folder: Path) -> str:
    """The text of every file that may name a script.

    That includes files that are not being checked, and those that Claude Code never reads, which
    have a finding of their own.
    """
    texts = [source.text for source in snapshot.sources]
    for pattern in _FILES_WITH_HOOKS:
        texts += [snapshot.files.text(path) or "" for path in folder.glob(pattern)]
    return "".join(texts)
