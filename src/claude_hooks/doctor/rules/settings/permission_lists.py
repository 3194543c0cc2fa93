"""Permission rules"""

import re
from collections.abc import Iterator
from typing import Any

from claude_hooks.doctor.problem import Location, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import LOCAL_SETTINGS, SETTINGS
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.permissions import tidying
from claude_hooks.permissions.dead_rules import defect_of
from claude_hooks.permissions.overlaps import Overlaps
from claude_hooks.permissions.rules import Permissions, Rule, rules_in
from claude_hooks.permissions.secrets import holds_secret
from claude_hooks.permissions.suggestions import allows_everything
from claude_hooks.settings.mcp_servers import all_servers, as_in_tool_names
from claude_hooks.settings.source import SETTINGS_LAYERS, Source
from claude_hooks.wording import count, misspelt_from
from claude_hooks_runtime import credentials

_FEWEST_SPARE_RULES = 3
_DECLARED_IN_NO_FILE = r"(?i)plugin_|claude[_-]|ccd_|(?:ide|computer-use)$|[\da-f]{8}-[\da-f-]{27}$"
"""The servers of plugins, of claude.ai, of the desktop app and of the client itself."""
_DECLARES_GITHUB = {".mcp.json": {"mcpServers": {"github": {"command": "github-mcp"}}}}


def _lists(file: str = SETTINGS, **lists: list[str]) -> dict[str, Any]:
    return {file: {"permissions": lists}}


def _overlaps(snapshot: Snapshot) -> Overlaps:
    layers = [source for source in snapshot.sources if source.layer in SETTINGS_LAYERS]
    return Overlaps(Permissions(snapshot.setup, layers=layers))


def _rules_in_force(snapshot: Snapshot) -> list[Rule]:
    return snapshot.derived(_overlaps).permissions.rules


def _at(permission_rule: Rule) -> Location:
    return at(permission_rule.source, permission_rule.path)


@rule(
    "warning",
    bad=_lists(allow=["Bash(git push origin main)"], ask=["Bash(git push *)"]),
    good=_lists(allow=["Bash(git *)"], ask=["Bash(git push *)"]),
)
def overridden_permission_rule(snapshot: Snapshot) -> Iterator[Problem]:
    """Another list leaves a permission rule nothing to decide.

    Deny wins over ask, and ask over allow, whatever the layer and however narrow the rule. This is
    a note where your own or the managed settings tighten another file. There is one exception,
    which is reported too: an ask rule that spells out a command wins over a wider deny rule.
    """
    overlaps = snapshot.derived(_overlaps)
    for each in _rules_in_force(snapshot):
        if winner := next(overlaps.overriding(each), None):
            yield _overridden(overlaps, each, winner)
        elif denial := overlaps.weakened_denial(each):
            message = f"this wins over {overlaps.name(denial, each)}"
            cost = "Claude Code asks about this very command, where it would deny it."
            yield Problem(_at(each), message, cost, "delete it, if the denial is what you want")


def _overridden(overlaps: Overlaps, loser: Rule, winner: Rule) -> Problem:
    message = f"{overlaps.name(winner, loser)} wins over this"
    outcome = "denies" if winner.decision == "deny" else "asks about"
    cost = f"Claude Code still {outcome} these calls."
    remedy = f"delete this rule, or narrow the {winner.decision} rule"
    problem = Problem(_at(loser), message, cost, remedy, effect="no-effect")
    is_tightened = winner.source is not loser.source and loser.source.layer != "local"
    if is_tightened or loser.decision == "ask":
        return problem._replace(severity="note")
    return problem


