"""Reading TOML files, and changing them without losing what their owner wrote."""

from collections.abc import MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from claude_hooks.errors import Refusal
from claude_hooks.files import Files, decode
from claude_hooks.jsontext.document import dotted
from claude_hooks.settings.faults import check
from claude_hooks.spec.schema import Schema


def read_toml(files: Files, path: Path, schema: Schema | None = None) -> dict[str, Any]:
    """Empty if there is no such file. The result is shared, so it must not be changed."""
    content = files.read(path)
    if not content:
        return {}
    try:
        data = _parse(content.data)
    except ValueError as error:
        raise Refusal(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise Refusal(f"{path}: the values are nested too deeply") from None
    if schema:
        require(data, schema, path)
    return data


@lru_cache(8)
def _parse(data: bytes) -> dict[str, Any]:
    # Ten times as fast as tomlkit, which is needed only to keep the layout in an edit.
    import tomllib

    return tomllib.loads(decode(data).text.replace("\r\n", "\n"))


def require(data: dict[str, Any], schema: Schema, path: Path) -> None:
    for fault in check(data, schema, (), "setting", False):
        raise Refusal(f"{path}: {fault.message}" + (f" (at {dotted(fault.path)})" if len(fault.path) > 1 else ""))


def edited(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """`text`, which holds `old`, changed to hold `new`."""
    import tomllib

    import tomlkit

    document = tomlkit.parse(text.replace("\r\n", "\n"))
    _sync(document, old, new)
    result = tomlkit.dumps(document).rstrip("\n") + "\n"
    if tomllib.loads(result) != new:
        raise Refusal(
            "a table of claude-hooks.toml is written in a way that cannot be edited; give each its own [header]"
        )
    return result.replace("\n", "\r\n") if "\r\n" in text else result


def _sync(table: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _sync(table[key], old[key], value)
        elif key not in old or old[key] != value:
            table[key] = _laid_out(value)


def _laid_out(value: Any) -> Any:
    """Long values take several lines, so that a diff of them can be read."""
    import tomlkit

    if isinstance(value, dict):
        return {key: _laid_out(item) for key, item in value.items()}
    if isinstance(value, list) and len(repr(value)) > 80:
        lines = tomlkit.array()
        lines.extend(value)
        return lines.multiline(True)
    if isinstance(value, str) and '"' in value and "'" not in value and value.replace("\n", "").isprintable():
        return tomlkit.string(value, literal=True, multiline="\n" in value) if value[0] != "\n" else value
    return value
