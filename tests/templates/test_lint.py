import pytest

from support.installed import add, edit, fire, new_in_git, provide, stand_in, write_call

UNDEFINED = "print(missing)\n"
TRIAL = {"CLAUDE_HOOKS_TRIAL": "1"}


@pytest.fixture
def ruff(world):
    provide(world, "ruff")
    add(world, "lint", "--event", "PostToolUse", "--event", "Stop")
    world.commit()


@pytest.mark.client
@pytest.mark.parametrize("scope", ["project", "local", "user"])
def test_an_error_reaches_the_model_even_after_a_cd(world, scope):
    provide(world, "ruff", folder=".venv/bin")
    add(world, "lint", "--scope", scope)
    world.write("sub/keep", "")
    calls = write_call(world, "a.py", "print(one)\n"), ("Bash", {"command": "cd sub"})
    seen = world.client(*calls, write_call(world, "sub/b.py", "print(two)\n"))["model_saw"]
    assert "a.py:1:7: F821 Undefined name `one`" in seen
    assert "sub/b.py:1:7: F821 Undefined name `two`" in seen


@pytest.mark.client
def test_stop_sends_claude_back_once_even_for_committed_work(world):
    provide(world, "ruff")
    add(world, "lint", "--event", "Stop")
    world.write("old.py", "print(old)\n")
    world.commit()
    commit = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm work && sleep 0.3"
    run = world.client(write_call(world, "a.py", UNDEFINED), ("Bash", {"command": commit}))
    assert new_in_git(world) == []
    assert "`missing`" in run["model_saw"]
    assert "`old`" not in run["model_saw"]
    assert run["turns"] == 4


def test_any_file_name_works_and_nothing_is_left_behind(world, ruff):
    names = ["-rf.py", "a b.py", 'it\'s "$(x)".py', "größe/表.py"]
    for name in names:
        assert f"{name}:1:7: F821" in edit(world, name, UNDEFINED)["reason"]
    assert edit(world, "clean.py", "x = 1\n") == {}
    assert sorted(new_in_git(world)) == sorted([*names, "clean.py"])


def test_an_unused_import_stays_until_stop(world, ruff):
    assert "F401" in edit(world, "a.py", 'import os\n\nprint(f"x")\n')["reason"]
    assert world.read("a.py") == 'import os\n\nprint("x")\n'
    assert fire(world, "Stop") == {}
    assert world.read("a.py").strip() == 'print("x")'


def test_stop_never_loops_or_repeats_itself(world, ruff):
    world.write("a.py", UNDEFINED)
    assert "F821" in fire(world, "Stop")["reason"]
    assert fire(world, "Stop") == {}
    world.write("a.py", UNDEFINED * 2)
    assert list(fire(world, "Stop", stop_hook_active=True)) == ["systemMessage"]
    assert fire(world, "Stop") == {}


def test_findings_after_another_hooks_block_are_heard_at_the_next_stop(world, ruff):
    world.write("a.py", UNDEFINED)
    assert list(fire(world, "Stop", stop_hook_active=True)) == ["systemMessage"]
    assert "F821" in fire(world, "Stop")["reason"]


def test_the_nearest_configuration_and_linter_win(world, ruff):
    world.write("api/ruff.toml", 'exclude = ["generated.py"]\nlint.select = ["T20"]\n')
    assert "api/a.py:1:1: T201" in edit(world, "api/a.py", "print(1)\n")["reason"]
    assert edit(world, "api/generated.py", "print(1)\n") == edit(world, "a.py", "print(1)\n") == {}
    world.write("api/.venv/bin/ruff", "#!/bin/sh\necho a.py:1:1: the own one; exit 1\n", executable=True)
    assert "the own one" in edit(world, "api/deep/a.py", "x = 1\n")["reason"]


def test_files_that_are_not_the_projects_own_are_left(world, ruff):
    for name in ("~/outside.py", "node_modules/x/a.py", ".claude/hooks/claude-hooks/a.py", "notes.txt"):
        assert edit(world, name, UNDEFINED) == {}


def test_a_long_report_is_trimmed(world, ruff):
    reason = edit(world, "a.py", UNDEFINED * 2000)["reason"]
    assert len(reason) < 5000
    assert "a.py:1:7" in reason and "left out" in reason


def test_a_trial_reports_but_changes_nothing(world, ruff):
    assert "F541" in edit(world, "a.py", 'print(f"x")\n', env=TRIAL)["reason"]
    assert world.read("a.py") == 'print(f"x")\n'


def test_a_missing_or_broken_linter_is_for_the_user(world):
    add(world, "lint")
    stand_in(world, "npx", "touch downloaded")
    world.write("eslint.config.js", "")
    assert "eslint is not in" in edit(world, "a.js", "x")["systemMessage"]
    assert edit(world, "a.js", "x") == {}
    assert not world.path("downloaded").exists()
    provide(world, "ruff")
    world.write("ruff.toml", "nonsense")
    answer = edit(world, "a.py", UNDEFINED)
    assert list(answer) == ["systemMessage"] and "ruff.toml" in answer["systemMessage"]


