"""What the doctor says about the permission lists."""

import pytest

from support.diagnosis import findings, found
from support.permission_cases import LOCAL, USUAL_FILES, CaseWorld
from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS

# A deny rule, the rule that the doctor puts in its place, and a call that was meant.
FIXES = [
    ("Write(.env2)", "Edit(.env2)", ("Write", {"file_path": "{project}/.env2", "content": "x"})),
    ("Glob(src/**)", "Read(src/**)", ("Glob", {"pattern": "*", "path": "{project}/src"})),
    ("BASH(make *)", "Bash(make *)", ("Bash", {"command": "make a"})),
    ("Bash(command:make *)", "Bash(make *)", ("Bash", {"command": "make a"})),
    ("Bash(make:* deploy)", "Bash(make * deploy)", ("Bash", {"command": "make -j deploy"})),
    ("Bash(npm run *:*)", "Bash(npm run *)", ("Bash", {"command": "npm run a"})),
    ("Bash(git -C :* push:*)", "Bash(git -C * push *)", ("Bash", {"command": "git -C a push origin"})),
    ("Read(/etc/passwd)", "Read(//etc/passwd)", ("Bash", {"command": "cat /etc/passwd"})),
    ("Read($HOME/a)", "Read(~/a)", ("Read", {"file_path": "{home}/a"})),
    ("Read($CLAUDE_PROJECT_DIR/.env)", "Read(./.env)", ("Read", {"file_path": "{project}/.env"})),
    (
        "WebFetch(domain:https://a.test/x)",
        "WebFetch(domain:a.test)",
        ("WebFetch", {"url": "https://a.test/x", "prompt": "x"}),
    ),
    ("Agent(explore)", "Agent(Explore)", ("Agent", {"subagent_type": "Explore", "prompt": "x", "description": "x"})),
]


def lists(name=LOCAL_SETTINGS, **permissions):
    return {name: {"permissions": permissions}}


@pytest.mark.parametrize(("broken", "fixed", "call"), FIXES, ids=[fix[0] for fix in FIXES])
def test_a_fixed_rule_denies_what_was_meant(world, tmp_path, broken, fixed, call):
    [finding] = findings(world, lists(deny=[broken]))
    assert [edit.value for edit in finding.problem.fix.edits] == [fixed]
    for name, rule, denies in (("before", broken, False), ("after", fixed, True)):
        case = {"files": USUAL_FILES | {LOCAL: {"permissions": {"deny": [rule]}}}, "mode": "default"}
        assert (CaseWorld(tmp_path / name, case).rulings([call])[0].decision == "deny") == denies


@pytest.mark.parametrize(
    "files",
    [
        lists(deny=["Bash(*>.env*)"]),
        lists(deny=["Read(../a)"]),
        lists(deny=["mcp__claude_ai_a__.*"]),
        lists(ask=["Agent(Explore)"]),
        lists(allow=["Bash(cd a && make *)"]),
        lists(allow=["Bash(source:*)"]),
        lists(USER_SETTINGS, deny=["Read(/.env)"]),
    ],
    ids=str,
)
def test_rules_that_do_less_than_they_seem_to(world, files):
    assert found(world, files) == ["ineffective-permission-rule"]


def test_sound_rules(world):
    allow = ["WebFetch(*)", "Bash(gh auth:*)", "Bash(cd a && make:*)", "Bash(node -c:*)", "mcp__plugin_a_b__c"]
    allow += ["Bash(TOKEN=$TOKEN ./a:*)", "Bash(PGPASSWORD=* psql *)", "Bash(git *)"]
    deny = ["Bash(curl * | bash)", "Agent(model:opus)", "Read(.env*)", "Read(!.env.example)", "Bash(git push *)"]
    assert found(world, lists(allow=allow, deny=deny)) == []


def test_an_ask_rule_that_weakens_a_denial(world):
    [finding] = findings(world, lists(deny=["Bash(git push:*)"], ask=["Bash(git push origin a)"]))
    assert "wins over the deny rule" in finding.problem.message


def test_one_note_for_many_spare_rules(world):
    allow = ["Bash(make *)", "Bash(done)", *(f"Bash(make a{number})" for number in range(50))]
    assert found(world, lists(allow=allow)) == ["spare-permission-rules"]


def test_lint_judges_only_the_rules_of_the_files_that_it_is_given(world):
    world.write(SETTINGS, {"permissions": {"allow": ["Bash(bash:*)"]}})
    world.write(LOCAL_SETTINGS, {"permissions": {"allow": ["Bash(sudo:*)"]}})
    world.write("other.json", {"permissions": {"allow": ["Bash(node:*)"]}})
    for name in (SETTINGS, LOCAL_SETTINGS, "other.json"):
        reported = world.json("lint", name)["findings"]
        files = [each["file"] for each in reported if each["rule"] == "allows-any-command"]
        assert [world.path(file) for file in files] == [world.path(name)]
