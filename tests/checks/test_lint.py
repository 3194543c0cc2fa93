import pytest

from support.installed import add, commands, context_of, edit, new_in_git, provide, stand_in, write_call

UNDEFINED = "print(missing)\n"
TRIAL = {"CLAUDE_HOOKS_TRIAL": "1"}
ESLINT = (
    'export default [{ignores: ["dist"]}, {rules: {"no-undef": "error", "prefer-const": "error", "semi": "error"}}]'
)
JAVASCRIPT = {
    "eslint": {"eslint.config.mjs": ESLINT},
    "biome": {"biome.json": "{}"},
    "oxlint": {".oxlintrc.json": {"rules": {"prefer-const": "error", "no-undef": "error"}}},
}


@pytest.fixture
def ruff(world):
    provide(world, "ruff")
    world.write("ruff.toml", 'lint.select = ["F", "I", "W"]\n')
    add(world, "lint")
    world.commit()


def set_up(world, linter, folder=""):
    provide(world, linter, folder="node_modules/.bin")
    provide(world, "node")
    for name, text in JAVASCRIPT[linter].items():
        world.write(folder + name, text)


@pytest.mark.client
@pytest.mark.parametrize("scope", ["project", "local", "user"])
def test_an_error_reaches_the_model_even_after_a_cd(world, scope):
    provide(world, "ruff", folder=".venv/bin")
    add(world, "lint", "--scope", scope, "--event", "PostToolUse")
    world.write("sub/keep", "")
    calls = write_call(world, "a.py", "print(one)\n"), ("Bash", {"command": "cd sub"})
    seen = world.client(*calls, write_call(world, "sub/b.py", "print(two)\n"))["model_saw"]
    assert "a.py:1:7: F821 Undefined name `one`" in seen
    assert "sub/b.py:1:7: F821 Undefined name `two`" in seen


@pytest.mark.client
@pytest.mark.parametrize("events", [(), ("--event", "PostToolUse")])
@pytest.mark.parametrize("linter", JAVASCRIPT)
def test_a_variable_stays_assignable_for_the_next_edit(world, linter, events):
    set_up(world, linter)
    add(world, "lint", *events)
    change = {
        "file_path": str(world.path("a.js")),
        "old_string": "return sum;",
        "new_string": "sum += 1;\n  return sum;",
    }
    run = world.client(
        write_call(world, "a.js", "export function f() {\n  let sum = 0;\n  return sum;\n}\n"), ("Edit", change)
    )
    assert world.read("a.js") == "export function f() {\n  let sum = 0;\n  sum += 1;\n  return sum;\n}\n"
    assert {hook["exit_code"] for hook in run["hooks"]} == {0}


@pytest.mark.client
def test_without_a_stop_handler_an_unused_import_is_only_mentioned(world):
    provide(world, "ruff")
    add(world, "lint", "--event", "PostToolUse")
    run = world.client(write_call(world, "a.py", "import os\n"))
    assert "under way" in run["model_saw"] and "F401" in run["model_saw"]
    assert ({hook["exit_code"] for hook in run["hooks"]}, run["turns"], world.read("a.py")) == ({0}, 2, "import os\n")


@pytest.mark.parametrize("linter", JAVASCRIPT)
def test_at_the_end_claudes_lines_are_fixed_and_no_others(world, claude, linter):
    set_up(world, linter)
    add(world, "lint")
    old = "let mine = 1;\nexport const a = mine;\n"
    world.write("old.js", old)
    claude.write("new.js", old)
    claude.write("old.js", old + "let added = 2;\nexport const b = added;\n")
    reason = claude.stop()["reason"]
    assert "old.js:3:" in reason and "old.js:1:" not in reason and "new.js" not in reason
    assert world.read("new.js") == old.replace("let", "const")
    assert world.read("old.js").startswith(old)


