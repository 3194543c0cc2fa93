"""The MCP servers that files declare."""

import re
from pathlib import Path
from typing import Any

from claude_hooks.jsontext.document import lookup
from claude_hooks.settings.client_state import client_state
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Source


def project_servers(setup: Setup) -> list[str]:
    return _in_file(setup, setup.places.project / ".mcp.json")


def all_servers(setup: Setup) -> list[str]:
    """Apart from those of plugins, of claude.ai and of the client itself."""
    places = setup.places
    state = client_state(places.machine)
    servers = project_servers(setup) + _names(state)
    for folder in (places.project, places.local_root):
        servers += _names(lookup(state, ("projects", folder.as_posix())))
    if places.git_root:
        servers += _in_file(setup, places.git_root / ".mcp.json")
    if managed := places.machine.managed_dir:
        servers += _in_file(setup, managed / "managed-mcp.json")
    return servers


def as_in_tool_names(server: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", server)


def _in_file(setup: Setup, path: Path) -> list[str]:
    return _names(Source.read("project", path, setup.files).value)


def _names(owner: Any) -> list[str]:
    servers = lookup(owner, ("mcpServers",))
    return list(servers) if isinstance(servers, dict) else []
