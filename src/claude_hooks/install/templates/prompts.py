"""The prompt of a prompt template, and the options that can be read back from it."""

import re
from collections.abc import Collection, Mapping

_PLACEHOLDER = r"\{([\w-]+)\}"


def filled(pattern: str, texts: Mapping[str, str]) -> str:
    return re.sub(_PLACEHOLDER, lambda match: texts.get(match[1], match[0]), pattern).strip()


def texts_in(prompt: str, pattern: str, options: Collection[str]) -> dict[str, str] | None:
    """The text of each option, if the prompt is this pattern filled in."""
    pieces = re.split(_PLACEHOLDER, pattern.strip())
    names = []
    regex = re.escape(pieces[0])
    # After the first piece, the names of placeholders and literal texts alternate.
    for name, literal in zip(pieces[1::2], pieces[2::2], strict=True):
        if name in options:
            names.append(name)
            regex += "(.*?)"
        else:
            regex += re.escape(f"{{{name}}}")
        regex += re.escape(literal)
    if not re.sub(_PLACEHOLDER, "", pattern).strip():  # it would fit every prompt
        return None
    # An empty option at either end took the space beside it away.
    for padded in (prompt, f"{prompt} ", f" {prompt}", f"{prompt}\n"):
        if match := re.fullmatch(regex, padded, re.DOTALL):
            return dict(zip(names, match.groups(), strict=True))
    return None
