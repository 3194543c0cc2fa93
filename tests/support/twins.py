"""Loads the example hooks in tests/examples, which are model-written and model-labelled.

The README in that folder describes their format.
"""

import tomllib
from pathlib import Path
from typing import NamedTuple

from support.world import SETTINGS, hooks

EXAMPLES = Path(__file__).parents[1] / "examples"


class Twins(NamedTuple):
    """A faulty hook and its healthy twin, each as files by their path."""

    name: str
    rule: str
    faulty: dict
    healthy: dict

    def files(self, healthy):
        return self.healthy if healthy else self.faulty


def hook_files(event, command, matcher="", files=None, **handler_fields):
    """Project settings with one hook, and the files that it needs."""
    return {SETTINGS: hooks(event, command, matcher=matcher, **handler_fields), **(files or {})}


def _read_examples(folder):
    """Each example by its name, which is `rule/case`."""
    paths = sorted((EXAMPLES / folder).glob("*/*.toml"))
    assert paths, f"no examples in {EXAMPLES / folder}"
    return {f"{path.parent.name}/{path.stem}": tomllib.loads(path.read_text("utf-8")) for path in paths}


def _twins(name, example):
    shared = dict(example)
    faulty = shared.pop("faulty")
    healthy = shared.pop("healthy")
    rule = name.partition("/")[0]
    return Twins(name, rule, _twin_files(shared, faulty), _twin_files(shared, healthy))


def _twin_files(shared, twin):
    files = shared.get("files", {}) | twin.get("files", {})
    return hook_files(**(shared | twin | {"files": files}))


TWINS = [_twins(name, example) for name, example in _read_examples("twins").items()]
SOUND = {name: hook_files(**example) for name, example in _read_examples("sound").items()}
