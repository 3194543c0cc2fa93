"""Which names mark a credential, and which values only refer to one."""

from __future__ import annotations

from claude_hooks_runtime import credential_shapes as shapes

_SWITCHES = ("", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null")
_REFERENCE_STARTS = ("${", "$(", "#{", "%(", "op://", "os.environ", "os.getenv", "process.env.")
_SLOT_BRACKETS = ("{}", "<>", "%%", "``")  # around the slot of a template
_EVERYDAY_WORDS = ("key", "pwd", "pass", "signature")  # alone, these mark no credential
_MAX_PLACEHOLDER_LENGTH = 199


def words_of(name: str) -> list[str]:
    """`apiKey`, `API_KEY` and `--api-key` all give the same two words."""
    letters = []
    previous = ""
    for letter in name:
        if previous.islower() and letter.isupper():
            letters.append(" ")
        letters.append(letter if letter.isalnum() else " ")
        previous = letter
    return "".join(letters).lower().split()


def _significant_words(name: str) -> list[str]:
    """The words without an ending that only tells several apart, as in KEY2 or DB_PASS_PROD."""
    words = words_of(name)
    while words and (words[-1].isdigit() or words[-1] in shapes.VARIANT_WORDS):
        words.pop()
    if words:
        words[-1] = words[-1].rstrip("0123456789")
    return words


def marks_credential(name: str) -> bool:
    words = _significant_words(name)
    if not words:
        return False
    if " ".join(words[-2:]) in shapes.LAST_PAIRS:
        return True
    if _has_harmless_ending(words):
        return False
    if words[-1] in shapes.LAST_WORDS or ("api", "key") in zip(words, words[1:]):
        return True
    return any(word.endswith(shapes.STRONG_WORDS) for word in words)


def _has_harmless_ending(words: list[str]) -> bool:
    """As TOKEN_FILE, PUBLIC_KEY and `key` alone have."""
    last = words[-1]
    if last in shapes.DESCRIBING_WORDS:
        return True
    if len(words) == 1:
        return last in _EVERYDAY_WORDS
    return last in ("key", "token") and words[-2] in shapes.PUBLIC_KINDS


def is_short_name(name: str) -> bool:
    """KEY or PASS alone: a credential as a variable, but an everyday word in prose or code."""
    words = _significant_words(name)
    return words == ["pass"] or (words == ["key"] and name.isupper())


def ends_in_credential(name: str) -> bool:
    """True of DB_PASSWORD, and not of PASSWORD_ERROR, which `marks_credential` takes as well."""
    words = _significant_words(name)
    if not words:
        return False
    return words[-1] in shapes.LAST_WORDS or words[-1].endswith(shapes.STRONG_WORDS)


def is_header_list(name: str) -> bool:
    """As OTEL_EXPORTER_OTLP_HEADERS is."""
    return name.lower().endswith("headers")


def is_helper(name: str) -> bool:
    """A setting such as `apiKeyHelper`, whose command prints a credential."""
    if name == "awsCredentialExport":
        return True
    subject = name.removesuffix("Helper")
    return subject != name and (marks_credential(subject) or is_header_list(subject))


def holds_credential(name: str, value: str) -> bool:
    """Whether the name marks a credential, and the value is the thing itself."""
    return (marks_credential(name) or is_short_name(name)) and is_literal(value)


def is_literal(value: str) -> bool:
    """False for a switch, a path and a reference."""
    scheme, _, rest = value.partition(" ")
    if scheme.lower() in ("bearer", "basic", "token"):
        value = rest
    value = value.strip()
    if value.lower() in _SWITCHES or value.startswith(("~/", "./", "../")):
        return False
    if value.startswith("/") and ("." in value or value.islower()):
        return False
    return not is_reference(value)


def is_reference(value: str) -> bool:
    """A variable, a substitution or a template's slot, as opposed to the thing itself."""
    if value.startswith("${") and ":-" in value:
        # What counts is the last default, as in ${A:-${B:-default}}.
        default = value.rpartition(":-")[2].rstrip("}")
        return not default or default.startswith("${") or is_reference(default)
    if value[:1] == "$" and value[1:2] not in "{(":
        return _is_variable_name(value[1:].removeprefix("env:"))
    is_slot = value[:1] + value[-1:] in _SLOT_BRACKETS and '"' not in value
    return is_slot or value.startswith(_REFERENCE_STARTS)


def _is_variable_name(name: str) -> bool:
    """A password may start with `$` too. It then mixes both cases with other characters."""
    if len(name) == 1:
        return True
    return name.isidentifier() and (name.isupper() or name.islower() or name.isalpha())


def is_placeholder(value: str) -> bool:
    if len(value) > _MAX_PLACEHOLDER_LENGTH or "://" in value:
        return False
    lower = value.lower()
    return any(part in lower for part in shapes.PLACEHOLDER_PARTS)
