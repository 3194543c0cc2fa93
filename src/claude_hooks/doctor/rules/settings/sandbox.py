"""The sandbox"""

import shutil
from collections.abc import Iterator
from typing import Any

from claude_hooks.doctor.problem import Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import USER_SETTINGS
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup

_REQUIRED = ("sandbox", "failIfUnavailable")
_SANDBOX = {"enabled": True, "bwrapPath": "/opt/sandbox/bwrap"}


@rule(
    "error",
    bad={USER_SETTINGS: {"sandbox": _SANDBOX | {"failIfUnavailable": True}}},
    good={USER_SETTINGS: {"sandbox": _SANDBOX}},
    needs="machine",
)
def sandbox_unavailable(snapshot: Snapshot) -> Iterator[Problem]:
    """The settings require the sandbox, and this machine lacks a program that it needs.

    On Linux the sandbox needs bubblewrap and socat. With `failIfUnavailable`, Claude Code does not
    start without them.
    """
    machine = snapshot.places.machine
    setters = [source for source in snapshot.setup.layers if lookup(source.settings, _REQUIRED)]
    if not setters or machine.platform != "linux":
        return
    sandbox = snapshot.setup.merged["sandbox"]
    missing = _missing_programs(sandbox, machine.env.get("PATH"))
    if missing and sandbox.get("enabled") and sandbox["failIfUnavailable"]:
        yield Problem(
            at(setters[-1], _REQUIRED),
            message=f"the sandbox is required, but this machine has no {' and no '.join(missing)}",
            cost="Claude Code refuses to start, so nothing in any settings file takes effect.",
            remedy="install bubblewrap and socat",
            effect="blocks-everything",
        )


def _missing_programs(sandbox: dict[str, Any], search_path: str | None) -> list[str]:
    programs = [str(sandbox.get("bwrapPath", "bwrap")), str(sandbox.get("socatPath", "socat"))]
    return [program for program in programs if not shutil.which(program, path=search_path)]
