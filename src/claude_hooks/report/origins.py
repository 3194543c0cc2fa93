"""Merged settings, with the file that each value comes from."""

import json
from typing import Any

from claude_hooks.jsontext.document import JsonPath, dotted, lookup
from claude_hooks.report import secrets
from claude_hooks.report.terminal import Part, Styled, one_line, say_table
from claude_hooks.settings.merging import Origin
from claude_hooks.settings.places import Places
from claude_hooks.settings.source import Source


def mask_at(settings: Any, path: JsonPath, value: Any) -> Any:
    """`value` is what `settings` has at `path`."""
    if "args" in path[-2:]:
        # An argument is masked by the words before it, so its whole handler is masked.
        handler_path = path[:-1] if path[-1] == "args" else path[:-2]
        handler = secrets.mask_value(lookup(settings, handler_path))
        return lookup(handler, path[len(handler_path) :])
    keys = [key for key in path if isinstance(key, str)]
    *_, parent, name = ["", "", *keys]
    return secrets.mask_value(value, name, parent)


def origin_json(origin: Origin) -> dict[str, Any]:
    overrides = [_value_json(source, origin.path, value) for source, value in origin.overrides]
    return {
        "key": dotted(origin.path),
        **_value_json(origin.source, origin.written_at, origin.value),
        "overrides": overrides,
    }


def _value_json(source: Source, written_at: JsonPath, value: Any) -> dict[str, Any]:
    line, column = source.position(written_at)
    return {
        "value": mask_at(source.value, written_at, value),
        "layer": source.layer,
        "file": str(source.path),
        "line": line,
        "column": column,
    }


def say_origins(places: Places, origins: list[Origin]) -> None:
    def row(source: Source, written_at: JsonPath, label: str, value: Any) -> list[Part]:
        line, _ = source.position(written_at)
        where = one_line(f"{places.show(source.path)}:{line}")
        text = json.dumps(mask_at(source.value, written_at, value), ensure_ascii=False)
        return [Styled(source.layer, "cyan"), Styled(where, "dim"), f"{label} {text}"]

    rows = []
    for origin in origins:
        label = f"{one_line(dotted(origin.path))} ="
        rows.append(row(origin.source, origin.written_at, label, origin.value))
        for source, value in origin.overrides:
            rows.append(row(source, origin.path, "  overridden:", value))
    say_table(rows)
