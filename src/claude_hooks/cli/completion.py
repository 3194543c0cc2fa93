"""What the shell offers for a half-typed word."""

from claude_hooks.settings.places import Machine, Places


def templates(incomplete: str) -> list[str]:
    from claude_hooks.install.templates.catalogue import template_folders

    return [name for name in template_folders(Places.find(Machine.detect())) if name.startswith(incomplete)]


def hooks(incomplete: str) -> list[tuple[str, str]]:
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
            offered[hook.id] = one_line(f"{hook.event} {template or short_action(hook, 40)}", 60)
            offered |= {template: "template"} if template else {}
    return [(word, text) for word, text in offered.items() if word.startswith(incomplete) and word.isprintable()]


def keys(incomplete: str) -> list[str]:
    from claude_hooks.spec.keys import KEYS

    return [name for name in KEYS if name.startswith(incomplete)]
