"""The layers merged as the client merges them, and where each merged value comes from."""

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from deepmerge import STRATEGY_END, Merger

from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.source import Source
from claude_hooks.spec.keys import (
    ENTRIES_TAKEN_WHOLE,
    KEYS,
    MERGED_IN_ANY_SCOPE,
    PROJECT_CANNOT_UNDO,
    STRICTEST_WINS,
    TAKEN_WHOLE,
)

MISSING: Any = object()


class LayerValue(NamedTuple):
    """What one layer holds at a path."""

    source: Source
    value: Any


class Origin(NamedTuple):
    path: JsonPath
    value: Any
    source: Source
    written_at: JsonPath
    overrides: list[LayerValue]
    """The other layers that have a value here, from the highest down."""


def merge(sources: list[Source]) -> dict[str, Any]:
    """`sources` go from the lowest layer to the highest."""
    layers = [counted_settings(source) for source in sources]
    merged: dict[str, Any] = {}
    for layer in layers:
        # deepmerge changes both of its inputs.
        _MERGER.merge(merged, copy.deepcopy(layer))
    for name, order in STRICTEST_WINS.items():
        if values := [layer[name] for layer in layers if name in layer]:
            merged[name] = min(values, key=order.index)
    for name in PROJECT_CANNOT_UNDO:
        if source := _deciding(sources, name):
            merged[name] = source.settings[name]
    return merged


def hook_switch(sources: list[Source]) -> Source | None:
    """The layer whose `disableAllHooks` counts."""
    return _deciding(sources, "disableAllHooks")


def _deciding(sources: list[Source], name: str) -> Source | None:
    """The highest layer that sets the key, unless it is a project that undoes the user's choice."""
    protected = PROJECT_CANNOT_UNDO[name]
    deciding: Source | None = None
    for source in sources:
        if name not in source.settings:
            continue
        is_protected = deciding is not None and deciding.settings[name] == protected
        if is_protected and source.layer == "project" and source.settings[name] != protected:
            continue
        deciding = source
    return deciding


def counted_settings(source: Source) -> dict[str, Any]:
    """A layer's settings in the form that is merged, without the keys that its scope ignores."""
    return {
        name: _normalised(name, value)
        for name, value in source.settings.items()
        if name not in KEYS or name in MERGED_IN_ANY_SCOPE or KEYS[name].counts_in(source.layer)
    }


def _normalised(name: str, value: Any) -> Any:
    if name == "env":
        return {variable: javascript_text(text) for variable, text in value.items()}
    if name == "attribution" and value is True:
        return {}
    if name == "attribution" and value is False:
        return {"commit": "", "pr": "", "sessionUrl": False}
    if name == "permissions" and value.get("defaultMode") == "manual":
        return value | {"defaultMode": "default"}
    return value


def javascript_text(value: Any) -> str:
    """JavaScript's `String(value)`, which is what a hook finds in its environment."""
    if isinstance(value, list):
        return ",".join("" if item is None else javascript_text(item) for item in value)
    if isinstance(value, dict):
        return "[object Object]"
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _is_taken_whole(path: list[Any] | JsonPath) -> bool:
    if len(path) == 1:
        return path[0] in TAKEN_WHOLE
    if len(path) == 2:
        return path[0] in ENTRIES_TAKEN_WHOLE
    return False


def _join_lists(merger: Merger, path: list[Any], lower: list[Any], higher: list[Any]) -> list[Any]:
    if _is_taken_whole(path):
        return higher
    unique = {_item_identity(item): item for item in lower + higher}
    return list(unique.values())


def _item_identity(item: Any) -> object:
    """The client compares objects by identity, so only plain values count as repeats."""
    if isinstance(item, dict | list):
        return id(item)
    return type(item), item


def _join_objects(
    merger: Merger, path: list[Any], lower: dict[str, Any], higher: dict[str, Any]
) -> Any:
    if _is_taken_whole(path):
        return higher
    return STRATEGY_END  # Leaves it to the next strategy.


_MERGER = Merger(
    type_strategies=[(list, [_join_lists]), (dict, [_join_objects, "merge"])],
    fallback_strategies=["override"],
    type_conflict_strategies=["override"],
)


def origins(
    sources: list[Source], merged: dict[str, Any], under: JsonPath = ()
) -> Iterator[Origin]:
    """Each plain value and list item of the merged settings, at or below a path."""
    if lookup(merged, under, MISSING) is MISSING:
        return
    layers = [LayerValue(source, counted_settings(source)) for source in sources]
    start = _merged_part(under)
    for origin in _origins_below(start, lookup(merged, start), layers):
        if origin.path[: len(under)] == under:
            yield origin
        elif under[: len(origin.path)] == origin.path:
            rest = under[len(origin.path) :]
            value = lookup(origin.value, rest)
            yield Origin(under, value, origin.source, origin.written_at + rest, overrides=[])


def _merged_part(path: JsonPath) -> JsonPath:
    """The path as far as layers are merged along it.

    A list item, or a value that is taken whole, has one origin for all that is in it.
    """
    for steps, key in enumerate(path):
        if isinstance(key, int) or _is_taken_whole(path[:steps]):
            return path[:steps]
    return path


def _origins_below(path: JsonPath, value: Any, layers: list[LayerValue]) -> Iterator[Origin]:
    has_merged_parts = bool(value) and not _is_taken_whole(path)
    if has_merged_parts and isinstance(value, dict):
        for key, item in value.items():
            yield from _origins_below((*path, key), item, layers)
        return
    holders = _values_at(path, layers)
    if has_merged_parts and isinstance(value, list):
        yield from _item_origins(path, value, holders)
    elif holders and path:
        yield _value_origin(path, value, holders)


def _values_at(path: JsonPath, layers: list[LayerValue]) -> list[LayerValue]:
    values = [LayerValue(layer.source, lookup(layer.value, path, MISSING)) for layer in layers]
    return [holder for holder in values if holder.value is not MISSING]


def _value_origin(path: JsonPath, value: Any, holders: list[LayerValue]) -> Origin:
    """The highest layer that has the merged value, or else the highest of all."""
    agreeing = [holder for holder in holders if holder.value == value]
    winner = (agreeing or holders)[-1]
    losers = [holder for holder in reversed(holders) if holder.source is not winner.source]
    return Origin(path, value, winner.source, written_at=path, overrides=losers)


def _item_origins(path: JsonPath, items: list[Any], holders: list[LayerValue]) -> Iterator[Origin]:
    written: dict[str, list[tuple[Source, JsonPath]]] = {}
    for source, layer_items in holders:
        if not isinstance(layer_items, list):
            continue
        item_paths = _item_paths(source, path)
        for item in layer_items:
            written.setdefault(repr(item), []).append((source, item_paths.get(repr(item), path)))
    for index, item in enumerate(items):
        # Equal objects all stay in the merged list, and each takes the next place that has one.
        candidates = written[repr(item)]
        source, written_at = candidates[0]
        if len(candidates) > 1:
            del candidates[0]
        yield Origin((*path, index), item, source, written_at, overrides=[])


def _item_paths(source: Source, path: JsonPath) -> dict[str, JsonPath]:
    """Where each item first stands in the list as written, by its `repr`."""
    items = lookup(source.value, path)
    paths: dict[str, JsonPath] = {}
    if isinstance(items, list):
        for index, item in enumerate(items):
            paths.setdefault(repr(item), (*path, index))
    return paths
