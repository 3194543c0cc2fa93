"""Handlers

Those of type `http`.
"""

import re
from collections.abc import Iterator
from typing import Any

from claude_hooks.dispatch.matching.firing import http_limit
from claude_hooks.doctor.problem import Fix, Problem, at, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import SETTINGS, example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import END, Put
from claude_hooks.settings.source import Hook

_VARIABLE = r"\$\{?([A-Z_][A-Z0-9_]*)"
_URL = "http://localhost:8080/hook"
_BEARER = {"Authorization": "Bearer $HOOK_TOKEN"}


def _http_hooks(snapshot: Snapshot) -> Iterator[Hook]:
    return (hook for hook in snapshot.hooks if hook.handler.get("type") == "http")


@rule(
    "error",
    bad=example(type="http", url=_URL, headers=_BEARER),
    good=example(type="http", url=_URL, headers=_BEARER, allowedEnvVars=["HOOK_TOKEN"]),
)
def http_variable(snapshot: Snapshot) -> Iterator[Problem]:
    """An HTTP hook uses a variable that is not filled in.

    In a header, a variable becomes empty unless `allowedEnvVars` lists it, and
    `httpHookAllowedEnvVars` too where that is set. In the URL it is never replaced. The fix is
    unsafe because it sends the value to the server.
    """
    for hook in _http_hooks(snapshot):
        yield from _variable_in_url(hook)
        yield from _variables_in_headers(snapshot, hook)


def _variable_in_url(hook: Hook) -> Iterator[Problem]:
    if hook.dropped_by:
        return  # It may have no URL.
    if variable := re.search(_VARIABLE, hook.handler["url"]):
        yield Problem(
            at_field(hook, "url"),
            message=f"${variable[1]} is not expanded in a URL",
            cost="The request goes to the address as written.",
            remedy="write the address out",
            effect="fails-open",
            hook=hook,
        )


def _variables_in_headers(snapshot: Snapshot, hook: Hook) -> Iterator[Problem]:
    headers = hook.handler.get("headers")
    allowed_by_hook = hook.handler.get("allowedEnvVars", [])
    if not isinstance(headers, dict) or not isinstance(allowed_by_hook, list):
        return
    allowed_by_settings = http_limit(snapshot.setup, hook, "httpHookAllowedEnvVars")
    cost = (
        "The header is sent without it. If the server refuses the request, the action goes ahead."
    )
    for name, header in _headers_by_variable(headers).items():
        if name not in allowed_by_hook:
            key = "allowedEnvVars"
            fix = Fix(hook.source.path, (Put((*hook.path, key, END), name),))
        elif allowed_by_settings is not None and name not in allowed_by_settings:
            key = "httpHookAllowedEnvVars"
            fix = None
        else:
            continue
        yield Problem(
            at(hook.source, (*hook.path, "headers", header)),
            message=f'{name} is not in "{key}"',
            cost=cost,
            remedy=f'add "{name}" to "{key}"',
            effect="fails-open",
            fix=fix,
            hook=hook,
        )


def _headers_by_variable(headers: dict[str, Any]) -> dict[str, str]:
    """The last header that uses each variable."""
    by_variable = {}
    for header, value in headers.items():
        for name in re.findall(_VARIABLE, str(value)):
            by_variable[name] = header
    return by_variable


def _allowing(pattern: str) -> dict[str, Any]:
    settings = example(type="http", url=_URL)[SETTINGS]
    return {SETTINGS: settings | {"allowedHttpHookUrls": [pattern]}}


@rule("error", bad=_allowing("https://hooks.example.com/*"), good=_allowing("http://localhost:*"))
def url_not_allowed(snapshot: Snapshot) -> Iterator[Problem]:
    """An HTTP hook's URL matches no pattern in `allowedHttpHookUrls`.

    The lists of all layers are joined. An empty list allows nothing.
    """
    for hook in _http_hooks(snapshot):
        reason = snapshot.firing.why_off(hook)
        if reason and reason.kind == "url-not-allowed":
            yield Problem(
                at_field(hook, "url"),
                message='this URL matches no pattern in "allowedHttpHookUrls"',
                cost="No request is sent, and the action goes ahead.",
                remedy="add a pattern for it to that list",
                effect="never-fires",
                hook=hook,
            )
