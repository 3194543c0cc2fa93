"""The rules, in a module for each subject. A module's docstring heads its part of the manual."""

MODULES = (
    "settings.json_text",
    "settings.structure",
    "settings.keys",
    "settings.permissions",
    "settings.placement",
    "settings.layers",
    "settings.sandbox",
    "settings.configuration",
    "hooks.matchers",
    "hooks.conditions",
    "hooks.handlers",
    "hooks.exec_form",
    "hooks.overlaps",
    "hooks.windows",
    "hooks.installed",
    "scripts.paths",
    "scripts.environment",
    "scripts.files",
    "scripts.inputs",
    "scripts.answers",
    "scripts.refusals",
    "trials.results",
    "trials.timing",
)
"""In the order in which they run. Trial runs come last, so that they can leave out what reading has explained."""
