"""HTTP handlers."""

import re
import threading
import time
from collections.abc import Collection, Mapping
from typing import Any

from claude_hooks.dispatch.running.processes import KEPT_BYTES, Result


def headers(handler: dict[str, Any], env: Mapping[str, str], permitted: Collection[str] | None) -> dict[str, str]:
    """A variable expands only if the handler lists it, and the settings' own list, if any, has it too."""
    allowed = [name for name in handler.get("allowedEnvVars", ()) if permitted is None or name in permitted]

    def expand(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return env.get(name, "") if name in allowed else ""

    own = {
        name: re.sub(r"[\r\n\0]", "", re.sub(r"\$\{([A-Z_][A-Z0-9_]*)\}|\$([A-Z_][A-Z0-9_]*)", expand, value))
        for name, value in handler.get("headers", {}).items()
    }
    return {"Content-Type": "application/json", **own}


def post(url: str, body: bytes, sent_headers: dict[str, str], seconds: float) -> Result:
    # A socket's timeout counts for each read, so a server that trickles needs a limit from outside.
    seconds = min(seconds, 86_400)
    started, results = time.monotonic(), []
    sender = threading.Thread(target=lambda: results.append(_send(url, body, sent_headers, seconds + 1)), daemon=True)
    sender.start()
    sender.join(seconds)
    return (results[0] if results else Result("timeout"))._replace(ms=round((time.monotonic() - started) * 1000))


def _send(url: str, body: bytes, sent_headers: dict[str, str], seconds: float) -> Result:
    from http.client import HTTPException
    from urllib import request

    # Only these handlers: the client follows no redirect, and speaks nothing but HTTP.
    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler(), request.HTTPHandler(), request.HTTPSHandler(), request.UnknownHandler()):
        opener.add_handler(handler)
    try:
        with opener.open(request.Request(url.strip(), body, sent_headers), timeout=seconds) as response:
            text, status = response.read(KEPT_BYTES).decode(errors="replace"), response.status
    except (OSError, HTTPException, ValueError) as error:
        return Result("not-started", stderr=f"the request failed: {getattr(error, 'reason', error)}")
    if 200 <= status < 300:
        return Result("exited", 0, text, http_status=status)
    return Result("exited", 1, stderr=f"HTTP {status}", http_status=status)
