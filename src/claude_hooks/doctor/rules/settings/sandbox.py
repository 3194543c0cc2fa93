"""The sandbox"""

import shutil
from collections.abc import Iterator

from claude_hooks.doctor.problem import Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup

_SANDBOX = {"enabled": True, "bwrapPath": "/opt/sandbox/bwrap"}


@rule(
    "error",
    bad={"~/.claude/settings.json": {"sandbox": _SANDBOX | {"failIfUnavailable": True}}},
    good={"~/.claude/settings.json": {"sandbox": _SANDBOX}},
    needs="machine",
)
def sandbox_unavailable(snapshot: Snapshot) -> Iterator[Problem]:
    """The settings require the sandbox, and this machine lacks a program that it needs.

    On Linux the sandbox needs bubblewrap and socat. With `failIfUnavailable`, Claude Code does not start without them.
    """
    machine, path = snapshot.places.machine, ("sandbox", "failIfUnavailable")
    setters = [source for source in snapshot.setup.layers if lookup(source.settings, path)]
    if not setters or machine.platform != "linux":
        return
    sandbox = snapshot.setup.merged["sandbox"]
    programs = [str(sandbox.get(f"{name}Path", name)) for name in ("bwrap", "socat")]
    missing = [program for program in programs if not shutil.which(program, path=machine.env.get("PATH"))]
    if missing and sandbox.get("enabled") and sandbox["failIfUnavailable"]:
        message = f"the sandbox is required, but this machine has no {' and no '.join(missing)}"
        cost = "Claude Code refuses to start, so nothing in any settings file takes effect."
        yield Problem(at(setters[-1], path), message, cost, "install bubblewrap and socat", "blocks-everything")
