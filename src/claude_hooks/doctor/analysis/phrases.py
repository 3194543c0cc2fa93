"""The English words that rules go by, where a script's structure cannot tell what its author meant.

They only add to what structure shows. A guard that is known by its structure is known in any
language. Each entry in the lists is a regex.
"""

import re

# A message that opens with one of these claims that a call has been stopped, whatever the code
# does next.
_CLAIMS_OF_A_BLOCK = ("BLOCKED", "DENIED", "Blocked", "Denied", "Refused", "Refusing")
# Anywhere in a message, these object to what Claude is doing.
_OBJECTIONS = (
    "blocked",
    "blocking",
    "denied",
    "deny",
    r"refus\w+",
    r"reject\w*",
    r"forbid\w*",
    "prohibited",
    "disallowed",
    "not allowed",
    "not permitted",
    "must not",
    "do not",
    "protected",
    "off.limits",
    "dangerous",
    "destructive",
)
# After these, such a word says the opposite, or quotes an error of the system.
_NEGATIONS = ("non-", "not ", "permission ", "would be ")
# These give Claude something to do, which is of use only if Claude is told.
_INSTRUCTIONS = ("fix", "first", "before", "instead")
# A message that opens with one of these is meant to be read, and not to stop anything.
_WARNINGS = ("warn", "caution", "⚠", "remind", "claude[:,]")
# These are about the hook's own tools or input, and so are no verdict on the call.
_OWN_TROUBLES = (
    "not found",
    "not installed",
    "not set",
    "not available",
    "is required",
    "requires",
    "no input",
    "unexpected",
    "could not",
    "couldn't",
    "unable to",
    "failed to",
    r"pars\w+",
    "usage",
    "stdin",
    r"skip\w*",
    "jq",
    r"(?<!\.)json",
)


def _any_of(phrases: tuple[str, ...]) -> str:
    return f"(?:{'|'.join(phrases)})"


def claims_a_block(text: str) -> bool:
    """It may come after a symbol, or after a name in brackets."""
    return bool(re.match(rf"\W*(?:\[.*?\] *)?{_any_of(_CLAIMS_OF_A_BLOCK)}", text))


def objects(text: str) -> bool:
    not_negated = "".join(f"(?<!{word})" for word in _NEGATIONS)
    return bool(re.search(rf"(?i){not_negated}\b{_any_of(_OBJECTIONS)}\b", text))


def instructs(text: str) -> bool:
    return bool(re.search(rf"(?i)\b{_any_of(_INSTRUCTIONS)}\b", text))


def warns(text: str) -> bool:
    return bool(re.match(rf"(?i)\W*{_any_of(_WARNINGS)}", text))


def tells_of_own_trouble(text: str) -> bool:
    return bool(re.search(rf"(?i)\b{_any_of(_OWN_TROUBLES)}\b", text))
