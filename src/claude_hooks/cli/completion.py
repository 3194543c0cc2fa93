"""What the shell offers for a half-typed word."""

import contextlib

from claude_hooks.errors import Refusal
from claude_hooks.settings.places import Machine, Places


def templates(incomplete: str) -> list[str]:
    from claude_hooks.install.catalogue import template_folders

    return [name for name in template_folders(Places.find(Machine.detect())) if name.startswith(incomplete)]


def hooks(incomplete: str) -> list[tuple[str, str]]:
    from claude_hooks.install.scope import scopes_of
    from claude_hooks.report.terminal import one_line
    from claude_hooks.settings.setup import Setup

    offered = {}
    with contextlib.suppress(Refusal):
        for scope in scopes_of(Setup(Places.find(Machine.detect()))):
            for hook in scope.hooks:
                template = scope.template_of(hook)
                offered[hook.id] = one_line(f"{hook.event} {template or hook.action}", 60)
                offered |= {template: "template"} if template else {}
    return [(word, text) for word, text in offered.items() if word.startswith(incomplete) and word.isprintable()]


def keys(incomplete: str) -> list[str]:
    from claude_hooks.spec.keys import KEYS

    return [name for name in KEYS if name.startswith(incomplete)]
