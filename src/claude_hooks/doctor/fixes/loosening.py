"""Which changes to a file's settings can let more happen without asking.

A key counts as one that can, unless it is listed here. So a key that Claude Code adds later is
covered.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from claude_hooks.dispatch.matching.command_rules import pattern_matches
from claude_hooks.jsontext.document import lookup
from claude_hooks.settings.permissions import split_rule
from claude_hooks.spec import tools
from claude_hooks.spec.keys import KEYS
from claude_hooks.wording import word_set

# The model, the display and housekeeping. None of these grants anything or names a program.
_HARMLESS_KEYS = word_set("""
    $schema advisorModel agentPushNotifEnabled alwaysThinkingEnabled attribution autoCompactEnabled
    autoCompactWindow autoMemoryEnabled autoScrollEnabled autoUpdatesChannel awaySummaryEnabled
    axScreenReader bashEditDiffEnabled bashOutputMaxChars cleanupPeriodDays companyAnnouncements
    defaultView diffTool editorMode effortLevel emojiCompletionEnabled externalEditorContext
    fallbackModel fastMode fastModePerSessionOptIn feedbackSurveyRate footerLinksRegexes
    idleCompaction includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled
    keybindingFlavor language maxEffortLevel maxProseWidth minimumVersion model modelOverrides
    modelPicker modelSettings outputStyle permissionExplainerEnabled precomputeCompactionEnabled
    preferredNotifChannel prefersReducedMotion promptCacheTtl promptSuggestionEnabled prUrlTemplate
    respectGitignore showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries
    showTurnDuration skillListingBudgetFraction skillListingMaxDescChars spinnerTipsEnabled
    spinnerTipsOverride spinnerVerbs subagentPromptCacheTtl syntaxHighlightingDisabled
    taskOutputMaxChars teammateDefaultModel terminalProgressBarEnabled terminalTitleFromRename theme
    timeFormat timeZone todoFeatureEnabled tui verbose viewMode vimInsertModeRemaps voice
    voiceEnabled wheelScrollAccelerationEnabled
""")
# `sandbox.enabled` is not among these: commands in the sandbox run without a prompt.
_STRICT_VALUES: dict[str, object] = {
    "autoUploadSessions": False,
    "disableAllHooks": False,
    "disableArtifact": True,
    "disableAutoMode": "disable",
    "disableClaudeAiConnectors": True,
    "disableDeepLinkRegistration": "disable",
    "disableRemoteControl": True,
    "disableSkillShellExecution": True,
    "disableWorkflows": True,
    "enableAllProjectMcpServers": False,
    "remoteControlAtStartup": False,
    "skipAutoPermissionPrompt": False,
    "skipDangerousModePermissionPrompt": False,
    "skipWebFetchPreflight": False,
    "useAutoModeDuringPlan": False,
    "permissions.blockReadsOutsideWorkingDirectories": True,
    "permissions.blockWritesOutsideWorkingDirectories": True,
    "permissions.denyInsteadOfPrompting": True,
    "permissions.disableAutoMode": "disable",
    "permissions.disableBypassPermissionsMode": "disable",
}
_GRANTING_LISTS = (
    "permissions.allow",
    "permissions.additionalDirectories",
    "enabledMcpjsonServers",
)
_RESTRICTING_LISTS = (
    "permissions.deny",
    "permissions.ask",
    "disabledMcpjsonServers",
    "deniedMcpServers",
)
_MODES_THAT_ASK = ("default", "manual", "plan")


class Loosening(NamedTuple):
    key: str
    """As in keys.tsv."""
    value: Any
    """The new value, or one item of a list."""
    is_lost: bool = False
    """The value is the old one, which no longer counts."""

    @property
    def shown(self) -> str:
        """With its value, unless that is free text, which may hold a credential."""
        key = KEYS[self.key]
        name = self.key.removeprefix("permissions.")
        if key.type == "array<string>" and isinstance(self.value, str):
            return f'{self.value} under "{name}"'
        if isinstance(self.value, bool) or (key.values and isinstance(self.value, str)):
            return f'"{name}": {json.dumps(self.value)}'
        return f'"{name}"'


class InForce(NamedTuple):
    """What all the layers together say, where that decides whether a change loosens."""

    mode: str | None = None
    denied: tuple[str, ...] = ()


def loosenings(
    before: dict[str, Any], after: dict[str, Any], in_force: InForce
) -> Iterator[Loosening]:
    """`before` and `after` are the valid settings of one file. Its hooks are left out."""
    old_values, new_values = _by_key(before), _by_key(after)
    for key in old_values | new_values:
        old, new = old_values.get(key), new_values.get(key)
        if old == new or key in _HARMLESS_KEYS:
            continue
        if key in _GRANTING_LISTS:
            yield from (Loosening(key, item) for item in _difference(new, old))
        elif key in _RESTRICTING_LISTS:
            yield from _lifted_restrictions(key, old, new, in_force)
        elif new is None:
            yield Loosening(key, old, is_lost=True)
        elif not _only_restricts(key, new, in_force):
            yield Loosening(key, new)


def _lifted_restrictions(
    key: str, old: list[Any] | None, new: list[Any] | None, in_force: InForce
) -> Iterator[Loosening]:
    for lost in _difference(old, new):
        if _has_effect(key, lost):
            yield Loosening(key, lost, is_lost=True)
    for added in _difference(new, old):
        if _lifts_deny(key, added, in_force):
            yield Loosening(key, added)


def _by_key(settings: dict[str, Any]) -> dict[str, Any]:
    """The values of the known keys, by their names in keys.tsv."""
    values = {}
    for key, value in settings.items():
        if "." not in key and key not in ("hooks", "permissions"):
            values[key] = value
    for key, value in lookup(settings, ("permissions",), {}).items():
        values[f"permissions.{key}"] = value
    return {key: value for key, value in values.items() if key in KEYS}


def _difference(items: list[Any] | None, others: list[Any] | None) -> list[Any]:
    """The items that are not among the others. They may be objects, which a set cannot hold."""
    texts = set(map(repr, others or ()))
    return [item for item in items or () if repr(item) not in texts]


def _has_effect(key: str, item: Any) -> bool:
    """A rule for `BASH` is accepted, but applies to nothing."""
    if not key.startswith("permissions."):
        return True
    tool = split_rule(item)[0]
    if tools.is_known(tool):
        return True
    known_names = [name.lower() for name in (*tools.TOOLS, *tools.ALIASES)]
    return tool.strip().lower() not in known_names


def _lifts_deny(key: str, item: Any, in_force: InForce) -> bool:
    """Whether a new item of a restricting list takes away from another.

    A `!` pattern undoes an earlier one, and an ask rule that spells out a command beats a wider
    deny rule.
    """
    if not key.startswith("permissions."):
        return False
    tool, pattern = split_rule(item)
    if pattern is None:
        return False
    if pattern.startswith("!"):
        return True
    if key != "permissions.ask" or tool != "Bash":
        return False
    command = pattern.removesuffix(":*")
    for denied_tool, denied_pattern in map(split_rule, in_force.denied):
        if denied_tool == "Bash" and denied_pattern and pattern_matches(denied_pattern, command):
            return True
    return False


def _only_restricts(key: str, value: Any, in_force: InForce) -> bool:
    if key == "permissions.defaultMode":
        if value in ("dontAsk", in_force.mode):
            return True
        # Each of these lets through something that another of them, or dontAsk, would stop.
        return value in _MODES_THAT_ASK and in_force.mode not in (*_MODES_THAT_ASK, "dontAsk")
    return key in _STRICT_VALUES and value == _STRICT_VALUES[key]
