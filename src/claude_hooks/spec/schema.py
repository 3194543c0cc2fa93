"""JSON Schemas for settings keys, hook groups and handlers. Unknown fields are always allowed."""

from functools import cache
from typing import Any

from claude_hooks.spec.event import HANDLER_TYPES
from claude_hooks.spec.keys import KEYS, PERMISSION_LISTS

Schema = dict[str, Any]

STRING: Schema = {"type": "string"}
BOOLEAN: Schema = {"type": "boolean"}
NUMBER: Schema = {"type": "number"}
OBJECT: Schema = {"type": "object"}
LIST: Schema = {"type": "array"}
URL: Schema = {"type": "string", "format": "url"}


def list_of(items: Schema) -> Schema:
    return {**LIST, "items": items}


def map_of(values: Schema) -> Schema:
    return {**OBJECT, "additionalProperties": values}


def object_with(required: str = "", /, **properties: Schema) -> Schema:
    return {**OBJECT, "properties": properties, "required": required.split()}


def _words(words: str) -> Schema:
    return {"enum": words.split()}


def _each(names: str, schema: Schema) -> dict[str, Schema]:
    return dict.fromkeys(names.split(), schema)


STRINGS = list_of(STRING)

GROUP = object_with("hooks", matcher=STRING, hooks=LIST)
UNKNOWN_HANDLER = object_with("type", type={"enum": list(HANDLER_TYPES)})

_COMMON: dict[str, Schema] = {
    **_each("type if statusMessage", STRING),
    "timeout": {**NUMBER, "exclusiveMinimum": 0},
    "once": BOOLEAN,
}
_ON_FAILURE = _words("continue block")
HANDLERS = {
    "command": object_with(
        "command",
        **_COMMON,
        **_each("async asyncRewake", BOOLEAN),
        command=STRING,
        args=STRINGS,
        shell=_words("bash powershell"),
        onFailure=_ON_FAILURE,
    ),
    "http": object_with(
        "url",
        **_COMMON,
        url=URL,
        headers=map_of(STRING),
        allowedEnvVars=STRINGS,
        onFailure=_ON_FAILURE,
    ),
    "mcp_tool": object_with(
        "server tool", **_COMMON, server=STRING, tool=STRING, input=OBJECT, onFailure=_ON_FAILURE
    ),
    "prompt": object_with(
        "prompt", **_COMMON, prompt=STRING, model=STRING, continueOnBlock=BOOLEAN
    ),
    "agent": object_with("prompt", **_COMMON, prompt=STRING, model=STRING),
}

PLACEHOLDER_NAME = "CLAUDE_(?:PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA)"
PLACEHOLDER = rf"\$\{{({PLACEHOLDER_NAME})\}}"
"""A regex for what the client itself replaces in a command."""

FIELD_SINCE = {
    "if": "2.1.85",
    "args": "2.1.139",
    "continueOnBlock": "2.1.139",
    "onFailure": "2.1.295",
}
TYPE_SINCE = {"prompt": "2.0.30", "http": "2.1.63", "mcp_tool": "2.1.118"}

_MARKETPLACE_FIELDS = {
    "github": "repo",
    "git": "url",
    "url": "url",
    "npm": "package",
    "file": "path",
    "directory": "path",
    "hostPattern": "hostPattern",
    "pathPattern": "pathPattern",
    "settings": "name plugins",
    "skills-dir": "",
}
_MARKETPLACE_KIND = {"enum": list(_MARKETPLACE_FIELDS)}


def _marketplace_of_kind(kind: str, required: str) -> Schema:
    return {
        "if": object_with("source", source={"const": kind}),
        "then": object_with(required, url=URL if kind == "url" else STRING),
    }


