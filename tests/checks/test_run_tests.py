import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from claude_hooks_runtime.checks.package_tests import steps_in
from support.installed import add, edit, new_in_git, provide, stand_in, write_call
from support.needs import program

GOOD, BAD = "def total():\n    return 2\n", "def total():\n    return 3\n"
SUMS = "from cart import total\n\ndef test_total():\n    assert total() == 2\n"
COUNTED = 'echo run >> "$HOME/runs"; '
CLAUDES = "Tests fail after your changes"


@pytest.fixture
def package(world):
    provide(world, "pytest", folder=".venv/bin")
    world.write("pyproject.toml", "")
    world.write("cart.py", GOOD)
    world.write("tests/test_sums.py", SUMS)


@pytest.mark.client
@pytest.mark.parametrize("args", [(), ("--async",)])
def test_a_failure_reaches_the_model_once(world, package, args):
    add(world, "run-tests", *args)
    world.commit()
    run = world.client(write_call(world, "tests/test_new.py", "def test_new():\n    open('absent')\n"))
    assert "No such file or directory: 'absent'" in run["model_saw"]
    assert run["turns"] == 3
    assert new_in_git(world) == ["tests/test_new.py"]


@pytest.mark.client
def test_a_failure_that_was_there_before_goes_to_the_user_alone(world, package):
    add(world, "run-tests")
    world.write("tests/test_draft.py", "def test_draft():\n    assert False\n")
    run = world.client(write_call(world, "other.py", ""))
    assert run["turns"] == 2
    assert "as they did before" in run["hooks"][0]["stdout"] and "test_draft" in run["hooks"][0]["stdout"]


def test_a_new_failure_is_told_apart_from_an_old_one(world, claude, package):
    add(world, "run-tests")
    world.write("tests/test_draft.py", "def test_draft():\n    assert False\n")
    claude.write("cart.py", BAD)
    reason = claude.stop()["reason"]
    assert CLAUDES in reason and "so leave them: tests/test_draft.py::test_draft\n" in reason
    claude.write("other.py", "x = 1\n")
    assert list(claude.stop()) == ["systemMessage"]
    claude.write("cart.py", GOOD)
    claude.stop()
    claude.write("cart.py", BAD)
    assert CLAUDES in claude.stop()["reason"]


@pytest.fixture
def editable(world):
    """An environment that imports `cart` from the project's src folder, wherever it runs."""
    world.write("src/cart/__init__.py", GOOD)
    world.write("tests/test_sums.py", SUMS)
    environment = world.path("~/environments/cart")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    (packages,) = environment.glob("lib/*/site-packages")
    world.write(packages / "cart.pth", f"{world.path('src')}\n{pytest.__path__[0]}/..\n")
    world.write(environment / "bin/pytest", '#!/bin/sh\nexec "${0%/*}/python" -m pytest "$@"\n', executable=True)
    world.write("pyproject.toml", "[tool.poetry]\n")
    stand_in(world, "poetry", f'[ "$*" = "env info --path" ] && echo "{environment}"')
    stand_in(world, "pytest", "echo wrong environment; exit 1")
    add(world, "run-tests")
    world.commit()


@pytest.mark.parametrize("checkout", [".", "../side"])
def test_poetrys_environment_tests_the_code_that_was_changed(world, claude, editable, checkout):
    world.git("worktree", "add", "-q", "../side")
    claude.write(f"{checkout}/src/cart/__init__.py", GOOD + "\n")
    assert claude.stop() == {}
    claude.write(f"{checkout}/src/cart/__init__.py", BAD)
    assert CLAUDES in claude.stop()["reason"]


def test_a_pytest_that_lacks_the_projects_packages_fails_no_test(world, claude):
    provide(world, "pytest")
    add(world, "run-tests")
    claude.write("test_a.py", "import not_installed\n")
    answer = claude.stop()
    assert list(answer) == ["systemMessage"] and "lacks not_installed" in answer["systemMessage"]


def test_a_slow_suite_gives_way_to_the_related_tests(world, claude, package):
    add(world, "run-tests")
    log = "open(os.path.expanduser('~/runs'), 'a').write('run\\n')"
    world.write("tests/test_a_slow.py", f"import os, time\n\ndef test_slow():\n    {log}\n    time.sleep(600)\n")
    world.write("money.py", "")
    world.write("cart.py", "import money\n" + GOOD)
    for name in ("cart.py", "money.py"):
        claude.write(name, "import os\n" + world.read(name))
        assert claude.stop() == {}
    claude.write("money.py", "raise ValueError('no money')\n")
    assert "no money" in claude.stop()["reason"]
    assert not world.path("~/runs").exists() or world.read("~/runs") == "run\n"


