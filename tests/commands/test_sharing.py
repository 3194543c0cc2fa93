"""No credential is copied into the project, which the team shares."""

import pytest

from support.installed import TOKEN
from support.world import LOCAL_SETTINGS, USER_SETTINGS, hooks

PRIVATE_LINES = [
    "DB_PASSWORD=swordfish",
    "export PASS='correct horse'",
    "password=swordfish",
    'ADMIN_PW="abc"',
    ': "${API_TOKEN:-swordfish}"',
    "mysql -u root -pswordfish",
    "curl -u me:swordfish https://a.net",
    "report --password hunter2",
    "psql postgres://me:swordfish@localhost/db",
    'key = os.environ.get("API_KEY", "swordfish")',
    f"echo {TOKEN}",
]
ORDINARY_LINES = [
    'PASSWORD="$1"',
    "TOKEN=$(gh auth token)",
    "token = read_token()",
    "login(password=password, token=args.token)",
    'TOKEN_ERROR="no token was given"',
    'API_KEY="your-key-here"',
    "PASS=0",
    "grep -E 'password=[^ ]+|Bearer [A-Za-z0-9]+' file",
    'curl -H "Authorization: Bearer $TOKEN" https://a.net',
    "# Blocks a secret: it looks for tokens",
]


def add_script(world, line, *flags):
    script = world.write("~/bin/a.sh", f"#!/bin/sh\ncat <<'END'\n{line}\nEND\n")
    return world.run("add", "--script", script, "--event", "SessionStart", *flags)


def move_only_hook(world, *flags):
    return world.run("move", world.json("list")["handlers"][0]["id"], "--to", "project", *flags)


@pytest.mark.parametrize("line", PRIVATE_LINES)
def test_add_does_not_copy_a_script_with_a_credential(world, line):
    done = add_script(world, line)
    assert (done.returncode, "credential in line 3" in done.stderr) == (1, True)
    assert not world.path(".claude").exists()


@pytest.mark.parametrize("line", ORDINARY_LINES)
def test_a_script_that_only_speaks_of_credentials_is_copied(world, line):
    assert add_script(world, line).returncode == 0
    assert line in world.read(".claude/hooks/a.sh")


def test_local_scope_takes_the_script_but_a_move_does_not_publish_it(world):
    assert add_script(world, PRIVATE_LINES[0], "--scope", "local").returncode == 0
    world.write(".claude/hooks/a.sh", "another script of that name")
    before = world.snapshot()
    assert "credential in line 3" in move_only_hook(world, "--force").stderr
    assert world.snapshot() == before


@pytest.mark.parametrize(("name", "text"), [("lib.sh", "DB_PASS=swordfish\n"), ("secrets.sh", "DB=swordfish\n")])
def test_move_does_not_publish_a_sourced_file(world, name, text):
    world.write(f"~/.claude/hooks/{name}", text)
    world.write("~/.claude/hooks/a.sh", f'#!/bin/sh\n. "$(dirname "$0")/{name}"\n', executable=True)
    world.write(USER_SETTINGS, hooks("Stop", "~/.claude/hooks/a.sh"))
    assert name in move_only_hook(world).stderr
    assert not world.path(".claude").exists()


def test_move_does_not_publish_a_credential_that_was_edited_into_a_template(world):
    world.ok("add", "notify", "--event", "Stop", "--scope", "user")
    name = "~/.claude/hooks/claude-hooks/notify.hook"
    world.write(name, world.read(name) + 'PASSWORD="swordfish"\n')
    assert "notify.hook, which seems to hold a credential" in move_only_hook(world).stderr
    assert not world.path(".claude").exists()


def test_add_does_not_publish_a_credential_in_a_users_template(world):
    world.write("~/.claude/hook-templates/mine/template.toml", 'description = "x"\nscript = "a.sh"\n[events.Stop]')
    world.write("~/.claude/hook-templates/mine/a.sh", "#!/bin/sh\nPASSWORD=swordfish\n")
    assert "credential in line" in world.run("add", "mine").stderr
    world.ok("add", "mine", "--scope", "local")


@pytest.mark.parametrize(
    "handler",
    [
        {"type": "command", "command": "API_TOKEN=swordfish true"},
        {"type": "command", "command": "true", "args": ["--password", "abc"]},
        {"type": "http", "url": "http://localhost:1/", "headers": {"Authorization": "Bearer swordfish"}},
    ],
    ids=["command", "args", "headers"],
)
def test_a_handler_with_a_credential_moves_to_the_project_only_by_force(world, handler):
    world.write(LOCAL_SETTINGS, {"hooks": {"Stop": [{"hooks": [handler]}]}})
    before = world.snapshot()
    assert "seems to hold a credential" in move_only_hook(world).stderr
    assert world.snapshot() == before
    assert move_only_hook(world, "--force").returncode == 0


def test_a_guards_pattern_of_secret_files_is_no_credential(world):
    world.ok("add", "protect-files", "--set", "secret=vault2.yml", "--scope", "local")
    assert move_only_hook(world).returncode == 0
    assert "--secret=vault2.yml" in world.ok("config", "show").stdout