_MARKETPLACE = {
    **object_with("source", source=_MARKETPLACE_KIND),
    "allOf": [_marketplace_of_kind(kind, fields) for kind, fields in _MARKETPLACE_FIELDS.items()],
}
_MARKETPLACES = list_of(_MARKETPLACE)
_COMMAND = object_with("type command", type=_words("command"), command=STRING)
_SANDBOX = object_with(
    **_each("enabled failIfUnavailable autoAllowBashIfSandboxed", BOOLEAN),
    **_each("allowUnsandboxedCommands allowAppleEvents enableWeakerNestedSandbox", BOOLEAN),
    **_each("enableWeakerNetworkIsolation allowNestedUserNamespaces", BOOLEAN),
    **_each("allowNewRepositories allowManagedExcludedCommandsOnly", BOOLEAN),
    network=object_with(
        **_each("allowedDomains deniedDomains allowUnixSockets", STRINGS),
        allowMachLookup=list_of({**STRING, "pattern": r"^[^*]*\*?$"}),
        tlsTerminate=OBJECT,
        **_each("allowAllUnixSockets allowLocalBinding", BOOLEAN),
        **_each("allowManagedDomainsOnly strictAllowlist", BOOLEAN),
        **_each("httpProxyPort socksProxyPort", NUMBER),
    ),
    filesystem=object_with(
        **_each("allowWrite denyWrite allowRead denyRead", STRINGS),
        **_each("allowManagedReadPathsOnly disabled", BOOLEAN),
    ),
    credentials=object_with(
        files=list_of(object_with("path mode", mode=_words("deny mask"))),
        envVars=list_of(object_with("name mode", mode=_words("deny mask"))),
        allowPlaintextInject=BOOLEAN,
    ),
    ignoreViolations=map_of(STRINGS),
    excludedCommands=STRINGS,
    ripgrep=object_with("command", command=STRING, args=STRINGS),
)
_ATTRIBUTION = object_with(commit=STRING, pr=STRING, sessionUrl=BOOLEAN)
_CHANNEL_PLUGIN = object_with("marketplace plugin", marketplace=STRING, plugin=STRING)
_PLUGIN_OPTION = {"type": ["string", "number", "boolean", "array"]}
_SSH_CONFIG = object_with(
    "id name sshHost", id=STRING, name=STRING, sshHost=STRING, sshPort={"type": "integer"}
)

# What the type column of keys.tsv cannot say.
_SHAPES: dict[str, Schema] = {
    **_each("allowedMarketplaces blockedMarketplaces strictKnownMarketplaces", _MARKETPLACES),
    # A bad rule or variable costs only itself.
    **{f"permissions.{name}": LIST for name in PERMISSION_LISTS},
    "env": OBJECT,
    "allowedChannelPlugins": list_of(_CHANNEL_PLUGIN),
    "attribution": _ATTRIBUTION | {"type": ["boolean", "object"]},
    "autoMode": object_with(
        **_each("allow soft_deny hard_deny environment", STRINGS), classifyAllShell=BOOLEAN
    ),
    "enabledPlugins": map_of(STRINGS | {"type": ["boolean", "array"]}),
    "fileSuggestion": _COMMAND,
    "pluginConfigs": map_of(object_with(mcpServers=OBJECT, options=map_of(_PLUGIN_OPTION))),
    "remote": object_with(defaultEnvironmentId=STRING),
    "sandbox": _SANDBOX,
    "skillListingBudgetFraction": {**NUMBER, "exclusiveMinimum": 0, "maximum": 1},
    "spinnerVerbs": object_with("mode verbs", mode=_words("append replace"), verbs=STRINGS),
    "sshConfigs": list_of(_SSH_CONFIG),
    "statusLine": object_with(
        "type command", **_COMMAND["properties"], padding=NUMBER, hideVimModeIndicator=BOOLEAN
    ),
    "subagentStatusLine": _COMMAND,
    "voice": object_with(enabled=BOOLEAN, mode=_words("hold tap"), autoSubmit=BOOLEAN),
    "worktree": object_with(
        symlinkDirectories=STRINGS, sparsePaths=STRINGS, baseRef=_words("fresh head")
    ),
}

_SOURCE_OF_KNOWN_KIND = {"properties": {"source": {"if": STRING, "then": _MARKETPLACE_KIND}}}
FATAL_PARTS = _each(
    "extraKnownMarketplaces additionalMarketplaces",
    {"additionalProperties": {"properties": {"source": _SOURCE_OF_KNOWN_KIND}}},
)
"""A bad value under these keys is ignored, but an unknown kind of source costs the file."""


@cache
def key_schema(name: str) -> Schema:
    key = KEYS[name]
    return _SHAPES.get(name) or _from_type(key.type, key.values)


def _from_type(kind: str, values: str) -> Schema:
    """From the `type` and `values` columns of keys.tsv."""
    if kind.startswith("map<"):
        return map_of(_from_type(kind.removeprefix("map<").removesuffix(">"), values))
    if kind.startswith("array<"):
        return list_of(_from_type(kind.removeprefix("array<").removesuffix(">"), values))
    if "|" in kind:
        first, second = (_from_type(part, values) for part in kind.split("|"))
        return second | {"type": [first["type"], second["type"]]}
    if kind == "string" and values:
        return {"enum": values.split("|")}
    if ".." in values:
        return _in_range(kind, values)
    if kind == "any":
        return {}
    return {"type": kind}


def _in_range(kind: str, bounds: str) -> Schema:
    shape: Schema = {"type": kind}
    minimum, maximum = bounds.split("..")
    if minimum:
        shape["minimum"] = int(minimum)
    if maximum:
        shape["maximum"] = int(maximum)
    return shape
