"""Installing a template."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor, check_handler, group_of
from claude_hooks.install.scope import takes_only_deferred_work
from claude_hooks.install.templates import format_1, generated, updating
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.commands import Argument, TemplateCommand
from claude_hooks.install.templates.handlers import prompt_for, with_command
from claude_hooks.install.templates.options import ListEdit, changed, with_values
from claude_hooks.install.templates.updating import hooks_of
from claude_hooks.settings.source import Hook
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS
from claude_hooks_runtime.hook import DEFERRED_ONLY
from claude_hooks_runtime.loader import RUNTIME_FILE


class Request(NamedTuple):
    """What is left out keeps its installed value, or else the template's default."""

    template: Template
    events: tuple[str, ...] = ()
    matcher: str | None = None
    fields: Mapping[str, Any] = {}
    """Of the handler; None takes one away."""
    options: Mapping[str, Any] = {}
    """Each a new value, or a `ListEdit`."""


def add_template(editor: Editor, request: Request) -> list[Hook]:
    """Returns its handlers on the events that were asked for."""
    template = request.template
    editor.require_loading()
    if migrated := format_1.migrate(editor):
        updating.update(editor, migrated)
        editor.plan.notes.append(f"Migrated {', '.join(migrated)} to this version's files.")
    if template.name in format_1.unmigrated(editor):
        raise CommandError(f"{template.name} is installed as release 0.1.0 did it. Remove it, and then add it again")
    if "prompt" in template.manifest:
        editor.learn_prompt(template)
    updating.update_handlers(editor, template)
    events = list(request.events) or _installed_events(editor, template) or template.default_events
    _check(request, events)
    # A further event starts with the options that the template has here already.
    model = next(iter(hooks_of(editor, template.name)), None)
    for event in events:
        _register(editor, request if _suits_matcher(EVENTS[event], events) else _without_filters(request), event, model)
    events = events + _register_for_deferred_work(editor, template, events)
    updating.record_source(editor, template.name, template.folder if template.origin == "path" else None)
    for change in updating.install_files(editor, template):
        kept = editor.places.show(change.path)
        if template.manifest.get("guard") and change.path.name == RUNTIME_FILE:
            raise CommandError(
                f"{kept} has been edited, so the guard might not work. `claude-hooks update --force` restores it"
            )
        editor.plan.warnings.append(f"kept your version of {kept}; `claude-hooks update` shows ours")
    return [hook for hook in hooks_of(editor, template.name) if hook.event in events and hook.path]


def _installed_events(editor: Editor, template: Template) -> list[str]:
    installed = {hook.event for hook in hooks_of(editor, template.name) if not takes_only_deferred_work(hook)}
    return [event for event in template.events if event in installed]


def _register_for_deferred_work(editor: Editor, template: Template, events: list[str]) -> list[str]:
    """A check that is too slow to wait for after an edit needs a later event, on which it can still reach Claude."""
    ours = {hook.event: hook for hook in hooks_of(editor, template.name)}
    registered = []
    for event in events:
        later = template.defaults_on(event).get("defers_to")
        command = editor.command_of(ours[event])
        if not later or not command or (later in ours and not takes_only_deferred_work(ours[later])):
            continue
        if later not in ours and ours[event].handler.get("asyncRewake"):  # nobody waits for it
            continue
        command = command._replace(arguments=(*command.arguments, Argument.of(DEFERRED_ONLY)))
        if present := _enabled_handlers(editor, template, later):
            editor.replace_handler(present[0], with_command(editor, present[0].handler, command, template))
        else:
            handler = with_command(editor, {}, command, template) | template.defaults_on(later).get("handler", {})
            editor.register(later, group_of(None, handler))
        registered.append(later)
    return registered


def _suits_matcher(event: Event, events: list[str]) -> bool:
    """Of several events, `--matcher` and `--if` go to the tool events, or else to those that have a subject."""
    if any(EVENTS[other].is_tool_event for other in events):
        return event.is_tool_event
    return bool(event.subject) or not any(EVENTS[other].subject for other in events)


def _without_filters(request: Request) -> Request:
    return request._replace(matcher=None, fields={key: value for key, value in request.fields.items() if key != "if"})


def _check(request: Request, events: list[str]) -> None:
    template = request.template
    for event in events:
        if event not in template.events:
            served = ", ".join(template.events)
            raise CommandError(f"{template.name} does not serve {event}. Use --event with one of: {served}")
    if template.manifest.get("guard") and request.fields.get("if"):
        raise CommandError(f"{template.name} is a guard, and an `if` would let /usr/bin/git or bash -c slip past it")
    if request.fields.get("async") and (template.manifest.get("guard") or "prompt" in template.manifest):
        raise CommandError(f"{template.name} cannot run in the background, where a hook decides nothing")


