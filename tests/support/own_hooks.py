"""Helpers for the tests of a user's own hooks."""

from support import needs


def only_handler(world):
    (entry,) = world.json("list")["handlers"]
    return entry["handler"]


def provide_node(world, lang="js"):
    if lang == "js":
        world.env["PATH"] += f":{needs.program('node').parent}"


def use_clone(world):
    """Commit as on a disk without execute bits, and go on in a fresh clone."""
    world.git("config", "core.fileMode", "false")
    world.commit()
    clone = world.project.with_name("a clone")
    world.git("clone", "-q", ".", clone)
    world.project = clone
