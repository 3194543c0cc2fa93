"""The rules, in a module for each subject.

The first line of a module's docstring is the heading of its rules in the manual. Modules with the
same first line share that heading.
"""

MODULES = (
    "settings.json_text",
    "settings.structure",
    "settings.keys",
    "settings.permissions",
    "settings.permission_lists",
    "settings.placement",
    "settings.layers",
    "settings.sandbox",
    "settings.configuration",
    "hooks.matchers",
    "hooks.matcher_coverage",
    "hooks.conditions",
    "hooks.handlers",
    "hooks.http",
    "hooks.worktrees",
    "hooks.exec_form",
    "hooks.overlaps",
    "hooks.windows",
    "hooks.installed",
    "scripts.paths",
    "scripts.portability",
    "scripts.variables",
    "scripts.programs",
    "scripts.exports",
    "scripts.files",
    "scripts.interpreters",
    "scripts.unregistered",
    "scripts.fields",
    "scripts.inputs",
    "scripts.answers",
    "scripts.messages",
    "scripts.refusals",
    "scripts.blocking",
    "scripts.loops",
    "trials.results",
    "trials.timing",
)
"""In the order in which they run.

Trial runs come last, so that they can leave out what the other rules have already explained.
"""
