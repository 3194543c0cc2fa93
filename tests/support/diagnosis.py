"""Diagnosing a scratch world in this process, which is quicker than starting the command."""

import sys

from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.setup import Setup


def lay_out(world, files):
    """Write an example's files. A text with a shebang is executable. Returns the folder to start in."""
    start = "."
    for name, content in files.items():
        if name.startswith("$ git "):
            world.git(*name.split()[2:])
        elif name.startswith("$ chmod "):
            world.call(*name.split()[1:])
        elif name.startswith("$ claude-hooks "):
            world.ok(*name.split()[2:])
        elif name.startswith("$ PATH="):
            world.env["PATH"] = str(world.path(name.removeprefix("$ PATH=")))
        elif name.startswith("$ cd "):
            start = name.removeprefix("$ cd ")
            world.path(start).mkdir(parents=True)
        else:
            world.write(name, content, executable=isinstance(content, str) and content.startswith("#!"))
    if "~/bin/claude" in files:
        world.env["PATH"] = f"{world.home}/bin:{world.env['PATH']}"
    return start


def places(world, start=".", platform=sys.platform):
    return Places.find(Machine.detect(world.env, platform), world.project / start)


def findings(world, files=None, run=False, start=None, platform=sys.platform):
    after_cd = lay_out(world, files or {})
    return diagnose(Snapshot(Setup(places(world, start or after_cd, platform)), run=run))


def found(world, files=None, **options):
    """The name of the rule of each finding."""
    return [finding.rule.name for finding in findings(world, files, **options)]
