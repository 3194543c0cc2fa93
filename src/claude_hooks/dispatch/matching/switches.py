"""The settings that switch hooks off, and the hooks that each of them spares."""

from typing import NamedTuple

from claude_hooks.settings.source import Source

_DISABLE_ALL = "disableAllHooks"
_MANAGED_ONLY = "allowManagedHooksOnly"
_PLUGINS_ONLY = "strictPluginOnlyCustomization"


class Switch(NamedTuple):
    key: str
    source: Source
    """The file that sets it."""

    def spares(self, source: Source) -> bool:
        """Whether the hooks in `source` run all the same."""
        if self.key == _DISABLE_ALL and self.source.layer == "managed":
            return False
        if source.layer == "managed":
            return True
        if source.plugin is None:
            return False
        return self.key == _PLUGINS_ONLY or source.plugin.enabled_in == "managed"


def switches_in_force(layers: list[Source]) -> list[Switch]:
    managed = [source for source in layers if source.layer == "managed" and not source.dropped_by]
    return [*_disable_all(layers), *_locks(managed, _MANAGED_ONLY), *_locks(managed, _PLUGINS_ONLY)]


def _disable_all(layers: list[Source]) -> list[Switch]:
    if not any(source.settings.get(_DISABLE_ALL) for source in layers):
        return []
    from claude_hooks.settings.merging import hook_switch

    source = hook_switch(layers)
    if source and source.settings[_DISABLE_ALL]:
        return [Switch(_DISABLE_ALL, source)]
    return []


def _locks(managed: list[Source], key: str) -> list[Switch]:
    # Values are taken as written, because an invalid value of a lock counts as locked.
    setters = [source for source in managed if source.value.get(key) is not None]
    if not setters:
        return []
    last_value = setters[-1].value[key]
    if key == _PLUGINS_ONLY and isinstance(last_value, list):
        return [Switch(key, source) for source in setters if _lists_hooks(source.value[key])]
    if last_value is False:
        return []
    return [Switch(key, setters[-1])]


def _lists_hooks(value: object) -> bool:
    return isinstance(value, list) and "hooks" in value
