"""What is started on Windows, as far as a platform's name and files on the disk can show it. See also tests/windows."""

import pytest

from claude_hooks import programs
from claude_hooks.dispatch.running import launching
from claude_hooks_runtime import command_lines


def program(world, name):
    return world.write(name, "", executable=True)


@pytest.mark.parametrize("git", ["cmd/git.exe", "bin/git.exe", "mingw64/bin/git.exe"])
def test_git_bash_is_found_from_each_place_of_git(world, git):
    env = {"PATH": str(program(world, f"~/Git/{git}").parent)}
    assert launching.uses_powershell(env, "win32")
    bash = program(world, "~/Git/bin/bash.exe")
    assert programs.git_bash(env) == str(bash)
    assert not launching.uses_powershell(env, "win32")


def test_only_windows_falls_back_to_powershell():
    assert not launching.uses_powershell({}, "linux")


@pytest.mark.parametrize("name", ["git-bash.exe", "missing/bash.exe"])
def test_a_variable_that_names_no_bash_is_passed_over(world, name):
    program(world, "git-bash.exe")
    assert programs.git_bash({"CLAUDE_CODE_GIT_BASH_PATH": str(world.path(name))}) is None


def test_git_bash_gets_forward_slashes_and_reads_sh_files_itself(world):
    bash = program(world, "~/Git/bin/bash.exe")
    env = {"CLAUDE_CODE_GIT_BASH_PATH": str(bash), "CLAUDE_PROJECT_DIR": r"C:\my app", "PATH": "/other"}
    handler = {"command": '"$CLAUDE_PROJECT_DIR"/check.sh now'}
    assert launching.command_line(handler, {}, env, "win32") == [str(bash), "-c", f"bash {handler['command']}"]
    given = launching.environment(handler, env, "win32")
    assert (given["CLAUDE_PROJECT_DIR"], given["PATH"]) == ("C:/my app", f"{bash.parent}:/other")
    assert launching.environment(handler | {"args": []}, env, "win32") == env


def test_exec_form_starts_only_an_exe_from_the_path(world):
    node = program(world, "~/bin/node.exe")
    program(world, "~/bin/npx.cmd")
    env = {"PATH": str(node.parent)}
    assert launching.command_line({"command": "node", "args": ["a"]}, {}, env, "win32") == [str(node), "a"]
    for name in ("npx", "npx.cmd"):
        with pytest.raises(launching.CannotStart):
            launching.command_line({"command": name, "args": []}, {}, env, "win32")


def test_a_hook_takes_no_program_from_the_current_folder(world, monkeypatch):
    program(world, "sh")
    monkeypatch.chdir(world.project)
    assert command_lines.prepare(["sh"], {"PATH": ".::/bin"})[0] == ["/bin/sh"]
    with pytest.raises(OSError, match="not on PATH"):
        command_lines.prepare(["sh"], {"PATH": "."})


def test_the_arguments_of_a_batch_file_are_quoted_for_cmd(world):
    tool = str(program(world, "tool.cmd"))
    line, env = command_lines.prepare([tool, "--fix", "R&D.js", 'a"b', "a b\\"], {}, "win32")
    assert line.endswith(f'cmd.exe" /d /v:off /s /c ""{tool}" --fix "R&D.js" "a""b" "a b\\\\""')
    assert env == {"NoDefaultCurrentDirectoryInExePath": "1"}
    for argument in ("%PATH%.js", "a\nb"):
        with pytest.raises(OSError, match="cannot be given"):
            command_lines.prepare([tool, argument], {}, "win32")
