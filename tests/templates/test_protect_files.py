import pytest

from support.guarded import furnish, output, verdict, verdicts, wrong_cases
from support.installed import add, write_call


@pytest.fixture
def guarded(world):
    furnish(world)
    add(world, "protect-files")
    return world


def read(name):
    return "Read", {"file_path": "{project}/" + name}


def write(name, content="x"):
    return "Write", {"file_path": "{project}/" + name, "content": content}


def bash(command):
    return "Bash", {"command": command}


def check(world, *pairs):
    assert verdicts(world, [call for call, _ in pairs]) == [expected for _, expected in pairs]


@pytest.mark.parametrize("name", ["protect-files", "protect-files-own", "protect-files-edges", "protect-files-fresh"])
def test_labelled_cases(guarded, name):
    assert wrong_cases(guarded, name) == []


def test_decisions(guarded):
    check(
        guarded,
        (read(".env"), "deny secret"),
        (bash("source .env"), "ask secret"),
        (bash("some-tool .env"), "ask secret"),
        (write("uv.lock"), "deny lock-file"),
        (bash("rm uv.lock"), "ask lock-file"),
        (write(".git/HEAD"), "deny git-data"),
        (bash("echo >> ~/.ssh/config"), "deny read-only"),
        (("mcp__files__read_multiple_files", {"paths": ["a", ".env"]}), "deny secret"),
        (("mcp__files__write_file", {"path": "uv.lock"}), "deny lock-file"),
    )


def test_inline_code_is_followed_through_its_variables(guarded):
    check(
        guarded,
        (bash("""python3 -c 'p = ".env"; print(open(p).read())'"""), "deny secret"),
        (bash("""python3 -c 'p = Path("uv.lock"); p.open("a").write("x")'"""), "deny lock-file"),
        (bash("""node -e 'const f = "yarn.lock"; fs.writeFileSync(f, "")'"""), "deny lock-file"),
        (bash("""python3 -c 'p = Path(".env"); print(p.exists())'"""), "pass"),
        (bash("""python3 -c 'p = ".env"; p = sample(); open(p)'"""), "pass"),
        (bash("""python3 -c 'f = "uv.lock"; open(f); open(f"{a}", "w"); os_remove("a")'"""), "pass"),
    )


def test_a_secret_is_not_replaced_or_moved_by_other_tools(guarded):
    check(
        guarded,
        (bash("ssh-keygen -t ed25519 -f ~/.ssh/id_ed25519"), "ask secret"),
        (bash("ssh-keygen -t ed25519 -f ~/.ssh/new; ssh-keygen -lf ~/.ssh/id_rsa"), "pass"),
        (bash("git mv certs/server.key notes"), "ask secret"),
        (bash("rm uv.lock; uv lock; rm uv.lock; uv lock"), "pass"),
        (bash("rm uv.lock; uv lock; rm uv.lock"), "ask lock-file"),
    )


def test_a_pattern_does_not_match_a_folder_above_the_project(world):
    add(world, "protect-files", secret="work")
    check(world, (read("a"), "pass"), (read("work/a"), "deny secret"))


def test_links_are_resolved(guarded):
    for name, target in {
        "notes": ".env",
        "keys": "~/.ssh",
        "deps": "uv.lock",
        "new": ".env.new",
        "loop": "loop",
    }.items():
        guarded.path(name).symlink_to(guarded.path(target))
    check(
        guarded,
        (read("notes"), "deny secret"),
        (bash("cat not*"), "deny secret"),
        (read("keys/anything"), "deny secret"),
        (read("keys/id_ed25519.pub"), "pass"),
        (write("new"), "deny secret"),
        (read("deps"), "pass"),
        (write("deps"), "deny lock-file"),
        (read("loop"), "pass"),
    )


def test_own_patterns(world):
    add(
        world,
        "protect-files",
        secret=["/private", "*.licence"],
        read_only="db/migrations/",
        exempt=[".env.test", "uv.lock"],
    )
    check(
        world,
        (read("private/a.md"), "deny secret"),
        (read("src/private/a.md"), "pass"),
        (bash("cat src/a.licence"), "deny secret"),
        (read("db/migrations/1.sql"), "pass"),
        (write("db/migrations/1.sql"), "deny read-only"),
        (write(".env.test"), "pass"),
        (write("uv.lock"), "pass"),
        (read(".env"), "deny secret"),
    )


def test_a_virtual_environment_named_env_is_no_secret(world):
    add(world, "protect-files")
    world.write(".env/bin/activate", "")
    assert verdict(world, "source .env/bin/activate; rm -rf .env") == "pass"


def test_the_folders_above_a_project_do_not_make_it_secret(guarded):
    project = guarded.write("~/secrets/app/a.json", "{}").parent
    project.joinpath(".claude").symlink_to(guarded.path(".claude"))
    assert verdict(guarded, "cat a.json", cwd=str(project), env={"CLAUDE_PROJECT_DIR": str(project)}) == "pass"


def test_a_search_is_stopped_only_if_it_would_show_a_secret(guarded):
    guarded.write(".env", "API_KEY=hunter2\n")
    guarded.write("credentials.json", "token")
    check(
        guarded,
        (("Grep", {"pattern": "token", "output_mode": "content", "type": "json"}), "deny search"),
        (bash("rg -t py token"), "pass"),
        (bash("grep -rn 'API_KEY\\|other' ."), "deny search"),
        (bash("grep -rn API_KEY . --exclude=.env"), "pass"),
        (bash("grep -rn OTHER_KEY ."), "pass"),
        (bash("rg API_KEY"), "pass"),
        (bash("rg -uu 'API_.*='"), "deny search"),
        (("Grep", {"pattern": "API_KEY", "output_mode": "content"}), "pass"),
        (("Grep", {"pattern": "API_KEY", "output_mode": "content", "glob": "*"}), "deny search"),
    )
    assert "hunter2" not in str(output(guarded, "Bash", {"command": "grep -r API_KEY"}))


def test_a_large_write_is_judged_by_its_path(guarded):
    content = "cat .env\n" * 1_200_000
    check(guarded, (write("a.txt", content), "pass"), (write(".env", content), "deny secret"))


@pytest.mark.client
def test_the_client_neither_shows_nor_changes_what_is_protected(guarded):
    guarded.write(".env", "KEY=hunter2\n")
    run = guarded.client(
        ("Read", {"file_path": str(guarded.path(".env"))}),
        bash("cat .env"),
        bash("grep -r KEY ."),
        ("Grep", {"pattern": "KEY", "output_mode": "content"}),
        ("Grep", {"pattern": "KEY", "output_mode": "content", "glob": "*"}),
        bash("echo x >> uv.lock"),
        write_call(guarded, "go.sum", "x"),
        write_call(guarded, ".env.sample", "KEY="),
        args=["--allow", "Bash,Read,Write,Grep"],
    )
    assert "hunter2" not in run["model_saw"] and "protect-files [secret]" in run["model_saw"]
    assert guarded.read("uv.lock") == "placeholder\n" and not guarded.path("go.sum").exists()
    assert guarded.read(".env.sample") == "KEY="
