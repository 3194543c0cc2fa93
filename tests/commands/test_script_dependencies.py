"""`add --script` and `move` take along what a script needs."""

import shutil

import pytest

from support.own_hooks import only_handler, provide_node, use_clone

# In each, the first file is the hook, which says "it works" if it finds all the others.
PROGRAMS = {
    "python modules and packages": {
        "hook.py": "import json, first\nfrom utils.text import words as w\nprint(first.IT, w.WORKS)\n",
        "first.py": "from second import IT\n",
        "second.py": "import sys\nIT = 'it'\nif 'never' in sys.argv:\n    import first\n",
        "utils/__init__.py": "",
        "utils/text/words.py": "from ..base import WORKS\nfrom . import sibling\n",
        "utils/text/sibling.py": "",
        "utils/base.py": "WORKS = 'works'\n",
    },
    "python search path": {
        "hook.py": "import os, sys\nHERE = os.path.dirname(os.path.abspath(__file__))\n"
        "sys.path.insert(0, os.path.join(HERE, 'lib'))\nimport say\n",
        "lib/say.py": "import importlib\nimportlib.import_module('more')\n",
        "lib/more.py": "print('it works')\n",
    },
    "python starts a helper": {
        "hook.py": "import subprocess\nfrom pathlib import Path\ntools = Path(__file__).resolve().parent / 'utils'\n"
        "subprocess.run(['sh', str(tools / 'say.sh')])\n",
        "utils/say.sh": '. "$(dirname "$0")/words.sh"\n',
        "utils/words.sh": "echo it works\n",
    },
    "sourced files": {
        "hook.sh": '#!/bin/bash\nDIR="$(cd "$(dirname "${BASH_SOURCE[0]}")" >/dev/null 2>&1 && pwd)"\n'
        'source "$DIR/lib/one.sh"\n',
        "lib/one.sh": '. "${DIR}"/lib/two.sh\n',
        "lib/two.sh": '. "$(dirname "${BASH_SOURCE[0]}")/three.sh"\n',
        "lib/three.sh": "echo it works\n",
    },
    "sourced by a pattern": {
        "hook.sh": '#!/bin/sh\nfor part in "${0%/*}"/parts/*.sh; do . "$part"; done\ncd "`dirname "$0"`"\n. ./end.sh\n',
        "parts/a.sh": "first=it\n",
        "end.sh": "echo $first works\n",
    },
    "commonjs": {
        "hook.js": "const path = require('path');\nrequire('./lib');\nrequire(path.join(__dirname, 'end'));\n",
        "lib/index.js": "global.it = require('../it.cjs');\n",
        "it.cjs": "module.exports = 'it';\n",
        "end.js": "console.log(it, 'works');\n",
    },
    "es modules": {
        "hook.mjs": "import {\n  it,\n} from './lib/a.mjs';\nconst { works } = await import('./b.mjs');\n"
        "console.log(it, works);\n",
        "lib/a.mjs": 'export * from "./c.mjs";\n',
        "lib/c.mjs": "export const it = 'it';\n",
        "b.mjs": "export const works = 'works';\n",
    },
}


def write(world, files, folder="~/kit"):
    paths = [world.write(f"{folder}/{name}", text) for name, text in files.items()]
    return paths[0]


def add(world, script, *flags):
    return world.run("add", "--script", script, "--event", "SessionStart", *flags)


def copied(world, folder=".claude/hooks"):
    paths = (path for path in world.path(folder).rglob("*") if path.is_file() and not path.name.startswith(".git"))
    return {path.relative_to(world.path(folder)).as_posix() for path in paths}


def assert_works(world):
    assert "it works" in world.json("test", "SessionStart")["claude_sees"]


