"""The keys of a settings file.

`keys.tsv` has a row for each; an empty `scopes` means every scope.
"""

from pathlib import Path
from typing import Literal, NamedTuple


class Key(NamedTuple):
    name: str
    type: str
    values: str
    """Allowed words, joined with `|`, or a range such as `0..1`."""
    scopes: str
    bad_value_drops: str
    """What a bad value costs: the `file`, or only the `value`."""

    def counts_in(self, layer: str) -> bool:
        scopes = self.scopes.split(",")
        return not self.scopes or layer in scopes or (layer == "flag" and "user" in scopes)


def _read_keys() -> dict[str, Key]:
    _header, *rows = Path(__file__).with_name("keys.tsv").read_text(encoding="utf-8").splitlines()
    keys = [Key(*row.split("\t")) for row in rows]
    return {key.name: key for key in keys}


KEYS = _read_keys()

PERMISSION_LISTS: tuple[Literal["allow", "ask", "deny"], ...] = ("allow", "ask", "deny")
MODES_IGNORED_IN_PROJECTS = ("auto", "bypassPermissions")

TAKEN_WHOLE = {"fallbackModel", "modelPicker", "spellcheck"}
"""The highest layer's value replaces the others."""

ENTRIES_TAKEN_WHOLE = {"extraKnownMarketplaces", "additionalMarketplaces"}

NEVER_SEARCHED_FOR_HOOKS = {
    *ENTRIES_TAKEN_WHOLE,
    "env",
    "mcpServers",
    "managedMcpServers",
    "pluginConfigs",
    "enabledPlugins",
    "skillOverrides",
    "modelSettings",
}
"""Anywhere else, something that looks like a misplaced guard makes the client skip the file."""

STRICTEST_WINS: dict[str, tuple[object, ...]] = {
    "disableClaudeAiConnectors": (True, False),
    "isolatePeerMachines": (True, False),
    "disableArtifact": (True, False),
    "disableRemoteControl": (True, False),
    "enableArtifact": (False, True),
    "useAutoModeDuringPlan": (False, True),
    "syncClaudeAiPlugins": (False, True),
    "syncClaudeAiSkills": (False, True),
    "maxEffortLevel": ("low", "medium", "high", "xhigh", "max"),
}
"""Of the values in all layers, the first in this order counts."""

PROJECT_CANNOT_UNDO = {
    "disableAllHooks": True,
    "disableSkillShellExecution": True,
    "autoUploadSessions": False,
    "skipWebFetchPreflight": False,
}
"""Once the user has set this value, only a layer above the project's can change it."""

MERGED_IN_ANY_SCOPE = {
    *(name for name, key in KEYS.items() if key.scopes == "claude.json"),
    "browserExternalPageTools",
    "disableBrowserExternalNavigation",
    "disableMobileSimulatorTools",
    "requireCoworkFullVmSandbox",
    "sshConfigs",
    "sshHostAllowlist",
}
"""These show in the merged settings even from a scope where they have no effect."""