def test_after_an_edit_only_final_fixes_are_made(world, claude, ruff):
    assert claude.write("a.py", 'import sys\nimport os\n\nprint(f"x", sys) \n') == {}
    assert world.read("a.py") == 'import os\nimport sys\n\nprint(f"x", sys)\n'
    assert claude.stop() == {}
    assert world.read("a.py") == 'import sys\n\nprint("x", sys)\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_old_findings_are_neither_fixed_nor_called_claudes(world, claude, ruff, ending):
    old = "\ufeffimport os\n\nprint(old) \nprint('größe')\n".replace("\n", ending)
    world.write("a.py", old)
    world.commit()
    assert claude.edit("a.py", "'größe'", "'size'") == claude.stop() == {}
    reason = claude.edit("a.py", "print('size')", "print(old)")["reason"]
    assert "a.py:4:7" in reason and "a.py:3" not in reason
    assert "a.py:3" not in claude.stop()["reason"]
    assert world.read("a.py") == old.replace("'größe'", "old")


def test_what_an_edit_causes_on_another_line_is_claudes(world, claude, ruff):
    world.write("a.py", "import os\n\nname = os.sep\nprint(name)\n")
    assert "a.py:3:7: F821" in claude.edit("a.py", "name = os.sep\n", "")["reason"]
    assert "a.py:1:8: F401" in claude.stop()["reason"]
    assert world.read("a.py").startswith("import os\n")


def test_mending_a_syntax_error_does_not_make_old_findings_new(world, claude, ruff):
    world.write("a.py", "print(old)\nif\n")
    assert claude.edit("a.py", "if\n", "pass\n") == {}


def test_any_file_name_works_and_nothing_is_left_behind(world, ruff):
    names = ["-rf.py", "a b.py", 'it\'s "$(x)".py', "größe/表.py"]
    for name in names:
        assert f"{name}:1:7: F821" in edit(world, name, UNDEFINED)["reason"]
    assert edit(world, "clean.py", "x = 1\n") == {}
    assert sorted(new_in_git(world)) == sorted([*names, "clean.py"])


def test_stop_never_loops_or_repeats_itself(world, claude, ruff):
    claude.write("a.py", UNDEFINED)
    assert "F821" in claude.stop()["reason"]
    assert claude.stop(stop_hook_active=True) == {}
    claude.write("a.py", UNDEFINED + "x = 1\n")
    assert list(claude.stop(stop_hook_active=True)) == ["systemMessage"]
    claude.write("b.py", UNDEFINED)
    assert "b.py" in claude.stop(stop_hook_active=True)["reason"]
    claude.write("c.py", UNDEFINED)
    assert list(claude.stop(stop_hook_active=True)) == ["systemMessage"]
    assert claude.stop() == {}


def test_the_nearest_configuration_and_linter_win(world, ruff):
    world.write("api/ruff.toml", 'exclude = ["generated.py"]\nlint.select = ["T20"]\n')
    assert "api/a.py:1:1: T201" in edit(world, "api/a.py", "print(1)\n")["reason"]
    assert edit(world, "api/generated.py", "print(1)\n") == edit(world, "a.py", "print(1)\n") == {}
    world.write("api/.venv/bin/ruff", "#!/bin/sh\necho deep/a.py:1:1: the own one; exit 1\n", executable=True)
    assert "the own one" in edit(world, "api/deep/a.py", "x = 1\n")["reason"]


def test_several_linters_serve_one_file(world, claude, ruff):
    provide(world, "flake8", "pylint")
    world.write(".flake8", "[flake8]\n")
    world.write(".pylintrc", "[MAIN]\ndisable=C\n")
    reason = claude.write("a.py", "x=missing\n")["reason"]
    assert "F821 Undefined" in reason and "E225" in reason and "undefined-variable" in reason


def test_files_that_are_not_the_projects_own_are_left(world, ruff):
    for name in ("~/outside.py", "node_modules/x/a.py", ".claude/hooks/claude-hooks/a.py", "notes.txt"):
        assert edit(world, name, UNDEFINED) == {}


def test_a_long_report_is_trimmed(world, ruff):
    reason = edit(world, "a.py", UNDEFINED * 2000)["reason"]
    assert len(reason) < 5000
    assert "a.py:1:7" in reason and "left out" in reason


def test_a_trial_reports_but_changes_nothing(world, ruff):
    assert "W291" in edit(world, "a.py", "x = 1 \n", env=TRIAL)["reason"]
    assert world.read("a.py") == "x = 1 \n"


