"""From the options of `add` and `new` to the fields of a handler."""

import re
from typing import Any

from claude_hooks.errors import UsageError
from claude_hooks.spec.schema import HANDLERS

_OPTIONS = {
    "asyncRewake": "--async-rewake",
    "onFailure": "--on-failure",
    "headers": "--header",
    "allowedEnvVars": "--header",
    "args": "--arg or --exec",
    "continueOnBlock": "--continue-on-block",
}
"""The option that sets a field, where their names differ."""
_HEADER = r"([\w-]+)\s*[:=]\s*(.*)"
_VARIABLE = r"\$\{?([A-Za-z_]\w*)"


def common_fields(
    condition: str | None, timeout: float | None, background: bool | None = None
) -> dict[str, Any]:
    """A field that is None is to be taken away."""
    fields: dict[str, Any] = {}
    if condition is not None:
        fields["if"] = condition or None
    if timeout is not None:
        if not 0 < timeout < float("inf"):
            raise UsageError("--timeout takes a number of seconds above 0")
        fields["timeout"] = int(timeout) if timeout.is_integer() else timeout
    if background:
        fields["async"] = True
    elif background is not None:
        fields["async"] = None
        fields["asyncRewake"] = None
    return fields


def given_fields(**fields: object) -> dict[str, Any]:
    """Those whose option was given."""
    return {name: value for name, value in fields.items() if value}


def header_fields(lines: list[str]) -> dict[str, Any]:
    headers = {}
    for line in lines:
        match = re.fullmatch(_HEADER, line)
        if not match:
            raise UsageError("--header takes 'Name: value'")
        name, value = match.groups()
        headers[name] = value
    # The client empties any variable that is not listed.
    variables = re.findall(_VARIABLE, " ".join(headers.values()))
    return given_fields(headers=headers, allowedEnvVars=list(dict.fromkeys(variables)))


def check_fields(kind: str, fields: dict[str, Any], never: tuple[str, ...] = ()) -> None:
    """Refuse a field that this type of handler does not have, or that is one of `never`."""
    for name, value in fields.items():
        if value is None:
            continue
        if name in never or name not in HANDLERS[kind]["properties"]:
            option = _OPTIONS.get(name, f"--{name}")
            raise UsageError(f"{option} has no effect on this {kind} hook")
