"""The commands here only stage files in a scratch repository, so the tests run them and look at the index."""

import os
import shutil

import pytest

from support.guarded import output, verdict
from support.installed import add

ORDINARY = {"a.txt", ".env.example", "sub/b.txt"}


@pytest.fixture
def repository(world):
    add(world, "safe-git-add")
    world.write(".gitignore", "ignored.key\n")
    world.commit()
    for name in (*ORDINARY, ".env", "sub/server.pem", "ignored.key"):
        world.write(name, "x\n")
    return world


def staged(world):
    return set(world.git("diff", "--cached", "--name-only", "-z").split("\0")[:-1])


def staged_by(world, command):
    answer = output(world, "Bash", {"command": command})
    assert "permissionDecision" not in answer
    done = world.call("bash", "-c", answer.get("updatedInput", {}).get("command", command))
    assert done.returncode == 0, done.stderr
    return staged(world)


def test_every_spelling_stages_the_rest_and_no_secret(repository):
    for command, expected in {
        "git add -A": ORDINARY,
        "git add . # it's all": ORDINARY,
        "git stage --all 2>&1 | cat": ORDINARY,
        "echo 'é git add .' && git add \\\n  -- . && git status": ORDINARY,
        "git add -f .env.example ignored.key": {".env.example"},
        "git add .env a.txt": {"a.txt"},
        "git add .env": set(),
        "git add sub/*": {"sub/b.txt"},
        "git add */": {"sub/b.txt"},
        "cd sub && git add .": {"sub/b.txt"},
        "cd sub && git add -A": ORDINARY,
        "git -C sub add b.txt server.pem": {"sub/b.txt"},
        "(env A=1 git add sub); git add .": ORDINARY,
        'echo "$(git add -v .)"': ORDINARY,
    }.items():
        assert staged_by(repository, command) == expected, command
        repository.git("reset", "-q")


def test_odd_names_stay_text(repository):
    for name in ("it's $(x) [1]*.pem", "two\nlines.key", os.fsdecode(b"caf\xe9.pem"), "é.env"):
        repository.write(name, "x")
    assert staged_by(repository, "git add -A") == ORDINARY


def test_secrets_that_the_command_itself_makes(repository):
    command = "echo A=1 > .env.local && cp a.txt sub/id_rsa && cp a.txt ignored.key && git add ."
    assert staged_by(repository, command) == ORDINARY


def test_a_file_that_becomes_ignored_on_the_way(repository):
    assert staged_by(repository, "echo .env >> .gitignore && git add -A") == {*ORDINARY, ".gitignore"}


def test_a_repository_that_the_command_itself_makes(repository):
    shutil.rmtree(repository.path(".git"))
    found = staged_by(repository, "git init -q && git add .")
    assert {name for name in found if not name.startswith(".claude")} == {*ORDINARY, ".gitignore"}


def test_a_tracked_secret_may_be_removed_but_not_changed(repository):
    repository.commit()
    repository.write(".env", "changed")
    repository.path("sub/server.pem").unlink()
    assert staged_by(repository, "git add -u") == {"sub/server.pem"}


def test_other_fields_are_kept_and_claude_is_told(repository):
    answer = output(repository, "Bash", {"command": "git add sub", "timeout": 5000, "description": "Stage"})
    rewritten = "git add sub ':(exclude)sub/server.pe[m]'"
    assert answer["updatedInput"] == {"command": rewritten, "timeout": 5000, "description": "Stage"}
    assert "sub/server.pem" in answer["additionalContext"]
    assert output(repository, "Bash", {"command": rewritten}) == {}


def test_no_opinion_where_no_secret_would_be_staged(repository):
    for command in ("git add a.txt", "git add -n .", "git add -u", "echo git add .", "git commit -m 'git add .'"):
        assert output(repository, "Bash", {"command": command}) == {}


def test_what_cannot_be_rewritten_is_refused(repository):
    for command in (
        "bash -c 'git add .'",
        "cat list | xargs git add",
        "git add $(cat list)",
        "for name in .env sub/b.txt; do git add $name; done",
    ):
        assert verdict(repository, command) == "deny secret"


def test_own_patterns(repository):
    add(repository, "safe-git-add", secret="a.txt", exempt="sub/*.pem")
    assert staged_by(repository, "git add a.txt sub") == {"sub/b.txt", "sub/server.pem"}


@pytest.mark.client
def test_the_client_runs_the_rewritten_command(repository):
    run = repository.client(("Bash", {"command": "git add -A"}), args=["--allow", "Bash(git add *)"])
    assert staged(repository) == ORDINARY
    assert "safe-git-add kept these secret files out" in run["model_saw"]


@pytest.mark.client
def test_a_rewrite_approves_nothing(repository):
    repository.client(("Bash", {"command": "git add -A"}), args=["--allow", "Read"])
    assert staged(repository) == set()