def test_a_missing_or_broken_linter_is_for_the_user(world):
    add(world, "lint")
    stand_in(world, "npx", "touch downloaded")
    assert "no eslint, oxlint or biome" in edit(world, "a.js", "x")["systemMessage"]
    world.write("eslint.config.js", "")
    assert "eslint is not in" in edit(world, "a.js", "x")["systemMessage"]
    assert edit(world, "a.js", "x") == {}
    assert not world.path("downloaded").exists()
    provide(world, "ruff")
    world.write("ruff.toml", "nonsense")
    answer = edit(world, "a.py", UNDEFINED)
    assert list(answer) == ["systemMessage"] and "ruff.toml" in answer["systemMessage"]


def test_in_a_worktree_paths_are_the_worktrees(world, claude, ruff):
    world.git("worktree", "add", "-q", ".claude/worktrees/side")
    claude.write(".claude/worktrees/side/a.py", UNDEFINED)
    assert "\na.py:1:7" in claude.stop(cwd=str(world.path(".claude/worktrees/side")))["reason"]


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
    set_up(world, "eslint", "web/")
    answer = edit(world, "web/src/[id] -a.js", "let a = 1\nmissing(a);\n")
    assert "web/src/[id] -a.js:2:1: no-undef" in answer["reason"]
    assert world.read("web/src/[id] -a.js").startswith("let a = 1;")
    assert edit(world, "web/dist/a.js", "missing()\n") == {}


def test_a_file_that_is_not_utf8_is_linted_but_not_fixed(world, claude):
    add(world, "lint", "--event", "Stop")
    set_up(world, "eslint")
    claude.shell(r"printf 'export let a = 1 // \351\n' > a.js")
    assert "semi" in claude.stop()["reason"]
    assert world.path("a.js").read_text("latin-1") == "export let a = 1 // é\n"


def test_biome(world):
    add(world, "lint")
    set_up(world, "biome")
    reason = edit(world, "src/a b.ts", 'import x from "x";\ndebugger;\n')["reason"]
    assert "\nsrc/a b.ts:2:1: lint/suspicious/noDebugger" in reason
    assert world.read("src/a b.ts").startswith('import x from "x";')
    assert "parse" in edit(world, "broken.ts", "let = = 1")["reason"]
    assert edit(world, "clean.ts", "export const a = 1;\n") == {}


def test_oxlint_gets_the_configuration_that_the_script_names(world):
    add(world, "lint")
    provide(world, "oxlint", "node")
    world.write("package.json", {"scripts": {"lint": "oxlint -c .config/ox.json --deny-warnings"}})
    world.write(".config/ox.json", {"rules": {"eqeqeq": "error"}})
    world.write(".gitignore", "dist\n")
    assert "src/a b.ts:1:" in edit(world, "src/a b.ts", "export const a = b == 1;\n")["reason"]
    assert "broken.ts:1:" in edit(world, "broken.ts", "let = = 1")["reason"]
    assert edit(world, "clean.ts", "export const a = 1;\n") == {}


def test_shellcheck(world):
    add(world, "lint")
    provide(world, "shellcheck")
    assert "SC2086" in edit(world, "bin/-deploy", "#!/usr/bin/env bash\nls $1\n")["reason"]
    world.write(".shellcheckrc", "disable=SC2086\n")
    assert edit(world, "a.sh", "#!/bin/sh\nls $1\n") == edit(world, "z.sh", "#!/bin/zsh\nls\n") == {}


def test_go_vet(world, claude):
    provide(world, "go")
    add(world, "lint", "--event", "PostToolUse")
    world.ok("remove", "lint", "--event", "Stop")
    world.write("svc/go.mod", "module svc\n\ngo 1.20\n")
    world.write("svc/p/old.go", "package p\n\nfunc G(y int) {\n\ty = y\n}\n")
    reason = claude.write("svc/p/a.go", "package p\n\nfunc F(x int) {\n\tx = x\n}\n")["reason"]
    assert "\nsvc/p/a.go:4:" in reason and "old.go" not in reason
    assert "undefined: y" in claude.write("svc/p/a.go", "package p\n\nvar X = y\n")["reason"]
    assert "not used" in context_of(claude.write("svc/p/a.go", 'package p\n\nimport "os"\n'))
    assert claude.write("svc/p/a.go", "package p\n") == {}