def test_the_whole_suite_runs_where_it_is_asked_for(world, package):
    add(world, "run-tests", "--event", "PostToolUse", whole="true")
    world.write("tests/test_other.py", "import os\n\ndef test_other():\n    assert not os.path.exists('alone.py')\n")
    assert "test_other" in edit(world, "alone.py", "x = 1\n")["reason"]


def test_after_an_edit_only_related_tests_run(world, package):
    add(world, "run-tests", "--event", "PostToolUse")
    world.commit()
    world.write("tests/test_other.py", "def test_other():\n    assert False\n")
    reason = edit(world, "cart.py", BAD)["reason"]
    assert "test_total" in reason and "test_other" not in reason
    assert edit(world, "cart.py", GOOD) == edit(world, "alone.py", "") == edit(world, "README.md", "") == {}


def test_a_given_command_runs_only_after_a_change_and_blames_nobody(world, claude):
    add(world, "run-tests", command=COUNTED + "date > output.log; echo broken; exit 1")
    assert claude.stop() == {}
    claude.write("a.py", "1")
    assert "may have failed before" in claude.stop()["reason"]
    assert claude.stop(stop_hook_active=True) == claude.stop() == {}
    assert world.read("~/runs") == "run\n"
    claude.write("a.py", "2")
    assert list(claude.stop()) == ["systemMessage"]


def test_a_failure_is_heard_even_after_another_hooks_block(world, claude, package):
    add(world, "run-tests")
    assert claude.stop() == {}
    claude.write("cart.py", BAD)
    assert CLAUDES in claude.stop(stop_hook_active=True)["reason"]


def test_with_nowhere_to_keep_its_state_it_works_and_does_not_loop(world, claude, package):
    add(world, "run-tests")
    claude.write("cart.py", BAD)
    assert "test_total" in claude.stop(env={"XDG_STATE_HOME": "/dev/null"})["reason"]
    assert list(claude.stop(env={"XDG_STATE_HOME": "/dev/null"}, stop_hook_active=True)) == ["systemMessage"]


def test_stops_that_overlap_share_one_run(world, claude):
    add(world, "run-tests", command=COUNTED + "sleep 0.3")
    claude.write("a.py", "")
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: claude.stop(), range(3))) == [{}] * 3
    assert world.read("~/runs") == "run\n"


@pytest.mark.client
def test_a_subagent_and_then_the_main_agent_hear_of_its_failure(world, package):
    add(world, "run-tests", "--event", "Stop", "--event", "SubagentStop")
    agent = "Agent", {"description": "work", "prompt": "work", "run_in_background": False}
    run = world.client(agent, write_call(world, "test_new.py", "1 / 0\n"), args=["--allow", "Agent,Write"])
    assert [hook["event"] for hook in run["hooks"] if CLAUDES in hook["stdout"]] == ["SubagentStop", "Stop"]


def test_a_deletion_counts_and_prose_does_not(world, claude, package):
    add(world, "run-tests")
    world.commit()
    world.write("tests/test_draft.py", "1 / 0\n")
    claude.write("README.md", "Text")
    claude.shell("ls > files.log")
    assert claude.stop() == {}
    claude.shell("rm cart.py")
    assert "No module named 'cart'" in claude.stop()["reason"]


def test_a_missing_runner_blocks_nothing(world, claude):
    add(world, "run-tests", command="no-such-runner")
    claude.write("a.py", "")
    assert list(claude.stop()) == ["systemMessage"]


@pytest.mark.parametrize(
    ("scripts", "steps"),
    [
        ({"test": "jest && eslint ."}, ["jest"]),
        ({"test": "npm run lint && npm run unit -- --ci", "lint": "xo", "unit": "jest"}, ["jest --ci"]),
        ({"pretest": "npm ci && tsc", "test": "c8 mocha 'a && b'"}, ["tsc", "c8 mocha 'a && b'"]),
        ({"test": 'pnpm run "/^test:/"', "test:a": "tsc --noEmit", "test:b": "vitest"}, ["vitest run"]),
        ({"test": "run-s test:*", "test:a": "jest --watch", "test:b": "playwright test"}, ["jest"]),
        ({"test": "bun test"}, ["bun test"]),
        ({"test": "node scripts/standard.js"}, ["node scripts/standard.js"]),
        ({"test": "eslint . ; npm test"}, []),
        ({"test": 3}, []),
    ],
)
def test_the_steps_of_a_test_script(world, scripts, steps):
    world.write("package.json", {"scripts": scripts})
    assert steps_in(str(world.project)) == steps


