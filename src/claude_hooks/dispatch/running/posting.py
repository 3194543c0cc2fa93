"""HTTP handlers."""

import re
import threading
import time
from collections.abc import Collection, Mapping
from typing import Any

from claude_hooks.dispatch.running.processes import KEPT_BYTES, Result

_VARIABLE = r"\$\{([A-Z_][A-Z0-9_]*)\}|\$([A-Z_][A-Z0-9_]*)"
_MAX_SECONDS = 24 * 60 * 60


def headers(
    handler: dict[str, Any], env: Mapping[str, str], permitted: Collection[str] | None
) -> dict[str, str]:
    """A variable expands only if the handler lists it, and so does `permitted`, if there is one."""
    allowed = handler.get("allowedEnvVars", ())
    if permitted is not None:
        allowed = [name for name in allowed if name in permitted]

    def expand(variable: re.Match[str]) -> str:
        name = variable[1] or variable[2]
        if name in allowed:
            return env.get(name, "")
        return ""

    sent_headers = {"Content-Type": "application/json"}
    for name, value in handler.get("headers", {}).items():
        expanded = re.sub(_VARIABLE, expand, value)
        sent_headers[name] = re.sub(r"[\r\n\0]", "", expanded)
    return sent_headers


def post(url: str, body: bytes, sent_headers: dict[str, str], seconds: float) -> Result:
    seconds = min(seconds, _MAX_SECONDS)
    started = time.monotonic()
    result = Result("timeout")

    def send() -> None:
        nonlocal result
        result = _send(url, body, sent_headers, seconds + 1)

    # A socket's timeout counts for each read, so a server that trickles needs a limit from outside.
    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    sender.join(seconds)
    return result._replace(ms=round((time.monotonic() - started) * 1000))


def _send(url: str, body: bytes, sent_headers: dict[str, str], seconds: float) -> Result:
    from http.client import HTTPException
    from urllib import request

    # Only these handlers: the client follows no redirect, and speaks nothing but HTTP.
    opener = request.OpenerDirector()
    opener.add_handler(request.ProxyHandler())
    opener.add_handler(request.HTTPHandler())
    opener.add_handler(request.HTTPSHandler())
    opener.add_handler(request.UnknownHandler())
    try:
        outgoing = request.Request(url.strip(), body, sent_headers)
        with opener.open(outgoing, timeout=seconds) as response:
            text = response.read(KEPT_BYTES).decode(errors="replace")
            status = response.status
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        return Result("not-started", stderr=f"the request failed: {cause}")
    if 200 <= status < 300:
        return Result("exited", exit_code=0, stdout=text, http_status=status)
    return Result("exited", exit_code=1, stderr=f"HTTP {status}", http_status=status)