def check_matcher(event: Event, matcher: str | None) -> None:
    if matcher and matcher != "*" and not event.subject:
        raise CommandError(f"{event.name} takes no matcher: Claude Code would ignore it, and run the hook every time")
    if flaw := why_never_fires(event, matcher):
        options = [
            f"--{name} '{text}'" for name, text in (("matcher", flaw.suggestion), ("if", flaw.condition)) if text
        ]
        advice = f" Try {' '.join(options)}" if options else ""
        raise CommandError(f'the matcher "{matcher}" can never fire: {flaw.reason}.{advice}')


def _enabled_handlers(editor: Editor, template: Template, event: str) -> list[Hook]:
    """The template's on this event, after any disabled ones have been put back."""
    editor.put_back([hook for hook in hooks_of(editor, template.name) if hook.event == event and not hook.path])
    return [hook for hook in hooks_of(editor, template.name) if hook.event == event and not hook.dropped_by]


def _register(editor: Editor, request: Request, event: str, model: Hook | None) -> None:
    present = _enabled_handlers(editor, request.template, event)
    if not present:
        defaults = request.template.defaults_on(event)
        handler = _with_options(editor, request, {}, model) | defaults.get("handler", {})
        matcher = defaults.get("matcher") if request.matcher is None else request.matcher or None
        check_matcher(EVENTS[event], matcher)
        editor.register(event, group_of(matcher, _with_fields(handler, request)))
        return
    # A merge can leave two. Both get the options, or the other would still enforce the old ones.
    for twin in present[1:]:
        editor.replace_handler(twin, _with_options(editor, request, twin.handler, twin))
    hook = present[0]
    matcher = hook.matcher if request.matcher is None else request.matcher or None
    if request.matcher:
        check_matcher(EVENTS[event], matcher)
    editor.change(hook, matcher, _with_fields(_with_options(editor, request, hook.handler, hook), request))


def _with_options(editor: Editor, request: Request, handler: dict[str, Any], model: Hook | None) -> dict[str, Any]:
    """The handler with the options of `model`, or else the defaults, changed as requested."""
    template = request.template
    command = editor.command_of(model) if model else None
    values = {name: option.default for name, option in template.options.items()}
    if command:
        values = {name: option.value_in(command.arguments) for name, option in template.options.items()}
    elif model and (prompt := editor.prompt_of(model)):
        values |= {name: template.options[name].parse([text]) for name, text in prompt[1].items() if name in values}
    chosen = {name: changed(values[name], setting) for name, setting in request.options.items()}
    if handler:
        _name_what_is_dropped(editor, request, values, chosen)
    if "prompt" in template.manifest:
        return handler | {"type": "prompt", "prompt": prompt_for(template, values | chosen)}
    if not command:
        command = TemplateCommand(template.name, editor.own_folder / generated.script_name(template.name))
        chosen = values | chosen
    kept = [argument for argument in command.arguments if argument.name != DEFERRED_ONLY]
    arguments = with_values(kept, template.options, chosen)
    if handler and arguments == command.arguments:
        return handler
    return with_command(editor, handler, command._replace(arguments=arguments), template)


def _name_what_is_dropped(editor: Editor, request: Request, values: dict[str, Any], chosen: dict[str, Any]) -> None:
    template = request.template
    for name, value in chosen.items():
        old, setting = values[name], request.options[name]
        removed = setting.removed if isinstance(setting, ListEdit) else []
        notes = [
            f'{name} does not hold "{item}", so there is nothing to take out' for item in removed if item not in old
        ]
        if isinstance(old, list) and (dropped := [item for item in old if item not in value]):
            advice = "" if removed else f"; --set {name}+=ITEM adds to the list instead"
            notes.append(f"{name} no longer holds {', '.join(map(_quoted, dropped))}{advice}")
        elif isinstance(old, str) and old and old != value:
            notes.append(f"{name} is no longer {_quoted(old)}")
        for note in notes:
            if f"{template.name}: {note}" not in editor.plan.notes:
                editor.plan.notes.append(f"{template.name}: {note}")


def _quoted(text: str) -> str:
    return f'"{text}"'


def _with_fields(handler: dict[str, Any], request: Request) -> dict[str, Any]:
    fields = dict(request.fields)
    if "async" in fields and request.template.manifest.get("background"):
        fields["asyncRewake"] = fields.pop("async")
    handler = {key: value for key, value in (handler | fields).items() if value is not None}
    check_handler(handler)
    return handler
