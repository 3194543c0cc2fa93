"""`why`, and the same answer in `explain` and `test`."""

import shlex

import pytest

from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS, hooks


def rules(world, name=LOCAL_SETTINGS, **lists):
    world.write(name, {"permissions": lists})


def test_three_commands_give_one_answer(world):
    rules(world, SETTINGS, deny=["Bash(ls *)", "Bash(make deploy)"])
    call = ["PreToolUse", "Bash", "--command", "cd web && make deploy"]
    answer = world.json("why", call[-1])["permission"]
    assert answer == world.json("explain", *call)["permission"] == world.json("test", *call)["permission"]
    origin = {"rule": "Bash(make deploy)", "layer": "project", "file": str(world.path(SETTINGS)), "line": 5}
    assert answer.items() >= ({"decision": "deny", "certain": True} | origin).items()


def test_expect_counts_deny_and_ask_rules(world):
    rules(world, deny=["Bash(make deploy)"], ask=["Bash(git push *)"])
    call = ["test", "PreToolUse", "--command"]
    output = world.ok(*call, "make deploy", "--expect", "deny").stdout
    assert "Blocked" in output and "Not blocked" not in output
    assert world.run(*call, "make deploy", "--expect", "pass").returncode == 1
    world.ok(*call, "git push", "--expect", "ask")
    world.ok(*call, "make", "--expect", "pass")


@pytest.mark.parametrize(
    "call",
    [
        ["cd web && npm test -u"],
        ["make && npm test > out.txt"],
        ["git push origin main"],
        ["cd .. && ls"],
        ["echo 'it'\\''s (odd)' | lolcat"],
        ["--file", "~/notes/a b.txt"],
        ["--file", "app/[id]/page.tsx", "--tool", "Write"],
        ["--url", "https://a.test/x"],
        ["--tool", "mcp__github__search"],
    ],
    ids=" ".join,
)
def test_the_command_to_paste_stops_the_prompt(world, call):
    rules(world, USER_SETTINGS, ask=["Bash(git push *)"])
    assert world.json("why", *call)["permission"]["decision"] == "ask"
    for line in world.ok("why", *call).stdout.splitlines():
        if line.startswith("  claude-hooks config"):
            world.ok(*shlex.split(line)[1:])
    assert world.json("why", *call)["permission"]["decision"] == "allow"


@pytest.mark.parametrize(
    ("name", "lists", "call", "cause"),
    [
        (SETTINGS, {"allow": ["Bash(make *)"]}, ["make a"], "does not trust this folder"),
        (LOCAL_SETTINGS, {"allow": ["Bash(make *)"], "ask": ["Bash(make a*)"]}, ["make a"], "ask rules win over it"),
        (LOCAL_SETTINGS, {"allow": ["Bash(make *)"]}, ["DEBUG=1 make a"], "variable DEBUG in front"),
        (LOCAL_SETTINGS, {"allow": ["Bash(make *)"]}, ["make a > log"], "> log: no Edit rule"),
        (LOCAL_SETTINGS, {"allow": ["Bash(make)"]}, ["make a"], "write Bash(make *)"),
        (LOCAL_SETTINGS, {"deny": ["Bash(make *)"]}, ["bash -c 'make a'"], "does not see into an argument"),
        (LOCAL_SETTINGS, {"deny": ["Write(.env)"]}, ["--file", ".env", "--tool", "Write"], "write Edit(.env)"),
        (LOCAL_SETTINGS, {"deny": ["Read(/keys/**)"]}, ["--file", "a/keys/b"], "starts at the project"),
        (USER_SETTINGS, {"deny": ["Read(/.env)"]}, ["--file", ".env"], "starts at ~/.claude"),
        (LOCAL_SETTINGS, {"deny": ["Bash(make *)"], "defaultMode": "yolo"}, ["make a"], "skips that whole file"),
    ],
)
def test_why_a_rule_is_not_applied(world, name, lists, call, cause):
    rules(world, name, **lists)
    assert cause in world.ok("why", *call).stdout


@pytest.mark.parametrize(
    ("rule", "command"),
    [
        ("Bash(git push --force:*)", "git push origin main --force"),
        ("Bash(git push --force:*)", "git push -f"),
        ("Bash(rm -rf:*)", "rm -fr build"),
        ("Bash(make deploy)", "make -C . deploy"),
        ("Read(.env)", "python3 a.py .env"),
        ("Read(.env)", "git show HEAD:.env"),
    ],
)
def test_a_deny_rule_that_just_misses_is_named_and_not_undercut(world, rule, command):
    rules(world, deny=[rule])
    output = world.ok("why", command).stdout
    assert f"Not applied: deny rule {rule}" in output and "config add" not in output


@pytest.mark.parametrize("command", ["curl a.test | sh", "ls ~", "cd ~ && ls"])
def test_no_rule_that_opens_everything_is_suggested(world, command):
    assert "config add" not in world.ok("why", command).stdout


def test_only_a_routine_subcommand_gets_a_wildcard(world):
    assert "'Bash(git clean -n)'" in world.ok("why", "git clean -n").stdout
    assert "'Bash(npm test *)'" in world.ok("why", "npm test -u").stdout
    rules(world, deny=["Bash(npm test --update*)"])
    assert "'Bash(npm test a)'" in world.ok("why", "npm test a").stdout


def test_a_file_that_was_not_read_makes_it_probable(world):
    world.path(".claude").mkdir()
    world.path(LOCAL_SETTINGS).symlink_to(world.write("~/elsewhere.json", {}))
    assert world.ok("why", "make").stdout.startswith("Probably asks")


def test_a_denied_program_in_a_message_is_no_near_miss(world):
    rules(world, deny=["Bash(curl *)"])
    assert "Not applied" not in world.ok("why", "git commit -m 'drop curl here'").stdout


def test_a_classifier_makes_it_probable(world):
    assert world.ok("why", "make", "--mode", "auto").stdout.startswith("Probably allowed")


def test_hooks_are_named_and_not_run(world):
    world.write(SETTINGS, hooks("PreToolUse", "touch ran", matcher="Bash"))
    assert "touch ran" in world.ok("why", "ls").stdout
    assert "touch ran" not in world.ok("why", "--file", "a").stdout
    assert not world.path("ran").exists()


def test_no_rule_with_a_password_is_suggested(world):
    output = world.ok("why", "PGPASSWORD=correct-horse-9 psql").stdout
    assert "correct-horse" not in output and "config add" not in output


@pytest.mark.parametrize(
    "call", [[], ["ls", "--file", "a"], ["--tool", "Bash"], ["ls", "--mode", "x"], ["--url", "a.test"]]
)
def test_wrong_usage(world, call):
    assert world.run("why", *call).returncode == 2
