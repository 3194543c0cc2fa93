import json

import pytest

from support.installed import add
from support.world import SETTINGS


@pytest.mark.client
def test_claude_goes_on_until_the_judge_is_content(world):
    add(world, "verify-done", criteria="The changelog is up to date.")
    verdicts = [{"ok": False, "reason": "The changelog is missing."}, {"ok": True, "reason": "Done."}]
    run = world.client(args=[f"--verdict={json.dumps(verdict)}" for verdict in verdicts])
    assert run["turns"] == 2
    assert "The changelog is missing." in run["model_saw"]
    assert "The changelog is up to date." in world.read(SETTINGS)
