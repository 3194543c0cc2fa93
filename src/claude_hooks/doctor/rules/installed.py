"""Installed templates"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from claude_hooks.doctor.finding import Problem, at_field, example, rule
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import Refusal
from claude_hooks.settings.source import Hook

if TYPE_CHECKING:
    from claude_hooks.install.scope import Scope

_SCRIPT = "#!/bin/sh\n# claude-hooks template: greet\necho hello\n"
_MANIFEST = 'description = "Greet"\nscript = "greet.sh"\n[events.SessionStart]\n'
_RECORD = '[templates.greet]\nscript = "greet.sh"\nfiles = ["greet.sh"]\nevents = {}\n'
_INSTALLED = example("SessionStart", command='"$CLAUDE_PROJECT_DIR"/.claude/hooks/claude-hooks/greet.sh') | {
    ".claude/claude-hooks.toml": _RECORD,
    ".claude/hooks/claude-hooks/greet.sh": _SCRIPT,
    ".claude/hook-templates/greet/template.toml": _MANIFEST,
    ".claude/hook-templates/greet/greet.sh": _SCRIPT,
}


def _installed(snapshot: Snapshot) -> list[tuple["Scope", str, Hook]]:
    """Each recorded template with its first handler."""
    sources = [source for source in snapshot.sources if any("claude-hooks" in hook.action for hook in source.hooks)]
    if not sources or not snapshot.whole_project:
        return []
    from claude_hooks.install.scope import Scope

    found: dict[tuple[Scope, str], Hook] = {}
    for scope in (Scope(snapshot.places, snapshot.files, source) for source in sources):
        try:
            for hook in scope.source.hooks:
                if (name := scope.template_of(hook)) and name in scope.record.templates:
                    found.setdefault((scope, name), hook)
        except Refusal:
            continue  # Another rule reports a record that cannot be read.
    return [(scope, name, hook) for (scope, name), hook in found.items()]


@rule(
    "error",
    bad=_INSTALLED | {".claude/claude-hooks.toml": _RECORD.replace('["greet.sh"]', '["greet.sh", "words.sh"]')},
    good=_INSTALLED,
)
def incomplete_template(snapshot: Snapshot) -> Iterator[Problem]:
    """A file that an installed template needs is gone.

    This happens when a clone lacks a file that git ignored, or that was never committed.
    """
    for scope, name, hook in snapshot.derived(_installed):
        installed = scope.record.templates[name]
        needed = [file for file in installed.get("files", ()) if not file.startswith(".")]
        missing = [file for file in needed if not snapshot.files.status(scope.own_folder / file)]
        if missing and installed.get("script") not in missing:
            blocks = hook.handler.get("onFailure") == "block"
            yield Problem(
                at_field(hook, "command"),
                f"{name} lacks {snapshot.places.show(scope.own_folder / missing[0])}",
                "The hook crashes, and so blocks every matching call." if blocks else "The hook crashes.",
                "run claude-hooks update, which puts it back",
                "blocks-everything" if blocks else "hook-fails",
                hook=hook,
            )


@rule(
    "note",
    bad=_INSTALLED | {".claude/hook-templates/greet/greet.sh": _SCRIPT.replace("hello", "welcome")},
    good=_INSTALLED,
    needs="machine",
)
def outdated_template(snapshot: Snapshot) -> Iterator[Problem]:
    """An installed template differs from the one that this claude-hooks would install.

    `claude-hooks update` keeps its options, and shows a diff for a file that you edited.
    """
    for scope, name, hook in snapshot.derived(_installed):
        from claude_hooks.install.versions import is_outdated

        if is_outdated(scope, name):
            cost = "It lacks what has been improved since."
            yield Problem(
                at_field(hook, "command"), f"{name} is out of date", cost, "run claude-hooks update", hook=hook
            )
