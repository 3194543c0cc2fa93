"""Stop a credential before it is written, run or sent. No message repeats it."""

from __future__ import annotations

from claude_hooks_runtime.credentials import find
from claude_hooks_runtime.hook import Answer, Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PROMPT_ADVICE = "Put it in an environment variable and name that."
_CALL_ADVICE = (
    "Read it from an environment variable, "
    "or write a placeholder such as YOUR_KEY and ask the user to fill it in."
)


def respond(call: Call) -> Answer | None:
    if call.event == "UserPromptSubmit":
        return _check_prompt(call)
    if call.file and call.values("exempt") and _is_exempt(call):
        return None
    if call.event == "PostToolUse":
        from scan_secrets_review import review

        return review(call)
    return _check_call(call)


def _check_prompt(call: Call) -> Answer | None:
    prompt = str(call.data.get("prompt", ""))
    for kind, start, _ in find(prompt):
        description = _describe(kind, prompt, start)
        problem = f"the prompt was not sent. It holds a credential ({description})."
        block = call.block(f"scan-secrets: {problem} {_PROMPT_ADVICE}")
        return block | call.answer(suppressOriginalPrompt=True)
    return None


def _check_call(call: Call) -> Answer | None:
    """Deny a new credential. Code around one that is already there may still be edited."""
    old_text = None  # read only if it is needed
    old_credentials: set[str] = set()
    for field, text in _texts(call.tool_input, "input"):
        for kind, start, end in find(text):
            if old_text is None:
                old_text = _old_text(call)
                # Searching the old text for each of thousands of credentials would be quadratic.
                old_credentials = {old_text[first:last] for _, first, last in find(old_text)}
            credential = text[start:end]
            if credential not in old_credentials and credential not in old_text:
                problem = f"`{field}` holds a credential ({_describe(kind, text, start)})."
                return call.deny(f"scan-secrets: {problem} {_CALL_ADVICE}")
            old_credentials.add(credential)
    return None


def _texts(value: object, field: str) -> Iterator[tuple[str, str]]:
    """Every text of the input but the one being removed, each with the name of its field.

    No field is singled out, so that a wider matcher covers MCP tools too.
    """
    if isinstance(value, str) and field != "old_string":
        yield field, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, field)


def _old_text(call: Call) -> str:
    from claude_hooks_runtime.storage import read_text

    return str(call.tool_input.get("old_string", "")) + "\n" + read_text(call.file)


def _describe(kind: str, text: str, start: int) -> str:
    line = text.count("\n", 0, start) + 1
    return f"{kind}, line {line}"


def _is_exempt(call: Call) -> bool:
    from claude_hooks_runtime.paths import real
    from claude_hooks_runtime.patterns import own_patterns

    return own_patterns(call.values("exempt"), real(call.project)).covers(real(call.file))
