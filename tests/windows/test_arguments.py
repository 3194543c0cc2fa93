"""How the hooks start other programs on Windows."""

import json

import pytest

from support.wine import TOOLS

NAMES = ["R&D.js", "a|b", "a^b", "!OS!", "(a) b", "it's", "[id].js", "*.js", "{a,b}", 'say "x&y"', "a b\\", "", "é→"]
_CAPTURE = """
import json, os, sys
from claude_hooks_runtime import programs

code, output, errors = programs.capture(json.load(sys.stdin), os.getcwd())
json.dump([code, output.decode(), errors], sys.stdout)
"""


def capture(windows, *command):
    done = windows.call(windows.python, "-P", "-c", _CAPTURE, stdin=json.dumps(command))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def show(windows):
    """A Node script that prints its arguments."""
    windows.folders.append(TOOLS / "node")
    code = "#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)))\n"
    return windows.write("node_modules/show/show.js", code)


def test_a_tool_from_npm_gets_its_arguments_as_they_are(windows, show):
    shim = windows.npm_shim(show, "show")
    windows.plant("node.exe", "D.js.exe")
    arguments = [*NAMES, "%OS%.js", "100%", "x" * 9000]
    code, output, _ = capture(windows, windows.spell(shim), *arguments)
    assert (code, json.loads(output), windows.started) == (0, arguments, [])


def test_another_batch_file_gets_its_arguments_as_they_are(windows, show):
    node = windows.spell(TOOLS / "node/node.exe")
    shim = windows.write("R&D/show.cmd", f'@"{node}" "{windows.spell(show)}" %*\r\n')
    windows.plant("cmd.exe", "D.js.exe")
    code, output, _ = capture(windows, windows.spell(shim), *NAMES)
    assert (code, json.loads(output), windows.started) == (0, NAMES, [])


def test_a_batch_file_is_not_started_with_what_cmd_would_expand(windows):
    shim = windows.write("show.cmd", "@echo %* > started.txt\r\n")
    code, _, errors = capture(windows, windows.spell(shim), "%OS%.js")
    assert (code, "cannot be given a %" in errors, windows.path("started.txt").exists()) == (127, True, False)


def test_the_sh_of_git_gets_its_arguments_as_they_are(windows):
    windows.folders.append(windows.install_git() / "usr/bin")
    windows.plant("sh.exe")
    windows.write("d.js", "")
    arguments = [*NAMES, r"\\server\share\a.js", r"C:\app\it's.js"]
    code, output, _ = capture(windows, "sh", "-c", 'printf "%s\\n" "$@"', "sh", *arguments)
    assert (code, output.splitlines(), windows.started) == (0, arguments, [])


def test_git_and_taskkill_do_not_come_from_the_project(windows):
    windows.plant("git.exe", "taskkill.exe")
    windows.program(windows.bin / "git.exe", "print('the real one', end='')")
    code = """
import os, sys
from claude_hooks_runtime import git, programs

print(git.output(os.getcwd(), "status"))
try:
    programs.run([sys.executable, "-c", "import time; time.sleep(5)"], os.getcwd(), {}, limit=0.1)
except programs.TooSlow:
    print("stopped")
"""
    done = windows.call(windows.python, "-P", "-c", code)
    assert (done.stdout, windows.started) == ("the real one\nstopped\n", [])
