"""The doctor on Windows, as far as a platform's name and files on the disk can show it. See also tests/windows."""

import pytest

from support.diagnosis import findings
from support.powershell_cases import FAILING, SCRIPT, WORKING
from support.world import SETTINGS, hooks

_READS_EVENT = "#!/usr/bin/env python3\nimport sys\n\nsys.stdin.read()\n"


def install(world, *names):
    """Put programs on the PATH. The first call empties it."""
    folders = [str(world.write(f"~/{name}", "", executable=True).parent) for name in names]
    kept = [folder for folder in world.env["PATH"].split(":") if folder.startswith(str(world.home))]
    world.env["PATH"] = ":".join([*kept, *folders])


def install_git(world):
    install(world, "Git/cmd/git.exe")
    for name in ("bin/bash.exe", "usr/bin/grep.exe"):
        world.write(f"~/Git/{name}", "", executable=True)


def problems(world, command, event="PreToolUse", **fields):
    files = {SETTINGS: hooks(event, command, **fields), SCRIPT: _READS_EVENT, f"{SCRIPT}.sh": "exit 0\n"}
    made = findings(world, files, platform="win32")
    return {finding.rule.name: finding.problem for finding in made if finding.severity == "error"}


@pytest.mark.parametrize("command", FAILING)
def test_a_command_that_powershell_cannot_run_is_named(world, command):
    install(world, "bin/python.exe", "bin/pwsh.exe")
    [(name, problem)] = problems(world, command).items()
    assert (name, problem.effect) == ("needs-git-bash", "blocks-everything")
    assert FAILING[command] in problem.message


@pytest.mark.parametrize("command", WORKING)
def test_a_command_that_powershell_runs_is_left_alone(world, command):
    install(world, "bin/python.exe", "bin/pwsh.exe")
    assert problems(world, command) == {}


def test_the_powershell_of_windows_has_no_and(world):
    install(world, "bin/python.exe", "bin/powershell.exe")
    assert "5.1 has no &&" in problems(world, f"python {SCRIPT} && echo done")["needs-git-bash"].message


def test_the_cost_follows_on_failure(world):
    install(world, "bin/python.exe")
    assert problems(world, "echo hi", shell="bash", onFailure="continue")["needs-git-bash"].effect == "fails-open"


def test_the_way_out_for_a_template_is_update(world):
    install(world, "bin/python.exe")
    command = 'bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/claude-hooks/lint.hook'
    remedy = problems(world, command)["needs-git-bash"].remedy
    assert remedy == "install Git for Windows, or run `claude-hooks update` on this machine"


def test_git_bash_may_be_named_in_the_settings(world):
    install(world, "bin/python.exe")
    bash = world.write("~/elsewhere/bash.exe", "", executable=True)
    world.write(".claude/settings.local.json", {"env": {"CLAUDE_CODE_GIT_BASH_PATH": str(bash)}})
    assert problems(world, f'python "$CLAUDE_PROJECT_DIR/{SCRIPT}"') == {}


def test_the_programs_of_git_bash_count_as_installed(world):
    install_git(world)
    assert problems(world, "grep -c x") == {}
    assert problems(world, "jq .")["missing-program"].message == "jq is not on the PATH"
    assert problems(world, f'/usr/bin/bash "$CLAUDE_PROJECT_DIR"/{SCRIPT}.sh') == {}
    assert problems(world, "bash /c/Users/me/check.sh") == {}


def test_the_stub_of_the_store_is_no_python(world):
    install_git(world)
    install(world, "bin/python.exe", "WindowsApps/python3.exe")
    problem = problems(world, f'python3 "$CLAUDE_PROJECT_DIR"/{SCRIPT}')["missing-program"]
    assert (problem.message, problem.remedy) == ("python3 only opens the Microsoft Store", "write python")
    assert "Microsoft Store" in problems(world, f'"$CLAUDE_PROJECT_DIR"/{SCRIPT}')["bad-shebang"].message
    world.path("~/WindowsApps/PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0").mkdir()
    assert problems(world, f'"$CLAUDE_PROJECT_DIR"/{SCRIPT}') == {}


def test_a_program_that_powershell_would_start_is_looked_for(world):
    install(world, "bin/pwsh.exe")
    assert list(problems(world, f"python {SCRIPT}")) == ["missing-program"]


@pytest.mark.parametrize("program", ["npx", "npx.cmd"])
def test_exec_form_cannot_start_a_batch_file(world, program):
    install(world, "bin/npx.cmd", "bin/npx")
    assert list(problems(world, program, args=["prettier"])) == ["exec-form-needs-exe"]