@pytest.mark.parametrize("verb", ["add", "move"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_files_that_a_script_needs_go_along_and_no_others(world, name, verb):
    provide_node(world, "js" if name in ("commonjs", "es modules") else "")
    script = write(world, PROGRAMS[name] | {"unused.py": "", "lib/unused.sh": "", "notes.txt": ""})
    if verb == "add":
        assert add(world, script).returncode == 0
    else:
        assert add(world, script, "--scope", "user").returncode == 0
        world.ok("move", "hook", "--to", "project")
    assert copied(world) == set(PROGRAMS[name])
    shutil.rmtree(world.path("~/kit"))
    assert_works(world)


def test_typescript_is_found_by_the_names_that_its_runners_take(world):
    files = {
        "hook.ts": "#!/usr/bin/env bun\nimport type { A } from './a.js';\nimport { b } from './lib/b';\n"
        "// import { old } from './old';\n",
        "a.ts": "",
        "lib/b.ts": "export const b: number = 1;\n",
    }
    assert add(world, write(world, files | {"old.ts": ""}), "--force").returncode == 0
    assert copied(world) == set(files)


def test_in_a_folder_of_hooks_a_path_that_cannot_be_followed_is_found_by_its_name(world):
    files = {"hook.py": "exec(open(__file__[:-7] + 'say.py').read())\n", "say.py": "print('it works')\n"}
    assert add(world, write(world, files, "~/.claude/hooks")).returncode == 0
    assert_works(world)


def test_a_name_that_is_only_mentioned_is_not_copied(world):
    script = write(world, {"hook.py": "# import setup\nPROTECTED = ['setup.py', '.env']\n", "setup.py": "", ".env": ""})
    assert add(world, script).returncode == 0
    assert copied(world) == {"hook.py"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("deep.py", "PASSWORD = 'swordfish'\n", "credential in line 1"), ("credentials.py", "", "may be private")],
)
def test_no_file_with_a_credential_reaches_the_project(world, name, text, cause):
    files = {"hook.py": "import lib.a\n", "lib/a.py": f"from . import {name[:-3]}\n", f"lib/{name}": text}
    script = write(world, files)
    refused = add(world, script, "--force")
    assert (refused.returncode, name in refused.stderr, cause in refused.stderr) == (1, True, True)
    assert not world.path(".claude").exists()
    assert add(world, script, "--scope", "local").returncode == 0
    assert cause in world.run("move", "hook", "--to", "project").stderr


def test_a_data_file_is_shared_once_the_user_has_copied_it(world):
    script = write(world, {"hook.sh": '#!/bin/sh\ncat "$(dirname "$0")/data/a.txt"\n', "data/a.txt": "it works"})
    assert "copy it to .claude/hooks/data first" in add(world, script).stderr
    world.write(".claude/hooks/data/a.txt", "it works")
    assert add(world, script).returncode == 0
    assert_works(world)


def test_a_link_does_not_pass_a_private_file_off_as_a_module(world):
    script = write(world, {"hook.py": "import helper\n"})
    world.path("~/kit/helper.py").symlink_to(world.write("~/diary", "private"))
    assert "may be private" in add(world, script).stderr


def test_a_linked_script_has_its_modules_beside_the_real_file(world):
    world.path("~/hook.py").symlink_to(write(world, {"hook.py": "import say\n", "say.py": "print('it works')\n"}))
    assert add(world, world.path("~/hook.py")).returncode == 0
    assert_works(world)


@pytest.mark.parametrize(
    ("module", "present"), [("utils", "utils.py"), ("utils", "utils/__init__.py"), ("calendar", "other.py")]
)
def test_a_module_that_would_clash_gives_the_hook_a_folder_of_its_own(world, module, present):
    world.write(f".claude/hooks/{present}", "mine = 1\n")
    script = write(world, {"hook.py": f"import {module}\n", f"{module}.py": "print('it works')\n"})
    for _ in range(2):
        assert add(world, script).returncode == 0
    assert copied(world) == {present, "hook/hook.py", f"hook/{module}.py"}
    assert "hook/hook.py" in only_handler(world)["command"]
    assert_works(world)


def test_two_hooks_share_a_module(world):
    write(world, {"a.py": "import say\n", "b.py": "import say\n", "say.py": "print('it works')\n"})
    for name in ("a.py", "b.py"):
        assert add(world, world.path(f"~/kit/{name}")).returncode == 0
    assert copied(world) == {"a.py", "b.py", "say.py"}


def test_a_module_above_the_script_keeps_its_place(world):
    script = write(world, {"bin/hook.sh": '. "$(dirname "$0")/../lib/say.sh"\n', "lib/say.sh": "echo it works\n"})
    assert add(world, script).stderr == ""
    assert copied(world) == {"hook/bin/hook.sh", "hook/lib/say.sh"}
    assert_works(world)


def test_what_else_lies_above_the_script_is_named_and_not_copied(world):
    world.write("~/notes.txt", "")
    done = add(world, write(world, {"hook.sh": 'cat "$(dirname "$0")/../notes.txt"\n'}))
    assert (done.returncode, "finds ~/notes.txt" in done.stderr, copied(world)) == (0, True, {"hook.sh"})


def test_node_reads_the_copy_as_it_read_the_original(world):
    provide_node(world)
    world.write("package.json", {"type": "module"})
    assert add(world, write(world, PROGRAMS["commonjs"])).returncode == 0
    assert_works(world)


def test_a_gitignore_with_lib_loses_no_module(world):
    world.write(".gitignore", "lib/\n")
    assert add(world, write(world, PROGRAMS["sourced files"])).stderr == ""
    use_clone(world)
    assert_works(world)


def test_undo_takes_every_copy_back(world):
    script = write(world, PROGRAMS["python modules and packages"])
    before = world.snapshot()
    assert add(world, script).returncode == 0
    world.ok("undo")
    assert world.snapshot() == before


@pytest.mark.parametrize("suffix", [".py", ".js", ".sh"])
def test_odd_code_gives_no_traceback(world, suffix):
    text = "from ................... import a\nrequire('./" + "x" * 300 + "')\n" + "(" * 3000 + "\n. $0/\udcff*[\n"
    script = world.write(f"~/kit/hook{suffix}", text.encode(errors="surrogateescape"))
    assert add(world, script, "--force").returncode == 0
