"""The commands for hooks that exist: remove, disable, enable, move, update and undo."""

from typing import Annotated

import typer

from claude_hooks.changes import history
from claude_hooks.changes.commit import commit
from claude_hooks.changes.plan import Plan
from claude_hooks.cli import completion, options
from claude_hooks.cli.options import flag
from claude_hooks.cli.writing import changing, lock_unless_dry
from claude_hooks.errors import UsageError
from claude_hooks.operations import plan_move, plan_remove_all, plan_update, plan_verb
from claude_hooks.report import changes, terminal

_NAMES = typer.Argument(
    metavar="HOOK...",
    autocompletion=completion.hooks,
    help="The name of a template or script, or an id from `list`.",
)
Names = Annotated[list[str], _NAMES]
OnlyEvent = Annotated[str | None, options.event_option("Only on this event.")]
Everything = Annotated[bool, flag("--all", "Every template of the project, or of --scope.")]
ForceMove = Annotated[
    bool, flag("--force", "Go ahead although the hook has an error or seems to hold a credential.")
]
Templates = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[TEMPLATE]...",
        autocompletion=completion.templates,
        help="All installed ones by default.",
    ),
]
Check = Annotated[bool, flag("--check", "Change nothing; exit 1 unless all is up to date.")]
Skip = Annotated[bool, flag("--skip", "Pass over changes that cannot be taken back here.")]


def _switching_command(verb: str, summary: str) -> object:
    """`disable` and `enable` differ only in their verb and their help."""

    def command(
        names: Names,
        event: OnlyEvent = None,
        scope: options.ScopeFilter = None,
        project: options.Project = None,
        dry_run: options.DryRun = False,
        follow_links: options.FollowLinks = False,
        show_secrets: options.ShowSecrets = False,
    ) -> None:
        event = options.event_filter(event)
        with changing(options.find_places(project), dry_run, follow_links) as plan:
            plan_verb(plan, verb, names, scope, event)

    command.__doc__ = summary
    return command


def remove(
    names: Annotated[list[str] | None, _NAMES] = None,
    everything: Everything = False,
    event: OnlyEvent = None,
    scope: options.ScopeFilter = None,
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Take hooks out.

    A template's files go too, unless you edited them or they are in use.
    """
    if bool(names) == everything:
        raise UsageError("name the hooks to remove, or give --all for every template")
    event = options.event_filter(event)
    with changing(options.find_places(project), dry_run, follow_links) as plan:
        if names:
            plan_verb(plan, "remove", names, scope, event)
        else:
            plan_remove_all(plan, scope or "project", event)


disable = _switching_command("disable", "Switch hooks off, and keep them for `enable`.")
enable = _switching_command("enable", "Put disabled hooks back.")


def move(
    names: Names,
    to: Annotated[options.ScopeName, typer.Option("--to", help="The scope to move to.")],
    event: OnlyEvent = None,
    scope: options.ScopeFilter = None,
    force: ForceMove = False,
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Move hooks to another scope, with their scripts."""
    event = options.event_filter(event)
    with changing(options.find_places(project), dry_run, follow_links) as plan:
        plan_move(plan, names, to=to, scope=scope, event=event, force=force)


def update(
    names: Templates = None,
    force: Annotated[bool, flag("--force", "Also replace files that you edited.")] = False,
    check: Check = False,
    scope: options.ScopeFilter = None,
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Bring installed templates and their runtime up to date. Options are kept."""
    places = options.find_places(project)
    with changing(places, dry_run or check, follow_links) as plan:
        held_back = plan_update(plan, names or [], scope, force)
        if not plan.changes and not held_back:
            plan.notes.append("Everything is up to date.")
    for change in held_back:
        file = places.show(change.path)
        terminal.say(f"Kept {file}, which you edited. `update --force` would change it like this:")
        changes.say_file_diff(places, change)
    if check and (plan.changes or held_back):
        raise typer.Exit(1)


def undo(
    skip: Skip = False,
    project: options.Project = None,
    dry_run: options.DryRun = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Take back the last change that was made from this project. It can be repeated."""
    places = options.find_places(project)
    with lock_unless_dry(places, dry_run):
        # The history says where each link led when the user allowed the write.
        plan = Plan(places, follow_links=True)
        changes.track_secrets(plan)
        step = history.plan_undo(plan, skip)
        changes.track_secrets(plan)
        if not dry_run:
            commit(plan)
            history.forget(step.entry)
    title = terminal.one_line(step.title, 200)
    if plan.changes:
        plan.notes.append(f"Took back `{title}`")
    else:
        plan.notes.append(
            f"`{title}` was cut short before it changed anything, and is now off the history"
        )
    config_dir = places.machine.config_dir
    if config_dir and any(change.path.is_relative_to(config_dir) for change in plan.changes):
        plan.notes.append("That change was in user scope, so this affects all your projects.")
    changes.say_outcome(plan, dry_run)
