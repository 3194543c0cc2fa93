"""A request to add a template, and what it makes of a handler's options and fields."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from claude_hooks.install.editor import Editor, check_handler
from claude_hooks.install.templates import generated
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.commands import TemplateCommand
from claude_hooks.install.templates.handlers import prompt_for, with_command
from claude_hooks.install.templates.options import ListEdit, changed, with_values
from claude_hooks.settings.source import Hook
from claude_hooks_runtime.hook import DEFERRED_ONLY


class Request(NamedTuple):
    """What is left out keeps its installed value, or else the template's default."""

    template: Template
    events: tuple[str, ...] = ()
    matcher: str | None = None
    """An empty one takes the matcher away."""
    fields: Mapping[str, Any] = {}
    """Of the handler; None takes one away."""
    options: Mapping[str, Any] = {}
    """Each a new value, or a `ListEdit`."""

    def matcher_or(self, current: str | None) -> str | None:
        if self.matcher is None:
            return current
        if self.matcher == "":
            return None
        return self.matcher

    def without_filters(self) -> "Request":
        fields = {key: value for key, value in self.fields.items() if key != "if"}
        return self._replace(matcher=None, fields=fields)


def new_handler(editor: Editor, request: Request, model: Hook | None) -> dict[str, Any]:
    """A handler with the options of `model`, or else the defaults, changed as requested."""
    template = request.template
    values = _option_values(editor, template, model)
    requested = _requested_values(request, values)
    if template.has_prompt:
        return _with_prompt({}, template, values | requested)
    if model and (command := editor.command_of(model)):
        command = _with_options(command, template, requested)
    else:
        command = _new_command(editor, template, values | requested)
    return with_command(editor, {}, command, template)


def changed_handler(editor: Editor, request: Request, hook: Hook) -> dict[str, Any]:
    """The hook's handler, with its options changed as requested."""
    template = request.template
    values = _option_values(editor, template, hook)
    requested = _requested_values(request, values)
    _note_dropped_values(editor, request, values, requested)
    if template.has_prompt:
        return _with_prompt(hook.handler, template, values | requested)
    if old_command := editor.command_of(hook):
        command = _with_options(old_command, template, requested)
        if command == old_command:
            return hook.handler
    else:  # It was installed when the template had a prompt.
        command = _new_command(editor, template, values | requested)
    return with_command(editor, hook.handler, command, template)


def with_fields(handler: dict[str, Any], request: Request) -> dict[str, Any]:
    fields = dict(request.fields)
    if "async" in fields and request.template.manifest.get("background"):
        fields["asyncRewake"] = fields.pop("async")
    handler = {key: value for key, value in (handler | fields).items() if value is not None}
    check_handler(handler)
    return handler


def _option_values(editor: Editor, template: Template, hook: Hook | None) -> dict[str, Any]:
    """The value of each option in the hook, or else its default."""
    options = template.options
    if hook and (command := editor.command_of(hook)):
        return {name: option.value_in(command.arguments) for name, option in options.items()}
    values = {name: option.default for name, option in options.items()}
    if hook and (prompt := editor.prompt_of(hook)):
        for name, text in prompt.texts.items():
            if name in options:
                values[name] = options[name].parse([text])
    return values


def _requested_values(request: Request, values: dict[str, Any]) -> dict[str, Any]:
    """The new values of the options that the request names."""
    return {name: changed(values[name], setting) for name, setting in request.options.items()}


def _with_prompt(
    handler: dict[str, Any], template: Template, values: dict[str, Any]
) -> dict[str, Any]:
    return handler | {"type": "prompt", "prompt": prompt_for(template, values)}


def _new_command(editor: Editor, template: Template, values: dict[str, Any]) -> TemplateCommand:
    script = editor.own_folder / generated.script_name(template.name)
    return _with_options(TemplateCommand(template.name, script), template, values)


def _with_options(
    command: TemplateCommand, template: Template, values: dict[str, Any]
) -> TemplateCommand:
    # A handler that the user asks for does all of the template's work.
    kept = [argument for argument in command.arguments if argument.name != DEFERRED_ONLY]
    return command._replace(arguments=with_values(kept, template.options, values))


def _note_dropped_values(
    editor: Editor, request: Request, old: dict[str, Any], new: dict[str, Any]
) -> None:
    for name, setting in request.options.items():
        for loss in _describe_losses(name, setting, old[name], new[name]):
            note = f"{request.template.name}: {loss}"
            if note not in editor.plan.notes:
                editor.plan.notes.append(note)


def _describe_losses(name: str, setting: Any, old: Any, new: Any) -> Iterator[str]:
    """What a setting takes out of an option, or was asked to take out in vain."""
    removed = setting.removed if isinstance(setting, ListEdit) else []
    for item in removed:
        if item not in old:
            yield f'{name} does not hold "{item}", so there is nothing to take out'
    if isinstance(old, list):
        yield from _describe_dropped_items(name, old, new, is_intended=bool(removed))
    elif isinstance(old, str) and old not in ("", new):
        yield f'{name} is no longer "{old}"'


def _describe_dropped_items(
    name: str, old: list[str], new: list[str], is_intended: bool
) -> Iterator[str]:
    dropped = ", ".join(f'"{item}"' for item in old if item not in new)
    if not dropped:
        return
    if is_intended:
        yield f"{name} no longer holds {dropped}"
    else:
        yield f"{name} no longer holds {dropped}; --set {name}+=ITEM adds to the list instead"
