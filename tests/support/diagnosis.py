"""Diagnosing a scratch world in this process, which is quicker than starting the command."""

from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.setup import Setup


def lay_out(world, files):
    """Write an example's files. A text with a shebang is executable."""
    for name, content in files.items():
        world.write(name, content, executable=isinstance(content, str) and content.startswith("#!"))


def places(world, start="."):
    return Places.find(Machine.detect(world.env), world.project / start)


def findings(world, files=None, run=False, start="."):
    lay_out(world, files or {})
    return diagnose(Snapshot(Setup(places(world, start)), run=run))


def found(world, files=None, **options):
    """The name of the rule of each finding."""
    return [finding.rule.name for finding in findings(world, files, **options)]
