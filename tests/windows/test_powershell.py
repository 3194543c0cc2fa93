"""What the doctor says of a command is what PowerShell does with it."""

import sys

import pytest

from support import pwsh
from support.powershell_cases import FAILING, SCRIPT, WORKING


@pytest.mark.parametrize("command", [*FAILING, *WORKING])
def test_the_script_runs_only_for_the_working_commands(world, command):
    world.write(SCRIPT, f"#!{sys.executable}\nopen('ran', 'w')\n", executable=True)
    done = pwsh.run(world, command, {"python": sys.executable})
    assert world.path("ran").exists() == (command in WORKING), done.stderr