def test_clippy(world):
    provide(world, "cargo", "cargo-clippy")
    add(world, "lint")
    world.write("Cargo.toml", '[workspace]\nmembers = ["a"]\nresolver = "2"\n')
    world.write("a/Cargo.toml", '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n')
    world.commit()
    assert "\na/src/lib.rs:1:" in edit(world, "a/src/lib.rs", "pub fn f() -> i32 { return 1; }\n")["reason"]
    assert edit(world, "a/src/lib.rs", "pub fn f() -> i32 { 1 }\n") == {}
    assert new_in_git(world) == ["a/src/lib.rs"]


def slow_ruff(world):
    provide(world, "ruff", folder=world.home / "real")
    stand_in(world, "ruff", 'echo run >> "$HOME/runs"; sleep 1; exec "$HOME/real/ruff" "$@"')


@pytest.mark.client
@pytest.mark.parametrize("scope", ["project", "local", "user"])
@pytest.mark.parametrize("events", [(), ("--event", "PostToolUse")])
def test_a_slow_linter_runs_once_more_and_its_findings_still_reach_claude(world, events, scope):
    slow_ruff(world)
    add(world, "lint", "--scope", scope, *events)
    run = world.client(
        *(write_call(world, f"{name}.py", "x = 1\n") for name in "abc"), write_call(world, "d.py", UNDEFINED)
    )
    assert "d.py:1:7: F821" in run["model_saw"]
    assert world.read("~/runs") == "run\n" * 2


def test_a_linter_that_is_quick_again_runs_after_each_edit_again(world, claude):
    slow_ruff(world)
    add(world, "lint")
    assert claude.write("a.py", "x = 1\n") == claude.write("b.py", UNDEFINED) == {}
    stand_in(world, "ruff", "exit 0")
    assert claude.stop() == {}
    provide(world, "ruff")
    assert "F821" in claude.write("c.py", UNDEFINED)["reason"]


def test_nothing_is_deferred_where_no_stop_handler_would_take_it(world, claude):
    slow_ruff(world)
    add(world, "lint", "--event", "PostToolUse")
    world.ok("remove", "lint", "--event", "Stop")
    for name in ("a.py", "b.py"):
        assert "F821" in claude.write(name, UNDEFINED)["reason"]


def test_the_handler_for_deferred_work_follows_the_one_it_serves(world):
    add(world, "lint", "--event", "PostToolUse")
    add(world, "lint", fix="false", files="*.py")
    assert commands(world, "Stop") == [commands(world, "PostToolUse")[0] + " --deferred-only"]
    world.ok("update")
    assert commands(world, "Stop")[0].endswith(" --deferred-only")
    add(world, "lint", "--event", "Stop")
    add(world, "lint", "--event", "PostToolUse")
    assert commands(world, "Stop") == commands(world, "PostToolUse")


def test_an_old_missing_line_end_is_not_claudes(world, claude, ruff):
    world.write("a.py", "a = 1\nb = 2")
    assert claude.edit("a.py", "a = 1", "a = 3") == claude.stop() == {}
    assert world.read("a.py") == "a = 3\nb = 2"


def test_a_command_that_writes_thousands_of_files_is_not_followed(world, claude, ruff):
    claude.shell("mkdir made; for n in $(seq 501); do echo 'print(x)' > made/$n.py; done")
    claude.write("a.py", UNDEFINED)
    answer = claude.stop()
    assert "a.py:1:7" in answer["reason"] and "made/" not in answer["reason"]
    assert "501 files" in answer["systemMessage"]


def test_the_handler_for_deferred_work_goes_with_the_one_it_serves(world):
    before = world.snapshot()
    add(world, "lint", "--event", "PostToolUse")
    world.ok("move", "lint", "--event", "PostToolUse", "--to", "local")
    assert [entry["layer"] for entry in world.json("list")["handlers"]] == ["local", "local"]
    world.ok("remove", "lint", "--event", "PostToolUse")
    assert world.snapshot() == before