@rule(
    "warning",
    needs="machine",
    bad=_lists(deny=["mcp__GitHub__delete_file"]) | _DECLARES_GITHUB,
    good=_lists(deny=["mcp__github__delete_file"]) | _DECLARES_GITHUB,
)
def unknown_mcp_server(snapshot: Snapshot) -> Iterator[Problem]:
    """A permission rule names an MCP server that is not there.

    Servers are looked for in `.mcp.json`, `~/.claude.json` and `managed-mcp.json`. This is a note
    unless the name is close to a declared one, since a teammate or `--mcp-config` may add a server.
    Your user settings serve other projects too, so only a misspelling is reported there.
    """
    first_rules: dict[tuple[Source, str], Rule] = {}
    for each in _rules_in_force(snapshot):
        found = re.match(r"mcp__([\w-]+?)(?:__|$)", each.tool)
        if found and not re.match(_DECLARED_IN_NO_FILE, found[1]):
            first_rules.setdefault((each.source, found[1]), each)
    if not first_rules:
        return
    declared = set(map(as_in_tool_names, all_servers(snapshot.setup)))
    cost = "The rules for it match nothing."
    for (source, name), first in first_rules.items():
        if name in declared:
            continue
        message = f'no MCP server is named "{name}"'
        if meant := misspelt_from(name, declared):
            yield Problem(_at(first), message, cost, f"write mcp__{meant}", effect="no-effect")
        elif source.layer in ("project", "local"):
            remedy = "add the server, or delete its rules"
            yield Problem(_at(first), message, cost, remedy, effect="no-effect", severity="note")


@rule(
    "note", bad=_lists(allow=["Bash(python3 *)"]), good=_lists(allow=["Bash(python3 build.py *)"])
)
def allows_any_command(snapshot: Snapshot) -> Iterator[Problem]:
    """An allow rule for a shell, an interpreter or a wrapper amounts to allowing everything."""
    for each in _rules_in_force(snapshot):
        is_open_allowance = each.decision == "allow" and each.pattern and allows_everything(each)
        if is_open_allowance and not defect_of(each):
            message = "any command can be run in a way that matches this"
            cost = "Claude can do anything without a prompt, where deny rules do not see it."
            remedy = "name the script or subcommand in the rule"
            yield Problem(_at(each), message, cost, remedy, effect="skips-prompt")


@rule(
    "warning",
    bad=_lists(LOCAL_SETTINGS, allow=["Bash(PGPASSWORD=correct-horse-9 psql:*)"]),
    good=_lists(LOCAL_SETTINGS, allow=["Bash(psql:*)"]),
)
def secret_in_permission_rule(snapshot: Snapshot) -> Iterator[Problem]:
    """A password or token has been saved in a permission rule, in any file.

    "Don't ask again" saves the command as it was typed. The value is masked in the output, and
    each file is reported once.
    """
    for source in snapshot.sources:
        holders = list(filter(holds_secret, rules_in(source)))
        if source.layer == "project":
            # shared-secret reports those that have a known shape.
            holders = [each for each in holders if not any(credentials.find(each.text))]
        if not holders:
            continue
        message = "this rule holds a password or token"
        if len(holders) > 1:
            message += f"; {len(holders)} rules of this file do"
        cost = "It stays on disk as plain text, and travels with every copy of the file."
        remedy = f"change it, and run {_tidy_command(source)} --also secrets"
        yield Problem(_at(holders[0]), message, cost, remedy, effect="leak")


@rule(
    "note",
    bad=_lists(allow=["Bash(git log:*)", "Bash(git log -3)", "Bash(git log:*)", "Bash(done)"]),
    good=_lists(allow=["Bash(git log:*)"]),
)
def spare_permission_rules(snapshot: Snapshot) -> Iterator[Problem]:
    """A file has three or more permission rules that decide nothing.

    They are repeats, rules that a wider one covers, and leftovers such as `Bash(done)`.
    """
    overlaps = snapshot.derived(_overlaps)
    for source in overlaps.permissions.layers:
        if source.dropped_by or source.layer == "managed":
            continue
        removals = tidying.spare_rules(overlaps, [source])
        # The other kinds have rules of their own.
        spare = [each for each in removals if each.kind in ("repeat", "covered", "leftover")]
        if len(spare) >= _FEWEST_SPARE_RULES:
            message = f"{count(len(spare), 'permission rule')} of this file decide nothing"
            cost = "They make the list hard to review."
            remedy = f"run {_tidy_command(source)}"
            yield Problem(_at(spare[0].rule), message, cost, remedy, effect="no-effect")


def _tidy_command(source: Source) -> str:
    if source.layer == "user":
        return "claude-hooks config tidy --scope user"
    return "claude-hooks config tidy"