@pytest.mark.parametrize(
    ("script", "header"),
    [
        ("node --test", 'const test = require("node:test");'),
        ("jest && eslint .", ""),
        ("vitest --globals", ""),
        ("mocha --ui tdd --spec b.test.js", ""),
    ],
)
def test_the_test_script_of_the_changed_package(world, claude, script, header):
    provide(world, "node")
    if script != "node --test":
        provide(world, script.split()[0], folder="node_modules/.bin")
    for manager in ("npm", "pnpm", "eslint"):
        stand_in(world, manager, 'touch "$HOME/ran"; exit 1')
    add(world, "run-tests", "--event", "PostToolUse")
    is_module = "vitest" in script
    load = 'import sum from "./sum.js";' if is_module else 'const sum = require("./sum.js");'
    export = "export default " if is_module else "module.exports = "
    world.write("pnpm-lock.yaml", "")
    world.write("other/package.json", {"scripts": {"test": "echo wrong package; exit 1"}})
    world.write("web/package.json", {"scripts": {"test": script}})
    world.write("web/sum.js", export + "2")
    world.write("web/a.test.js", header + load + 'test("a", () => { if (sum !== 2) throw Error("bad sum") })')
    world.write("web/b.test.js", header + 'test("b", () => { throw Error("unrelated") })')
    world.write(".gitignore", "node_modules\n")
    world.commit()
    reason = edit(world, "web/sum.js", export + "3")["reason"]
    assert CLAUDES in reason and "bad sum" in reason and ("unrelated" not in reason or "mocha" in script)
    assert new_in_git(world) == ["web/sum.js"]
    world.git("checkout", "web/sum.js")
    world.ok("remove", "run-tests")
    add(world, "run-tests", whole="true")
    claude.write("web/sum.js", export + "1 + 1")
    answer = claude.stop()
    assert list(answer) == ["systemMessage"] and "as they did before" in answer["systemMessage"]
    assert not world.path("~/ran").exists()


def test_a_package_of_the_workspace_is_the_old_one_in_the_baseline(world, claude):
    provide(world, "node")
    add(world, "run-tests", whole="true")
    world.write("package.json", {"scripts": {"test": "node --test"}})
    world.write("a.test.js", 'require("node:test")("a", () => require("assert").equal(require("@my/sum"), 2))')
    world.write("packages/sum/index.js", "module.exports = 2")
    world.path("node_modules/@my").mkdir(parents=True)
    world.path("node_modules/@my/sum").symlink_to("../../packages/sum")
    claude.write("packages/sum/index.js", "module.exports = 3")
    assert CLAUDES in claude.stop()["reason"]


def test_a_script_that_calls_pnpm_itself_installs_nothing(world, claude):
    provide(world, "pnpm", "node")
    add(world, "run-tests", whole="true")
    world.write("pnpm-workspace.yaml", "packages: [inner]")
    world.write("inner/package.json", {"name": "inner", "scripts": {"test": "echo inner tests ran; exit 1"}})
    scripts = {"test": "pnpm --recursive test", "postinstall": "touch installed"}
    world.write("package.json", {"scripts": scripts, "dependencies": {"inner": "file:./inner"}})
    claude.write("a.js", "1")
    assert "inner tests ran" in str(claude.stop())
    assert not world.path("installed").exists() and not world.path("pnpm-lock.yaml").exists()


def test_yarn_without_node_modules(world, claude):
    provide(world, "node", "yarn")
    add(world, "lint", "run-tests")
    report = '[{filePath: process.argv.at(-1), messages: [{line: 1, ruleId: "own", message: "from yarn"}]}]'
    world.write("tool/package.json", {"name": "eslint", "bin": "main.js", "main": "sum.js"})
    world.write("tool/main.js", f"console.log(JSON.stringify({report}))")
    world.write("tool/sum.js", "module.exports = 2")
    world.write("eslint.config.js", "")
    world.write("package.json", {"scripts": {"test": "node --test"}, "devDependencies": {"eslint": "file:./tool"}})
    world.write("yarn.lock", "")
    assert world.call(program("yarn"), "install", YARN_ENABLE_NETWORK="0").returncode == 0
    assert world.path(".pnp.cjs").exists() and not world.path("node_modules").exists()
    assert "from yarn" in claude.write("a.test.js", 'require("assert").equal(require("eslint"), 2)')["reason"]
    world.ok("remove", "lint")
    assert claude.stop() == {}
    claude.edit("a.test.js", "2", "3")
    assert "2 == 3" in claude.stop()["reason"]


def test_go(world, claude):
    provide(world, "go")
    add(world, "run-tests", whole="true")
    world.write("go.mod", "module m\n\ngo 1.20\n")
    test = 'package a\nimport "testing"\nfunc TestA(t *testing.T) { t.Fatal("bad a") }\n'
    claude.write("a/a_test.go", test)
    assert CLAUDES in claude.stop()["reason"]
    world.write("go.mod", "module m\n\ngo 1.999\n")
    claude.write("a/a_test.go", test + "\n// more\n")
    answer = claude.stop()
    assert list(answer) == ["systemMessage"] and "could not do its work" in answer["systemMessage"]


