"""Commands: paths

Paths that work here, but not in another folder or on another machine.
"""

import re
from collections.abc import Iterator

from claude_hooks.doctor.analysis.hook_code import launches, launches_of, scripts, uses
from claude_hooks.doctor.analysis.script_lookup import respell
from claude_hooks.doctor.analysis.script_paths import anchored, is_missing, is_tested
from claude_hooks.doctor.problem import Problem, Severity
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import open_effect
from claude_hooks.doctor.rules.examples import example, guard, with_script
from claude_hooks.doctor.rules.scripts.common import cost_if_missing
from claude_hooks.doctor.snapshot import Snapshot

_PERSONAL_FOLDER = r"""["']?(?:/Users/|/home/|/root/|/mnt/[a-z]/|[A-Za-z]:[\\/])"""
_CHANGES_DIRECTORY = r"\bcd |chdir"
_RELATIVE_FILE_UNDER_CLAUDE = (
    r"(?m)^[^#\n]*?"  # outside a comment,
    r"(?:[<>=] ?| -\w*f |\b(?:cat|open|Path|Sync)[ (])"  # after what takes a file's name
    r"""["']?((?:\./)?\.claude/)"""
)

_HEALTHY = with_script(guard())


@code_rule(
    "warning",
    bad=example(command="[ -x /Users/me/guard.sh ] && /Users/me/guard.sh"),
    good=_HEALTHY,
)
def machine_specific_path(snapshot: Snapshot) -> Iterator[Problem]:
    """A shared file names a script by a path on one person's machine.

    The hook works there, and fails for everyone else.
    """
    project = snapshot.places.project
    for launch in launches(snapshot):
        hook = launch.hook
        word = launch.invocation.script_word
        is_shared = hook.source.layer in ("project", "plugin")
        if not word or not is_shared or is_missing(snapshot, launch):
            continue
        is_in_project = word.text.lstrip("\"'").startswith(f"{project}/")
        if not is_in_project and not re.match(_PERSONAL_FOLDER, word.text):
            continue
        remedy = 'start it with "$CLAUDE_PROJECT_DIR", or move the hook to your own settings'
        fix = None
        if is_in_project and launch.path and launch.path.is_relative_to(project):
            name = str(launch.path.relative_to(project))
            corrected, fix = anchored(launch, "CLAUDE_PROJECT_DIR", name)
            remedy = f"write {corrected}"
        yield Problem(
            where=launch.where,
            message="this path belongs to one machine",
            cost="The hook fails for everyone else who uses this file.",
            remedy=remedy,
            effect=open_effect(hook),
            fix=fix,
            hook=hook,
            is_latent=True,
        )


@code_rule(
    "note",
    bad=with_script("date >> .claude/calls.log"),
    good=with_script('date >> "$CLAUDE_PROJECT_DIR"/.claude/calls.log'),
)
def relative_path_in_code(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook reads or writes a file under `.claude` by a relative path.

    Once Claude changes directory, that path names another file, or none.
    """
    for hook, code, _ in uses(snapshot):
        if ".claude/" not in code.text or re.search(_CHANGES_DIRECTORY, code.text + hook.action):
            continue
        match = re.search(_RELATIVE_FILE_UNDER_CLAUDE, code.text)
        if not match:
            continue
        where = code.where(*match.span(1))
        if any(launch.where.start == where.start for launch in launches_of(snapshot, code)):
            continue  # it names a script, which relative-path reports
        yield Problem(
            where=where,
            message="this path is relative to the current directory",
            cost="It goes astray once Claude changes directory.",
            remedy="start it with $CLAUDE_PROJECT_DIR",
            hook=hook,
        )


def _in_user_settings(files: dict[str, object]) -> dict[str, object]:
    """The same example, with its hook in the user's settings."""
    others = dict(files)
    settings = others.pop(".claude/settings.json")
    return {"~/.claude/settings.json": settings, **others}


@code_rule("warning", bad=_in_user_settings(_HEALTHY), good=_HEALTHY)
def project_path_in_personal_hook(snapshot: Snapshot) -> Iterator[Problem]:
    """A user or local hook finds its script through `$CLAUDE_PROJECT_DIR`.

    A user hook runs in every project, and works only in those that have this script. A local hook
    gets a note: it also loads in subfolders and worktrees, and there the variable names those
    folders. A command that tests for the script first is left alone.
    """
    for launch, _ in scripts(snapshot):
        layer = launch.hook.source.layer
        if layer not in ("user", "local") or "CLAUDE_PROJECT_DIR" not in launch.word.text:
            continue
        if launch.context.may_fail or launch.context.branches or is_tested(launch):
            continue
        severity: Severity
        if layer == "user":
            elsewhere = "In any other project"
            severity = "warning"
        else:
            elsewhere = "Started in a subfolder or a worktree"
            severity = "note"
        yield Problem(
            where=launch.where,
            message=f"a {layer} hook finds its script through $CLAUDE_PROJECT_DIR",
            cost=f"{elsewhere}, the file is not found. {cost_if_missing(launch)}",
            remedy="use the script's absolute path",
            hook=launch.hook,
            severity=severity,
            is_latent=True,
        )


@code_rule(
    "note",
    bad=example(command="~/.claude/hooks/guard.sh") | {"~/.claude/hooks/guard.sh": "#!/bin/sh\n"},
    good=_HEALTHY,
)
def home_path_in_shared_hook(snapshot: Snapshot) -> Iterator[Problem]:
    """The shared project file runs a script from the home directory.

    That script is not in the repository, so others who clone it do not have the script.
    """
    for launch in launches(snapshot):
        word = launch.invocation.script_word
        if not word or launch.hook.source.layer != "project":
            continue
        if not word.text.lstrip('"').startswith(("~/", "$HOME", "${HOME")):
            continue
        if is_missing(snapshot, launch) or respell(word):
            continue  # missing-script or unexpanded-path reports it
        yield Problem(
            where=launch.where,
            message="a shared hook runs a script in the home directory",
            cost="The hook fails for anyone who has not put the script there.",
            remedy="keep the script in .claude/hooks, or move the hook to your user settings",
            hook=launch.hook,
        )
