import pytest

from support.installed import add, edit, fire, new_in_git, provide, write_call

BOTH = "[tool.ruff]\n[tool.black]\nskip-string-normalization = true"
CRATE = {"Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n', "src/b.rs": "fn  b(){}"}


@pytest.mark.client
def test_the_file_is_formatted_and_claude_can_go_on_editing(world):
    provide(world, "ruff")
    add(world, "format")
    change = {"file_path": str(world.path("a.py")), "old_string": "x = 1", "new_string": "x=[ 2 ]"}
    world.client(write_call(world, "a.py", "x=1"), ("Edit", change))
    assert world.read("a.py") == "x = [2]\n"


@pytest.mark.parametrize(
    ("tool", "files", "name", "before", "after"),
    [
        ("ruff", {"p/ruff.toml": 'format.quote-style = "single"'}, "p/-a b.py", 'x="a"', "x = 'a'\n"),
        ("black", {"pyproject.toml": BOTH}, "a.py", "x='a'", "x = 'a'\n"),
        ("prettier", {"p/.prettierrc": '{"semi": false}'}, "p/[id] (a).ts", "let a=1;", "let a = 1\n"),
        ("prettier", {"p/.prettierrc": "{}", ".prettierignore": "p/a.js"}, "p/a.js", "let a=1", "let a=1"),
        ("biome", {"biome.json": "{}"}, "a.js", "if(a){b()}", "if (a) {\n\tb();\n}\n"),
        ("gofmt", {}, "a.go", "package a\nvar  x=1", "package a\n\nvar x = 1\n"),
        ("rustfmt", CRATE, "src/lib.rs", "mod b;async fn a(){}", "mod b;\nasync fn a() {}\n"),
        ("shfmt", {".editorconfig": "[*]\nindent_style = space\nindent_size = 3"}, "a.sh", "{\nls\n}", "{\n   ls\n}\n"),
    ],
)
def test_each_formatter_follows_the_project_and_touches_one_file(world, tool, files, name, before, after):
    provide(world, tool, *(["cargo"] if tool == "rustfmt" else ["ruff"]))
    add(world, "format")
    for path, text in files.items():
        world.write(path, text)
    world.commit()
    assert edit(world, name, before) == {}
    assert world.read(name) == after
    assert new_in_git(world) == [name]


def test_stop_formats_the_changed_files_but_not_the_hooks(world):
    provide(world, "ruff")
    world.write("ruff.toml", "line-length = 40")
    world.write("old.py", "x=1")
    world.commit()
    add(world, "format", "--event", "Stop")
    world.write("new/a.py", "x=1")
    expected = world.snapshot() | {world.path("new/a.py"): (b"x = 1\n", world.path("new/a.py").stat().st_mode)}
    assert fire(world, "Stop") == {}
    assert world.snapshot() == expected


def test_what_cannot_be_formatted_stays_as_it_is(world):
    provide(world, "ruff")
    add(world, "format")
    assert list(edit(world, "broken.py", "def (")) == ["systemMessage"]
    assert edit(world, "trial.py", "x=1", env={"CLAUDE_HOOKS_TRIAL": "1"}) == {}
    world.write("b/pyproject.toml", "[tool.black]")
    assert "black is not in" in edit(world, "b/a.py", "x=1")["systemMessage"]
    world.write("y/.style.yapf", "")
    assert "another formatter" in edit(world, "y/a.py", "x=1")["systemMessage"]
    assert {world.read(name) for name in ("trial.py", "b/a.py", "y/a.py")} == {"x=1"}


def test_files_that_prettier_would_damage_are_left(world):
    provide(world, "prettier")
    add(world, "format", "--event", "Stop")
    files = {
        ".prettierrc": b"{}\n",
        "merge.md": b"<<<<<<< HEAD\na\n=======\nb\n>>>>>>> side\n",
        "chart.yaml": b"a: {{ .Values.a }}\n",
        "page.html": b"{% if a %}\n{% load b %}\n{% endif %}\n",
        "pnpm-lock.yaml": b"a: {b: 'c'}\n",
        "latin.js": "a='é'".encode("latin-1"),
        "wide.md": "* a\n".encode("utf-16"),
    }
    for name, data in (files | {"ci.yml": "a:   ${{ b }}"}).items():
        world.write(name, data)
    assert fire(world, "Stop")["systemMessage"].endswith("not formatted: latin.js, wide.md")
    assert {name: world.path(name).read_bytes() for name in files} == files
    assert world.read("ci.yml") == "a: ${{ b }}\n"
