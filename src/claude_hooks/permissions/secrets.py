"""Credentials that "don't ask again" has saved along with a command."""

import re
from functools import lru_cache

from claude_hooks.permissions.rules import Rule
from claude_hooks_runtime import credentials

_NO_VALUE = r"\W*(?:\*|\$)|\W*$"
"""A wildcard or a variable, where the credential would stand."""


def holds_secret(rule: Rule) -> bool:
    return _has_credential((rule.pattern or "").removesuffix(":*"))


@lru_cache(4096)
def _has_credential(text: str) -> bool:
    return any(not re.match(_NO_VALUE, text[start:end]) for start, end in credentials.spans(text))
