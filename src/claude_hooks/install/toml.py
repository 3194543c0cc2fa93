"""Reading TOML files, and changing them without losing what their owner wrote."""

import re
from collections.abc import Iterator, MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from claude_hooks.errors import CommandError
from claude_hooks.files import Files, decode
from claude_hooks.jsontext.document import dotted
from claude_hooks.settings.violations import check
from claude_hooks.spec.schema import Schema

_DEEPEST = 30


def read_toml(files: Files, path: Path, schema: Schema | None = None) -> dict[str, Any]:
    """Empty if there is no such file. The result is shared, so it must not be changed."""
    content = files.read(path)
    if not content:
        return {}
    try:
        data: dict[str, Any] | None = _parse(content.data)
    except ValueError as error:
        advice = ". It has a merge conflict: keep either side" if b"<<<<<<< " in content.data else ""
        raise CommandError(f"{path}: not valid TOML: {error}{advice}") from None
    except RecursionError:
        data = None
    if data is None or _is_too_deep(data):
        raise CommandError(f"{path}: the values are nested more than {_DEEPEST} levels deep")
    if schema:
        require(data, schema, path)
    return data


def _is_too_deep(data: dict[str, Any]) -> bool:
    """Dotted keys nest without any bracket, so the parser itself sets no limit."""
    level: list[Any] = [data]
    for _ in range(_DEEPEST):
        tables = [value.values() if isinstance(value, dict) else value for value in level]
        level = [item for table in tables for item in table if isinstance(item, dict | list)]
    return bool(level)


@lru_cache(8)
def _parse(data: bytes) -> dict[str, Any]:
    # Ten times as fast as tomlkit, which is needed only to keep the layout in an edit.
    import tomllib

    return tomllib.loads(decode(data).text.replace("\r\n", "\n"))


def require(data: dict[str, Any], schema: Schema, path: Path) -> None:
    for violation in check(data, schema, (), "setting", False):
        raise CommandError(
            f"{path}: {violation.message}" + (f" (at {dotted(violation.path)})" if len(violation.path) > 1 else "")
        )


def edited(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """`text`, which holds `old`, changed to hold `new`."""
    import tomllib

    import tomlkit

    document = tomlkit.parse(text.replace("\r\n", "\n"))
    comments = list(_comments(document))
    _sync(document, old, new)
    result = _with_comments(tomlkit.dumps(document).rstrip("\n") + "\n", comments, text.splitlines())
    result = _with_headings_in_place(result, text.replace("\r\n", "\n"))
    if tomllib.loads(result) != new:
        raise CommandError(
            "a table of claude-hooks.toml is written in a way that cannot be edited; give each its own [header]"
        )
    return result.replace("\n", "\r\n") if "\r\n" in text else result


def _comments(item: Any) -> Iterator[str]:
    """In a tomlkit item, and in all that it holds."""
    from tomlkit.container import Container
    from tomlkit.items import AoT, Array, Table, Whitespace

    if isinstance(item, Container):
        for _, inner in item.body:
            yield from _comments(inner)
    elif not isinstance(item, Whitespace):
        if item.trivia.comment:
            yield item.trivia.comment.rstrip()
        if isinstance(item, Table):
            yield from _comments(item.value)
        elif isinstance(item, AoT):
            for table in item.body:
                yield from _comments(table)
        elif isinstance(item, Array):
            yield from re.findall(r"""(?m)(?:^|["'\[,\d])\s+(#[^\n"']*)$""", item.as_string())


def _with_comments(text: str, comments: list[str], old_lines: list[str]) -> str:
    """A comment goes with the table that it stands in or after. Put each back, before the next header that is left."""
    lines = text.splitlines()
    for comment in comments:
        if comment in text:
            continue
        old_place = next((number for number, line in enumerate(old_lines) if comment in line), len(old_lines))
        headers = (line for line in old_lines[old_place + 1 :] if line.startswith("[") and line in lines)
        header = next(headers, None)
        lines.insert(lines.index(header) if header else len(lines), comment)
    return "\n".join(lines) + "\n" if len(lines) != len(text.splitlines()) else text


def _with_headings_in_place(text: str, old_text: str) -> str:
    """tomlkit gives a comment above a header to the table before it, and puts new tables between the two."""
    for comment, header in re.findall(r"(?m)\n\n((?:#.*\n)+)(\[.*\n)", old_text):
        if comment + header in text or text.count(f"\n{comment}") != 1 or text.count(f"\n{header}") != 1:
            continue
        text = re.sub(rf"\n+{re.escape(comment)}\n*", "\n\n", text)
        text = text.replace(f"\n{header}", f"\n{comment}{header}")
    return text.rstrip("\n") + "\n"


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
