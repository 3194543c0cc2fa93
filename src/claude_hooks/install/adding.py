"""Installing a template."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from claude_hooks.dispatch.matcher_flaws import why_never_fires
from claude_hooks.errors import Refusal
from claude_hooks.install.bundles import bundle_of
from claude_hooks.install.catalogue import Template
from claude_hooks.install.editor import Editor, check_handler, group_of
from claude_hooks.install.options import as_arguments, with_defaults
from claude_hooks.install.placing import clear_unused, place, record_source, render_action
from claude_hooks.install.record import Registration
from claude_hooks.install.scope import takes_only_deferred_work, what_runs
from claude_hooks.install.sharing import check_template
from claude_hooks.install.updating import follow_runtime, runtime_digests
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS, Event
from claude_hooks_runtime.hook import DEFERRED_ONLY


class Request(NamedTuple):
    """What is left out keeps its installed value, or else the template's default."""

    template: Template
    events: tuple[str, ...] = ()
    matcher: str | None = None
    fields: Mapping[str, Any] = {}
    """Of the handler; None takes one away."""
    options: Mapping[str, Any] = {}


def add_template(editor: Editor, request: Request) -> list[Hook]:
    """Returns its handlers on the events that were asked for."""
    template = request.template
    editor.require_loading()
    events = list(request.events) or _installed_events(editor, template) or template.default_events
    _check(request, events)
    if "script" in template.manifest:
        _place_files(editor, request, EVENTS[events[0]])
    record = editor.record.templates.setdefault(template.name, {"events": {}})
    record_source(editor, template.name, template.folder if template.origin == "path" else None)
    for event in events:
        _register(editor, request if _suits_matcher(EVENTS[event], events) else _without_filters(request), event)
    events = events + _register_for_deferred_work(editor, template, events)
    clear_unused(editor)
    editor.needed += [editor.record.path, *(editor.own_folder / name for name in record.get("files", ()))]
    return [hook for hook in editor.source.hooks if hook.event in events and editor.template_of(hook) == template.name]


def _installed_events(editor: Editor, template: Template) -> list[str]:
    ours = [hook for hook in editor.hooks if editor.template_of(hook) == template.name]
    installed = {hook.event for hook in ours if not takes_only_deferred_work(hook)}
    return [event for event in template.events if event in installed]


def _register_for_deferred_work(editor: Editor, template: Template, events: list[str]) -> list[str]:
    """A check that is too slow to wait for after an edit needs a later event, on which it can still reach Claude."""
    ours = {hook.event: hook for hook in editor.hooks if editor.template_of(hook) == template.name}
    registered = []
    for event in events:
        later = template.defaults_on(event).get("defers_to")
        if not later or (later in ours and not takes_only_deferred_work(ours[later])):
            continue
        if later not in ours and ours[event].handler.get("asyncRewake"):  # nobody waits for it
            continue
        options = editor.record.templates[template.name]["events"][event].get("options", {})
        _register(editor, Request(template, options={**options, DEFERRED_ONLY: True}), later)
        registered.append(later)
    return registered


def _place_files(editor: Editor, request: Request, event: Event) -> None:
    template, bundle, runtime = request.template, bundle_of(request.template), runtime_digests(editor)
    check_template(editor, template, bundle)
    for change in place(editor, template.name, bundle):
        kept = editor.places.show(change.path)
        editor.plan.warnings.append(f"kept your version of {kept}; `claude-hooks update` shows ours")
    follow_runtime(editor, runtime, [template.name])
    script = editor.own_folder / editor.record.templates[template.name]["script"]

    def prove() -> None:
        from claude_hooks.install.proof import prove_start

        prove_start(
            editor.places, bundle, script, as_arguments(with_defaults(template.options, request.options)), event
        )

    if template.manifest.get("guard"):
        editor.plan.proofs.append(prove)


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
            raise Refusal(f"{template.name} does not serve {event}. Use --event with one of: {served}")
    if template.manifest.get("guard") and request.fields.get("if"):
        raise Refusal(f"{template.name} is a guard, and an `if` would let /usr/bin/git or bash -c slip past it")
    if request.fields.get("async") and (template.manifest.get("guard") or "prompt" in template.manifest):
        raise Refusal(f"{template.name} cannot run in the background, where a hook decides nothing")


def check_matcher(event: Event, matcher: str | None) -> None:
    if matcher and matcher != "*" and not event.subject:
        raise Refusal(f"{event.name} takes no matcher: Claude Code would ignore it, and run the hook every time")
    if flaw := why_never_fires(event, matcher):
        options = [
            f"--{name} '{text}'" for name, text in (("matcher", flaw.suggestion), ("if", flaw.condition)) if text
        ]
        advice = f" Try {' '.join(options)}" if options else ""
        raise Refusal(f'the matcher "{matcher}" can never fire: {flaw.reason}.{advice}')


def _register(editor: Editor, request: Request, event: str) -> None:
    template = request.template
    editor.put_back(
        [hook for hook in editor.disabled_hooks if hook.event == event and editor.template_of(hook) == template.name]
    )
    ours = (hook for hook in editor.source.hooks if hook.event == event and editor.template_of(hook) == template.name)
    present = next((hook for hook in ours if not hook.dropped_by), None)
    registrations = editor.record.templates[template.name]["events"]
    known = registrations.get(event)
    # A further event starts with the options that the template has here already.
    earlier = known or next(iter(registrations.values()), None)
    options = dict(earlier.get("options", {})) if earlier else {}
    options.pop(DEFERRED_ONLY, None)
    options.update(request.options)
    defaults = template.defaults_on(event)
    action = render_action(editor, template, options)
    registration: Registration = {"runs": what_runs(action)}
    if present and not request.options and (not known or known["runs"] != what_runs(present.handler)):
        # The user wrote this command, or its options are no longer on record.
        action = {}
    handler = (present.handler if present else action | defaults.get("handler", {})) | action | _fields(request)
    handler = {key: value for key, value in handler.items() if value is not None}
    matcher = present.matcher if present else defaults.get("matcher")
    if request.matcher is not None:
        matcher = request.matcher or None
    if not present or request.matcher:
        check_matcher(EVENTS[event], matcher)
    check_handler(handler)
    if present:
        editor.change(present, matcher, handler)
    else:
        editor.register(event, group_of(matcher, handler))
    registrations[event] = registration | {"options": options} if options else registration


def _fields(request: Request) -> dict[str, Any]:
    fields = dict(request.fields)
    if "async" in fields and request.template.manifest.get("background"):
        fields["asyncRewake"] = fields.pop("async")
    return fields
