from concurrent.futures import ThreadPoolExecutor

import pytest

from support.installed import add, edit, fire, new_in_git, provide, write_call

GOOD, BAD = "def total():\n    return 2\n", "def total():\n    return 3\n"
COUNTED = 'echo run >> "$HOME/runs"; '


@pytest.fixture
def package(world):
    provide(world, "pytest", folder=".venv/bin")
    world.write("pyproject.toml", "")
    world.write("cart.py", GOOD)
    world.write("tests/test_sums.py", "from cart import total\n\ndef test_total():\n    assert total() == 2\n")


@pytest.mark.client
@pytest.mark.parametrize("args", [(), ("--async",)])
def test_a_failure_reaches_the_model_once(world, package, args):
    add(world, "run-tests", *args)
    world.commit()
    run = world.client(write_call(world, "tests/test_new.py", "def test_new():\n    open('absent')\n"))
    assert "No such file or directory: 'absent'" in run["model_saw"]
    assert run["turns"] == 3
    assert new_in_git(world) == ["tests/test_new.py"]


def test_after_an_edit_only_related_tests_run(world, package):
    add(world, "run-tests", "--event", "PostToolUse")
    world.write("tests/test_other.py", "def test_other():\n    assert False\n")
    reason = edit(world, "cart.py", BAD)["reason"]
    assert "test_total" in reason and "test_other" not in reason
    assert edit(world, "cart.py", GOOD) == edit(world, "alone.py", "") == edit(world, "README.md", "") == {}


def test_nothing_runs_when_nothing_changed(world):
    add(world, "run-tests", command=COUNTED + "date > output.log; exit 1")
    world.commit()
    assert fire(world, "Stop") == {}
    world.write("a.py", "1")
    assert fire(world, "Stop")["decision"] == "block"
    assert fire(world, "Stop") == fire(world, "Stop", session_id="two") == {}
    assert world.read("~/runs") == "run\n"
    world.write("a.py", "2")
    assert list(fire(world, "Stop", stop_hook_active=True)) == ["systemMessage"]
    world.write("a.py", "2")
    assert fire(world, "Stop") == {}
    assert world.read("~/runs") == "run\nrun\n"


def test_a_failure_after_another_hooks_block_is_heard_at_the_next_stop(world):
    add(world, "run-tests", command=COUNTED + "echo broken; exit 1")
    world.write("a.py", "")
    assert list(fire(world, "Stop", stop_hook_active=True)) == ["systemMessage"]
    assert "broken" in fire(world, "Stop")["reason"]
    assert fire(world, "Stop") == {}
    assert world.read("~/runs") == "run\n"


def test_it_works_with_nowhere_to_keep_its_state(world, package):
    add(world, "run-tests")
    world.write("cart.py", BAD)
    assert "test_total" in fire(world, "Stop", env={"XDG_STATE_HOME": "/dev/null"})["reason"]


def test_stops_that_overlap_share_one_run(world):
    add(world, "run-tests", command=COUNTED + "sleep 0.3")
    world.write("a.py", "")
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: fire(world, "Stop"), range(3))) == [{}] * 3
    assert world.read("~/runs") == "run\n"


def test_code_edited_during_a_run_is_tested_next_time(world):
    add(world, "run-tests", command=COUNTED + "echo >> a.py")
    world.write("a.py", "")
    assert fire(world, "Stop") == fire(world, "Stop") == {}
    assert world.read("~/runs") == "run\nrun\n"


def test_the_main_agent_hears_of_a_failure_that_a_subagent_left(world):
    add(world, "run-tests", "--event", "Stop", "--event", "SubagentStop", command=COUNTED + "echo broken; exit 1")
    world.write("a.py", "")
    assert "broken" in fire(world, "SubagentStop")["reason"]
    assert "broken" in fire(world, "Stop")["reason"]
    assert fire(world, "Stop") == {}
    assert world.read("~/runs") == "run\n"


def test_a_deletion_counts_and_prose_does_not(world, package):
    add(world, "run-tests")
    world.write("cart.py", BAD)
    world.commit()
    world.write("README.md", "")
    assert fire(world, "Stop") == {}
    world.path("cart.py").unlink()
    assert "No module named 'cart'" in fire(world, "Stop")["reason"]


def test_a_missing_runner_blocks_nothing(world):
    add(world, "run-tests", command="no-such-runner")
    world.write("a.py", "")
    assert list(fire(world, "Stop")) == ["systemMessage"]


@pytest.mark.parametrize(
    ("script", "header"),
    [
        ("node --test", 'const test = require("node:test");'),
        ("jest", ""),
        ("vitest --globals", ""),
    ],
)
def test_the_test_script_of_the_changed_package(world, script, header):
    provide(world, "npm", "node")
    if script != "node --test":
        provide(world, script.split()[0], folder="node_modules/.bin")
    add(world, "run-tests", "--event", "PostToolUse", "--event", "Stop")
    load = 'import sum from "./sum.js";' if "vitest" in script else 'const sum = require("./sum.js");'
    world.write("other/package.json", {"scripts": {"test": "echo wrong package; exit 1"}})
    world.write("web/package.json", {"scripts": {"test": script}})
    world.write("web/a.test.js", header + load + 'test("a", () => { if (sum !== 2) throw Error("bad sum") })')
    world.write("web/b.test.js", header + 'test("b", () => { throw Error("unrelated") })')
    world.write(".gitignore", "node_modules\n")
    world.commit()
    reason = edit(world, "web/sum.js", "export default 3" if "vitest" in script else "module.exports = 3")["reason"]
    assert "bad sum" in reason and "unrelated" not in reason
    reason = fire(world, "Stop")["reason"]
    assert "unrelated" in reason and "wrong package" not in reason
    assert new_in_git(world) == ["web/sum.js"]


def test_go(world):
    provide(world, "go")
    add(world, "run-tests", "--event", "PostToolUse", "--event", "Stop")
    world.write("go.mod", "module m\n\ngo 1.20\n")
    world.write("a/a_test.go", 'package a\nimport "testing"\nfunc TestA(t *testing.T) { t.Fatal("bad a") }\n')
    assert edit(world, "b/b.go", "package b\n") == {}
    assert "bad a" in fire(world, "Stop")["reason"]


def test_cargo(world):
    provide(world, "cargo")
    add(world, "run-tests", "--event", "PostToolUse", "--event", "Stop")
    world.write("Cargo.toml", '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n')
    world.write("src/lib.rs", 'mod cart;\n#[test] fn other() { panic!("unrelated") }\n')
    world.commit()
    reason = edit(world, "src/cart.rs", '#[test] fn sums() { panic!("bad sum") }\n')["reason"]
    assert "bad sum" in reason and "unrelated" not in reason
    assert "unrelated" in fire(world, "Stop")["reason"]
    assert new_in_git(world) == ["src/cart.rs"]
