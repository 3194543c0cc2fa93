"""`config tidy`, and what `config add` and `config remove` say about other rules."""

import pytest

from differential.rule_lists import RandomLists, tidied
from support.permission_cases import CaseWorld
from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS


def allow(world, name, *rules):
    world.write(name, {"permissions": {"allow": list(rules)}})


def allowed(world, name=LOCAL_SETTINGS):
    return world.settings(name)["permissions"]["allow"]


@pytest.mark.parametrize("seed", range(40))
def test_tidying_changes_no_decision(tmp_path, seed):
    lists = RandomLists(seed)
    before = CaseWorld(tmp_path / "before", lists.case)
    case, _ = tidied(before, scope="user" if seed % 4 == 0 else None)
    after = CaseWorld(tmp_path / "after", case)
    for mode in ("default", "acceptEdits", "plan"):
        decisions = [[ruling.decision for ruling in each.rulings(lists.calls, mode)] for each in (before, after)]
        assert decisions[0] == decisions[1]
    assert tidied(after, scope="user" if seed % 4 == 0 else None)[1] == 0


def test_each_kind_goes_with_its_reason_and_undo_brings_it_back(world):
    kept = ["Bash(git log:*)", "Bash(git add *:*)", "Bash(git log | less)"]
    allow(world, LOCAL_SETTINGS, "Bash(done)", *kept, "Bash(git log -3)", "Bash(git log:*)", "Write(a)")
    before = world.snapshot()
    world.ok("config", "tidy", "--dry-run")
    assert world.snapshot() == before
    output = world.ok("config", "tidy").stdout
    assert allowed(world) == kept
    for reason in ("piece of a shell statement", "covers it", "repeats", "never consulted"):
        assert reason in output
    world.ok("undo")
    assert world.snapshot() == before


def test_the_layout_of_the_file_stays(world):
    text = '\ufeff{\r\n\t"permissions": {"allow": [\r\n\t\t"Bash(fi)",\r\n\t\t"Bash(é)",\r\n\t\t"Bash(é)"\r\n\t]}}'
    world.write(LOCAL_SETTINGS, text)
    world.ok("config", "tidy")
    assert world.read(LOCAL_SETTINGS) == '\ufeff{\r\n\t"permissions": {"allow": [\r\n\t\t"Bash(é)"\r\n\t]}}'


def test_a_shared_rule_stays_whatever_covers_it_in_private(world):
    allow(world, SETTINGS, "Bash(git log -3)", "Bash(make a)")
    allow(world, LOCAL_SETTINGS, "Bash(git *)", "Bash(make b)")
    allow(world, USER_SETTINGS, "Bash(make *)", "Bash(make c)")
    world.ok("config", "tidy")
    assert allowed(world, SETTINGS) == ["Bash(git log -3)", "Bash(make a)"]
    assert allowed(world) == ["Bash(git *)"]
    assert allowed(world, USER_SETTINGS) == ["Bash(make *)", "Bash(make c)"]


def test_what_changes_a_decision_needs_a_yes(world):
    secret, one_off = "Bash(PGPASSWORD=correct-horse-9 psql:*)", "Bash(kill 48213)"
    family = ["Bash(go test ./a)", "Bash(go test ./b)", "Bash(go test ./c)"]
    allow(world, LOCAL_SETTINGS, secret, one_off, *family, "Bash(gh auth:*)")
    assert "correct-horse" not in world.ok("config", "tidy", "--dry-run").stdout
    world.ok("config", "tidy")
    assert len(allowed(world)) == 6
    world.ok("config", "tidy", "--also", "secrets", "--also", "one-off")
    assert allowed(world) == [*family, "Bash(gh auth:*)"]
    world.ok("config", "tidy", "--also", "merges")
    assert allowed(world) == ["Bash(go test *)", "Bash(gh auth:*)"]


def test_a_file_that_the_client_drops_is_left_alone(world):
    world.write(LOCAL_SETTINGS, {"model": 3, "permissions": {"allow": ["Bash(done)"]}})
    done = world.run("config", "tidy")
    assert done.returncode == 1 and "settings.local.json:2" in done.stderr
    assert allowed(world) == ["Bash(done)"]


@pytest.mark.parametrize(
    ("key", "rule", "remark"),
    [
        (
            "allow",
            "Bash(make deploy now)",
            "overridden by the deny rule Bash(make deploy *) in ~/.claude/settings.json",
        ),
        ("allow", "Bash(gh auth status)", "already covered by Bash(gh auth:*)"),
        ("ask", "Bash(make deploy now)", "wins over the deny rule"),
        ("deny", "Write(.env)", "write Edit(.env)"),
    ],
)
def test_adding_a_rule_says_how_it_relates_to_others(world, key, rule, remark):
    world.write(USER_SETTINGS, {"permissions": {"deny": ["Bash(make deploy *)"], "allow": ["Bash(gh auth:*)"]}})
    assert remark in world.ok("config", "add", f"permissions.{key}", rule).stderr


def test_removing_a_rule_names_its_other_scope(world):
    allow(world, SETTINGS, "Bash(a)")
    allow(world, LOCAL_SETTINGS, "Bash(a)", "Bash(b)")
    assert "in local scope" in world.run("config", "remove", "permissions.allow", "Bash(b)").stderr
    assert "still stands in local scope" in world.ok("config", "remove", "permissions.allow", "Bash(a)").stderr


def test_two_layers_in_one_file(world):
    allow(world, SETTINGS, "Bash(npm *)", "Bash(npm test)", "Bash(npm *)")
    world.write("~/.claude.json", {"projects": {str(world.project): {"hasTrustDialogAccepted": True}}})
    world.path(LOCAL_SETTINGS).symlink_to("settings.json")
    for scope in (["--scope", "local"], []):
        world.ok("config", "tidy", *scope)
        assert allowed(world, SETTINGS) == ["Bash(npm *)"]


def test_a_command_that_only_an_exact_rule_allows_stays(world):
    commands = ["jq -f a.jq b", "awk -f a b", "declare -a x", "find . -delete", "env -S ls"]
    rules = [f"Bash({text})" for command in commands for text in (command, f"{command.split()[0]} *")]
    allow(world, LOCAL_SETTINGS, *rules)
    world.ok("config", "tidy")
    assert allowed(world) == rules


def test_a_password_behind_escaped_quotes_stays_out_of_the_diff(world):
    allow(
        world,
        LOCAL_SETTINGS,
        r'Bash(curl -d "{\"password\":\"correct-horse-9\"}" x)',
        "Bash(sqlcmd -P correct-horse-8)",
    )
    output = world.ok("config", "tidy", "--also", "secrets", "--dry-run").stdout
    assert "curl -d" in output and "-P ***)" in output and "correct-horse" not in output
