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


class Origin(NamedTuple):
    path: JsonPath
    value: Any
    source: Source
    written_at: JsonPath
    overrides: list[tuple[Source, Any]]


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
    deciding, kept = None, PROJECT_CANNOT_UNDO[name]
    for source in (source for source in sources if name in source.settings):
        is_undoing = deciding and deciding.settings[name] == kept != source.settings[name]
        if not (is_undoing and source.layer == "project"):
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
    if name == "attribution" and isinstance(value, bool):
        return {} if value else {"commit": "", "pr": "", "sessionUrl": False}
    if name == "permissions" and value.get("defaultMode") == "manual":
        return value | {"defaultMode": "default"}
    return value


def javascript_text(value: Any) -> str:
    """JavaScript's `String(value)`, which is what a hook finds in its environment."""
    if isinstance(value, list):
        return ",".join("" if item is None else javascript_text(item) for item in value)
    if isinstance(value, dict):
        return "[object Object]"
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _is_taken_whole(path: list[Any] | JsonPath) -> bool:
    return bool(path) and path[0] in {1: TAKEN_WHOLE, 2: ENTRIES_TAKEN_WHOLE}.get(len(path), ())


def _join_lists(merger: Merger, path: list[Any], lower: list[Any], higher: list[Any]) -> list[Any]:
    if _is_taken_whole(path):
        return higher
    # The client compares objects by identity, so only plain values count as repeats.
    unique = {id(item) if isinstance(item, dict | list) else (type(item), item): item for item in lower + higher}
    return list(unique.values())


def _join_objects(merger: Merger, path: list[Any], lower: dict[str, Any], higher: dict[str, Any]) -> Any:
    return higher if _is_taken_whole(path) else STRATEGY_END


_MERGER = Merger([(list, [_join_lists]), (dict, [_join_objects, "merge"])], ["override"], ["override"])


def origins(sources: list[Source], merged: dict[str, Any], under: JsonPath = ()) -> Iterator[Origin]:
    """Each plain value and list item of the merged settings, at or below a path."""
    layers = [(source, counted_settings(source)) for source in sources]

    def walk(path: JsonPath, value: Any) -> Iterator[Origin]:
        holders = [(source, own) for source, layer in layers if (own := lookup(layer, path, MISSING)) is not MISSING]
        if isinstance(value, dict) and value and not _is_taken_whole(path):
            for key, item in value.items():
                yield from walk((*path, key), item)
        elif isinstance(value, list) and value and not _is_taken_whole(path):
            yield from _item_origins(path, value, holders)
        elif holders and path:
            winner = next((source for source, own in reversed(holders) if own == value), holders[-1][0])
            losers = [(source, own) for source, own in reversed(holders) if source is not winner]
            yield Origin(path, value, winner, path, losers)

    # A list item, or a value that is taken whole, has one origin for all that is in it.
    whole = next(
        (steps for steps, key in enumerate(under) if isinstance(key, int) or _is_taken_whole(under[:steps])), len(under)
    )
    if lookup(merged, under, MISSING) is MISSING:
        return
    for origin in walk(under[:whole], lookup(merged, under[:whole])):
        if origin.path[: len(under)] == under:
            yield origin
        elif under[: len(origin.path)] == origin.path:
            rest = under[len(origin.path) :]
            yield Origin(under, lookup(origin.value, rest), origin.source, origin.written_at + rest, [])


def _item_origins(path: JsonPath, items: list[Any], holders: list[tuple[Source, Any]]) -> Iterator[Origin]:
    written: dict[str, list[tuple[Source, JsonPath]]] = {}
    for source, own in holders:
        as_written = lookup(source.value, path)
        places = {
            repr(item): place
            for place, item in reversed(list(enumerate(as_written if isinstance(as_written, list) else ())))
        }
        for item in own if isinstance(own, list) else ():
            where = (*path, places[repr(item)]) if repr(item) in places else path
            written.setdefault(repr(item), []).append((source, where))
    for index, item in enumerate(items):
        candidates = written[repr(item)]
        source, where = candidates.pop(0) if len(candidates) > 1 else candidates[0]
        yield Origin((*path, index), item, source, where, [])
