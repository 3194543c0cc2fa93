"""Reading TOML files, and changing them without losing what their owner wrote."""

import re
from collections.abc import Iterator, Mapping, MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from claude_hooks.errors import CommandError
from claude_hooks.files import Files, decode
from claude_hooks.jsontext.document import dotted
from claude_hooks.settings.violations import check
from claude_hooks.spec.schema import Schema

_DEEPEST = 30
_LONGEST_INLINE_LIST = 80
_COMMENT_IN_ARRAY = r"""(?m)(?:^|["'\[,\d])\s+(#[^\n"']*)$"""
_COMMENT_ABOVE_HEADER = r"(?m)\n\n((?:#.*\n)+)(\[.*\n)"


def read_toml(files: Files, path: Path, schema: Schema | None = None) -> dict[str, Any]:
    """Empty if there is no such file. The result is shared, so it must not be changed."""
    content = files.read(path)
    if not content:
        return {}
    try:
        data: dict[str, Any] | None = _parse(content.data)
    except ValueError as error:
        message = f"{path}: not valid TOML: {error}"
        if b"<<<<<<< " in content.data:
            message += ". It has a merge conflict: keep either side"
        raise CommandError(message) from None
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
        items: list[Any] = []
        for container in level:
            items += container.values() if isinstance(container, dict) else container
        level = [item for item in items if isinstance(item, dict | list)]
    return bool(level)


@lru_cache(8)
def _parse(data: bytes) -> dict[str, Any]:
    # Ten times as fast as tomlkit, which is needed only to keep the layout in an edit.
    import tomllib

    return tomllib.loads(decode(data).text.replace("\r\n", "\n"))


def require(data: dict[str, Any], schema: Schema, path: Path) -> None:
    violations = check(data, schema, (), "setting", drops_file=False)
    if not violations:
        return
    violation = violations[0]
    message = f"{path}: {violation.message}"
    if len(violation.path) > 1:
        message += f" (at {dotted(violation.path)})"
    raise CommandError(message)


def edited(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """`text`, which holds `old`, changed to hold `new`."""
    import tomllib

    import tomlkit

    old_text = text.replace("\r\n", "\n")
    document = tomlkit.parse(old_text)
    comments = list(_comments(document))
    _sync(document, old, new)
    result = tomlkit.dumps(document).rstrip("\n") + "\n"
    result = _with_comments(result, comments, text.splitlines())
    result = _with_headings_in_place(result, old_text)
    if tomllib.loads(result) != new:
        raise CommandError(
            "a table of claude-hooks.toml is written in a way that cannot be edited; "
            "give each its own [header]"
        )
    if "\r\n" in text:
        return result.replace("\n", "\r\n")
    return result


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
            yield from re.findall(_COMMENT_IN_ARRAY, item.as_string())


def _with_comments(text: str, comments: list[str], old_lines: list[str]) -> str:
    """Put back the comments that were deleted with the table that they stood in or after."""
    lost = [comment for comment in comments if comment not in text]
    if not lost:
        return text
    lines = text.splitlines()
    for comment in lost:
        lines.insert(_line_for_comment(comment, old_lines, lines), comment)
    return "\n".join(lines) + "\n"


def _line_for_comment(comment: str, old_lines: list[str], lines: list[str]) -> int:
    """That of the first header which followed the comment and is still there, or else the end."""
    is_past_comment = False
    for line in old_lines:
        if is_past_comment and line.startswith("[") and line in lines:
            return lines.index(line)
        if comment in line:
            is_past_comment = True
    return len(lines)


def _with_headings_in_place(text: str, old_text: str) -> str:
    """Keep a comment above its header.

    tomlkit gives such a comment to the table before it, and puts new tables between the two.
    """
    for comment, header in re.findall(_COMMENT_ABOVE_HEADER, old_text):
        are_unique = text.count(f"\n{comment}") == 1 and text.count(f"\n{header}") == 1
        if are_unique and comment + header not in text:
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


def with_renamed_items(text: str, table: str, renamed: Mapping[str, str | None]) -> str:
    """Rename or delete strings in the lists below a table. Each keeps its line and comment."""
    import tomlkit

    document = tomlkit.parse(text)
    _rename_items(document[table], renamed)
    return tomlkit.dumps(document)


def _rename_items(value: Any, renamed: Mapping[str, str | None]) -> None:
    if isinstance(value, dict):
        for item in value.values():
            _rename_items(item, renamed)
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        for index, name in reversed(list(enumerate(value))):
            if name not in renamed:
                continue
            if renamed[name] is None or renamed[name] in value:
                del value[index]
            else:
                value[index] = renamed[name]


def _laid_out(value: Any) -> Any:
    """Long values take several lines, so that a diff of them can be read."""
    import tomlkit

    if isinstance(value, dict):
        return {key: _laid_out(item) for key, item in value.items()}
    if isinstance(value, list) and len(repr(value)) > _LONGEST_INLINE_LIST:
        lines = tomlkit.array()
        lines.extend(value)
        return lines.multiline(True)
    if isinstance(value, str) and _suits_literal_string(value):
        return tomlkit.string(value, literal=True, multiline="\n" in value)
    return value


def _suits_literal_string(text: str) -> bool:
    """Whether single quotes would save escaping double ones, and can hold the text."""
    if '"' not in text or "'" in text:
        return False
    # TOML drops a line break that directly follows the opening quotes.
    return not text.startswith("\n") and text.replace("\n", "").isprintable()