def test_in_a_worktree_stop_looks_at_the_worktree(world, ruff):
    world.git("worktree", "add", "-q", ".claude/worktrees/side")
    world.write(".claude/worktrees/side/a.py", UNDEFINED)
    assert "\na.py:1:7" in fire(world, "Stop", cwd=str(world.path(".claude/worktrees/side")))["reason"]


def test_without_git_stop_looks_at_what_the_session_wrote(world, ruff):
    world.path(".git").rename(world.root / "git")
    world.write("old.py", "print(old)\n")
    world.call("touch", "-t", "200001010000", "old.py")
    world.write("new.py", UNDEFINED)
    transcript = world.write("~/t.jsonl", '{"timestamp":"2010-01-01T00:00:00.000Z"}\n')
    reason = fire(world, "Stop", transcript_path=str(transcript))["reason"]
    assert "new.py" in reason and "old.py" not in reason


@pytest.mark.parametrize(
    "command", ["grep -c bad", "grep -c bad {file}", 'grep -c bad "{file}"', "grep -c bad '{file}'"]
)
def test_a_given_command_gets_the_name_as_text(world, command):
    add(world, "lint", command=f"! {command}", files="*.txt")
    assert "(exit code 1):\n1" in edit(world, "a '$(touch x)' b.txt", "bad\n")["reason"]
    assert edit(world, "good.txt", "good\n") == edit(world, "other.md", "bad\n") == {}
    assert not world.path("x").exists()


def test_a_trial_undoes_a_given_commands_fix(world):
    add(world, "lint", command="echo fixed >")
    edit(world, "a.txt", "mine", env=TRIAL)
    assert world.read("a.txt") == "mine"


def test_eslint(world):
    add(world, "lint")
    provide(world, "eslint", folder="node_modules/.bin")
    assert "no eslint or biome configuration" in edit(world, "a.js", "x")["systemMessage"]
    rules = '{"no-undef": "error", "prefer-const": "error", "eqeqeq": "warn"}'
    world.write("web/eslint.config.mjs", f'export default [{{ignores: ["dist"]}}, {{rules: {rules}}}]')
    reason = edit(world, "web/src/[id] -a.js", "let a = 1;\nmissing(a == 2);\n")["reason"]
    assert "web/src/[id] -a.js:2:1: no-undef" in reason and "eqeqeq" in reason
    assert world.read("web/src/[id] -a.js").startswith("const a")
    assert edit(world, "web/dist/a.js", "missing()\n") == {}
    latin = world.write("web/latin.js", "let a = 'é';\n".encode("latin-1"))
    answer = fire(world, "PostToolUse", tool_name="Edit", tool_input={"file_path": str(latin)})
    assert "prefer-const" in answer["reason"]
    assert latin.read_text("latin-1") == "let a = 'é';\n"


def test_biome(world):
    add(world, "lint")
    provide(world, "biome", folder="node_modules/.bin")
    world.write("biome.json", {})
    reason = edit(world, "src/a b.ts", 'import x from "x";\nlet a = 1;\ndebugger;\nexport { a };\n')["reason"]
    assert "\nsrc/a b.ts:3:1: lint/suspicious/noDebugger" in reason
    assert world.read("src/a b.ts").startswith('import x from "x";')
    assert "parse" in edit(world, "broken.ts", "let = = 1")["reason"]
    assert edit(world, "clean.ts", "export const a = 1;\n") == {}


def test_shellcheck(world):
    add(world, "lint")
    provide(world, "shellcheck")
    assert "SC2086" in edit(world, "bin/-deploy", "#!/usr/bin/env bash\nls $1\n")["reason"]
    world.write(".shellcheckrc", "disable=SC2086\n")
    assert edit(world, "a.sh", "#!/bin/sh\nls $1\n") == edit(world, "z.sh", "#!/bin/zsh\nls\n") == {}


def test_go_vet(world):
    provide(world, "go")
    add(world, "lint")
    world.write("svc/go.mod", "module svc\n\ngo 1.20\n")
    assert "\nsvc/p/a.go:4:" in edit(world, "svc/p/a.go", "package p\n\nfunc F(x int) {\n\tx = x\n}\n")["reason"]
    assert "undefined: y" in edit(world, "svc/p/a.go", "package p\n\nvar X = y\n")["reason"]
    assert edit(world, "svc/p/a.go", "package p\n") == {}


def test_clippy(world):
    provide(world, "cargo", "cargo-clippy")
    add(world, "lint")
    world.write("Cargo.toml", '[workspace]\nmembers = ["a"]\nresolver = "2"\n')
    world.write("a/Cargo.toml", '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n')
    world.commit()
    assert "\na/src/lib.rs:1:" in edit(world, "a/src/lib.rs", "pub fn f() -> i32 { return 1; }\n")["reason"]
    assert edit(world, "a/src/lib.rs", "pub fn f() -> i32 { 1 }\n") == {}
    assert new_in_git(world) == ["a/src/lib.rs"]