def test_cargo(world, claude):
    provide(world, "cargo")
    add(world, "run-tests", "--event", "PostToolUse")
    world.write("Cargo.toml", '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n')
    world.write("src/lib.rs", 'mod cart;\n#[test] fn other() { panic!("unrelated") }\n')
    world.write("src/cart.rs", "\n")
    world.commit()
    reason = edit(world, "src/cart.rs", '#[test] fn sums() { panic!("bad sum") }\n')["reason"]
    assert "bad sum" in reason and "unrelated" not in reason
    world.ok("remove", "run-tests")
    add(world, "run-tests", whole="true")
    claude.write("src/cart.rs", "#[test] fn sums() {}\n")
    assert claude.stop()["systemMessage"].endswith("changes: other")
    assert "src/cart.rs" in new_in_git(world) and not world.path("target").exists()


@pytest.mark.client
@pytest.mark.parametrize("also", [[], ["format"]])
@pytest.mark.parametrize("who", ["main agent", "subagent"])
def test_a_changed_operator_in_a_large_file_is_claudes(world, package, who, also):
    provide(world, "ruff")
    add(world, "run-tests", *also)
    path = str(world.write("cart.py", GOOD.replace("2", "1 + 1") + "\n\n" + "# padding\n" * 2000))
    world.commit()
    agent = [("Agent", {"description": "work", "prompt": "work", "run_in_background": False})] * (who == "subagent")
    change = "Edit", {"file_path": path, "old_string": "1 + 1", "new_string": "1-1"}
    run = world.client(*agent, ("Read", {"file_path": path}), change, args=["--allow", "Agent,Read,Edit"])
    assert CLAUDES in run["model_saw"]


STASH = "git -c user.name=t -c user.email=t@example.com stash -q; git stash pop -q"


@pytest.mark.parametrize(
    "commands",
    [
        ["sed -i s/2/3/ cart.py"],
        ["git ls-files 'c*.py' | xargs sed -i s/2/3/", STASH],
        ["sh ~/break.sh && git checkout -qb feature"],
        ["find . -name cart.py -delete"],
    ],
)
@pytest.mark.parametrize("is_edited_too", [False, True])
def test_what_a_command_breaks_is_not_excused(world, claude, package, commands, is_edited_too):
    add(world, "run-tests")
    world.write("~/break.sh", "sed -i s/2/3/ cart.py")
    world.commit()
    if is_edited_too:
        claude.edit("cart.py", "def total", "# The sum\ndef total")
    for command in commands:
        claude.shell(command)
    assert "test_sums" in claude.stop()["reason"]


def test_undoing_the_users_fix_is_not_excused(world, claude, package):
    add(world, "run-tests")
    world.write("cart.py", BAD)
    world.commit()
    world.write("cart.py", GOOD)
    claude.shell("sed -i s/2/3/ cart.py")
    assert "test_total" in claude.stop()["reason"]


def test_the_users_deletion_in_a_file_that_claude_adds_to_is_not_claudes(world, claude, package):
    add(world, "run-tests")
    world.commit()
    world.write("cart.py", "x = 1\n")
    claude.shell("cat >> cart.py <<END\n\n\ndef more():\n    return 1\nEND")
    assert list(claude.stop()) == ["systemMessage"]


def test_a_failure_that_returns_after_the_user_has_reverted_it_is_told_again(world, claude, package):
    add(world, "run-tests")
    for _ in range(2):
        claude.write("cart.py", BAD)
        assert CLAUDES in claude.stop()["reason"]
        world.write("cart.py", GOOD)


def test_the_output_of_a_test_run_is_no_change(world, claude, package):
    add(world, "run-tests", command=COUNTED + "true")
    claude.shell(".venv/bin/pytest > out.txt; true")
    assert claude.stop() == {}
    assert not world.path("~/runs").exists()


def test_an_endless_loop_is_reported_before_the_client_ends_the_hook(world, claude, package):
    add(world, "run-tests", "--timeout", "30", "--event", "PostToolUse")
    assert "endless loop" in claude.write("cart.py", "while True:\n    pass\n")["reason"]


def test_a_crash_on_our_arguments_gives_way_to_the_whole_suite(world):
    provide(world, "node")
    add(world, "run-tests", "--event", "PostToolUse")
    world.write("package.json", {"scripts": {"test": "jest"}})
    world.write(
        "node_modules/.bin/jest", "#!/bin/sh\n[ $# = 0 ] || { echo unknown option; exit 1; }\n", executable=True
    )
    assert edit(world, "a.js", "1") == {}
