"""Installing a template."""

from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor, group_of
from claude_hooks.install.scope import takes_only_deferred_work
from claude_hooks.install.templates import format_1, updating
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.commands import Argument, TemplateCommand
from claude_hooks.install.templates.handlers import with_command
from claude_hooks.install.templates.request import (
    Request,
    changed_handler,
    new_handler,
    with_fields,
)
from claude_hooks.install.templates.updating import hooks_of
from claude_hooks.settings.source import Hook
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS
from claude_hooks_runtime.hook import DEFERRED_ONLY
from claude_hooks_runtime.loader import RUNTIME_FILE


def add_template(editor: Editor, request: Request) -> list[Hook]:
    """Returns the template's handlers on the events that were asked for."""
    template = request.template
    editor.require_loading()
    _update_what_is_installed(editor, template)
    events = _events_for(editor, request)
    _check(request, events)
    # A further event starts with the options that the template has here already.
    installed = hooks_of(editor, template.name)
    model = installed[0] if installed else None
    for event in events:
        if _takes_filters(EVENTS[event], events):
            _register(editor, request, event, model)
        else:
            _register(editor, request.without_filters(), event, model)
    events = events + _register_for_deferred_work(editor, template, events)
    _install_files(editor, template)
    hooks = hooks_of(editor, template.name)
    return [hook for hook in hooks if hook.event in events and not hook.is_disabled]


def _update_what_is_installed(editor: Editor, template: Template) -> None:
    if migrated := format_1.migrate(editor):
        updating.update(editor, migrated)
        editor.plan.notes.append(f"Migrated {', '.join(migrated)} to this version's files.")
    if template.name in format_1.unmigrated(editor):
        raise CommandError(
            f"{template.name} is installed as release 0.1.0 did it. "
            "Remove it, and then add it again"
        )
    if template.has_prompt:
        editor.learn_prompt(template)
    updating.update_handlers(editor, template)


def _events_for(editor: Editor, request: Request) -> list[str]:
    """Those asked for, or else those that the template is installed on, or else its defaults."""
    if request.events:
        return list(request.events)
    template = request.template
    hooks = hooks_of(editor, template.name)
    installed = {hook.event for hook in hooks if not takes_only_deferred_work(hook)}
    if events := [event for event in template.events if event in installed]:
        return events
    return template.default_events


def _check(request: Request, events: list[str]) -> None:
    template = request.template
    for event in events:
        if event not in template.events:
            served = ", ".join(template.events)
            raise CommandError(
                f"{template.name} does not serve {event}. Use --event with one of: {served}"
            )
    if template.is_guard and request.fields.get("if"):
        raise CommandError(
            f"{template.name} is a guard, "
            "and an `if` would let /usr/bin/git or bash -c slip past it"
        )
    if request.fields.get("async") and (template.is_guard or template.has_prompt):
        raise CommandError(
            f"{template.name} cannot run in the background, where a hook decides nothing"
        )


def check_matcher(event: Event, matcher: str | None) -> None:
    if matcher and matcher != "*" and not event.subject:
        raise CommandError(
            f"{event.name} takes no matcher: "
            "Claude Code would ignore it, and run the hook every time"
        )
    problem = why_never_fires(event, matcher)
    if not problem:
        return
    options = []
    if problem.suggestion:
        options.append(f"--matcher '{problem.suggestion}'")
    if problem.condition:
        options.append(f"--if '{problem.condition}'")
    message = f'the matcher "{matcher}" can never fire: {problem.reason}.'
    if options:
        message += f" Try {' '.join(options)}"
    raise CommandError(message)


def _takes_filters(event: Event, events: list[str]) -> bool:
    """`--matcher` and `--if` go to the tool events, or else to the events that have a subject."""
    if any(EVENTS[other].is_tool_event for other in events):
        return event.is_tool_event
    if any(EVENTS[other].subject for other in events):
        return bool(event.subject)
    return True


def _register(editor: Editor, request: Request, event: str, model: Hook | None) -> None:
    present = _enable_handlers(editor, request.template, event)
    if not present:
        _add_handler(editor, request, event, model)
        return
    hook, *twins = present
    # A merge can leave two. Both get the options, or the other would still enforce the old ones.
    for twin in twins:
        editor.replace_handler(twin, changed_handler(editor, request, twin))
    _change_handler(editor, request, hook)


def _enable_handlers(editor: Editor, template: Template, event: str) -> list[Hook]:
    """Put back the template's disabled handlers on this event, and return all that load."""

    def handlers() -> list[Hook]:
        return [hook for hook in hooks_of(editor, template.name) if hook.event == event]

    editor.put_back([hook for hook in handlers() if hook.is_disabled])
    return [hook for hook in handlers() if not hook.dropped_by]


def _add_handler(editor: Editor, request: Request, event: str, model: Hook | None) -> None:
    defaults = request.template.defaults_on(event)
    handler = new_handler(editor, request, model) | defaults.get("handler", {})
    matcher = request.matcher_or(defaults.get("matcher"))
    check_matcher(EVENTS[event], matcher)
    editor.register(event, group_of(matcher, with_fields(handler, request)))


def _change_handler(editor: Editor, request: Request, hook: Hook) -> None:
    if request.matcher:
        check_matcher(EVENTS[hook.event], request.matcher)
    handler = with_fields(changed_handler(editor, request, hook), request)
    editor.change(hook, request.matcher_or(hook.matcher), handler)


def _register_for_deferred_work(editor: Editor, template: Template, events: list[str]) -> list[str]:
    """Returns the events that this adds.

    A check that is too slow to wait for after an edit needs a later event, on which it can still
    reach Claude.
    """
    hooks = {hook.event: hook for hook in hooks_of(editor, template.name)}
    registered = []
    for event in events:
        later = template.defaults_on(event).get("defers_to")
        command = editor.command_of(hooks[event])
        if later and command and _needs_deferred_handler(hooks[event], hooks.get(later)):
            _register_deferred_handler(editor, template, later, command)
            registered.append(later)
    return registered


def _needs_deferred_handler(hook: Hook, later_hook: Hook | None) -> bool:
    if later_hook:
        # A full handler on the later event takes the deferred work too.
        return takes_only_deferred_work(later_hook)
    # Nobody waits for a hook in the background, so it defers nothing.
    return not hook.handler.get("asyncRewake")


def _register_deferred_handler(
    editor: Editor, template: Template, event: str, command: TemplateCommand
) -> None:
    command = command._replace(arguments=(*command.arguments, Argument.of(DEFERRED_ONLY)))
    if present := _enable_handlers(editor, template, event):
        hook = present[0]
        editor.replace_handler(hook, with_command(editor, hook.handler, command, template))
    else:
        default_fields = template.defaults_on(event).get("handler", {})
        handler = with_command(editor, {}, command, template) | default_fields
        editor.register(event, group_of(None, handler))


def _install_files(editor: Editor, template: Template) -> None:
    folder = template.folder if template.origin == "path" else None
    updating.record_source(editor, template.name, folder)
    for held_back in updating.install_files(editor, template):
        name = editor.places.show(held_back.path)
        if template.is_guard and held_back.path.name == RUNTIME_FILE:
            raise CommandError(
                f"{name} has been edited, so the guard might not work. "
                "`claude-hooks update --force` restores it"
            )
        warning = f"kept your version of {name}; `claude-hooks update` shows ours"
        editor.plan.warnings.append(warning)
