"""What the shell offers for a half-typed word."""

from claude_hooks.settings.places import Machine, Places


def templates(incomplete: str) -> list[str]:
    from claude_hooks.install.templates.catalogue import template_folders

    names = template_folders(Places.find(Machine.detect()))
    return [name for name in names if name.startswith(incomplete)]


def hooks(incomplete: str) -> list[tuple[str, str]]:
    """Each name or id, with the text that the shell shows beside it."""
    from claude_hooks.install.naming import unambiguous_script_names
    from claude_hooks.install.scope import readable_scopes
    from claude_hooks.report.hooks import short_action
    from claude_hooks.report.terminal import one_line
    from claude_hooks.settings.setup import Setup

    scopes = readable_scopes(Setup(Places.find(Machine.detect())), lambda _: None)
    offered = dict.fromkeys(unambiguous_script_names(scopes), "script")
    for scope in scopes:
        for hook in scope.hooks:
            template = scope.template_of(hook)
            name = template or short_action(hook, width=40)
            offered[hook.id] = one_line(f"{hook.event} {name}", width=60)
            if template:
                offered[template] = "template"
    words = [word for word in offered if word.startswith(incomplete) and word.isprintable()]
    return [(word, offered[word]) for word in words]


def keys(incomplete: str) -> list[str]:
    from claude_hooks.spec.keys import KEYS

    return [name for name in KEYS if name.startswith(incomplete)]
