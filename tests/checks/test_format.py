import pytest

from support.installed import add, edit, new_in_git, provide, write_call

BOTH = "[tool.ruff]\n[tool.black]\nskip-string-normalization = true"
OXFMT = {"package.json": {"scripts": {"fmt": "oxfmt -c .config/ox.json"}}, ".config/ox.json": {"semi": False}}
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
        ("oxfmt", OXFMT, "p/a b.ts", "let a=1;", "let a = 1\n"),
        ("gofmt", {}, "a.go", "package a\nvar  x=1", "package a\n\nvar x = 1\n"),
        ("rustfmt", CRATE, "src/lib.rs", "mod b;async fn a(){}", "mod b;\nasync fn a() {}\n"),
        ("shfmt", {".editorconfig": "[*]\nindent_style = space\nindent_size = 3"}, "a.sh", "{\nls\n}", "{\n   ls\n}\n"),
    ],
)
def test_each_formatter_follows_the_project_and_touches_one_file(world, tool, files, name, before, after):
    provide(world, tool, "node", *(["cargo"] if tool == "rustfmt" else ["ruff"]))
    add(world, "format")
    for path, text in files.items():
        world.write(path, text)
    world.commit()
    assert edit(world, name, before) == {}
    assert world.read(name) == after
    assert new_in_git(world) == [name]


@pytest.mark.parametrize(
    ("tool", "files", "name", "text"),
    [
        ("black", {"pyproject.toml": '[tool.black]\nextend-exclude = "/made/"'}, "p/made/a.py", "x=1"),
        ("black", {"pyproject.toml": "[tool.black]\nexclude = '''\n_pb2  # made\n'''"}, "a_pb2.py", "x=1"),
        ("ruff", {"ruff.toml": '[format]\nexclude = ["a.py"]'}, "a.py", "x=1"),
        ("shfmt", {".editorconfig": "[third/**]\nignore = true"}, "third/a.sh", "{\nls\n}"),
        ("biome", {"biome.json": {"files": {"includes": ["**", "!made"]}}}, "made/a.js", "a( )"),
        ("oxfmt", {".oxfmtrc.json": {"ignorePatterns": ["made"]}}, "made/a.js", "a( )"),
    ],
)
def test_what_the_project_excludes_is_left(world, tool, files, name, text):
    provide(world, tool, "node")
    add(world, "format")
    for path, content in files.items():
        world.write(path, content)
    assert edit(world, name, text) == {}
    assert world.read(name) == text


@pytest.mark.client
@pytest.mark.parametrize("event", ["PostToolUse", "Stop"])
def test_one_line_in_a_file_that_was_never_formatted(world, event):
    provide(world, "ruff")
    add(world, "format", "--event", event)
    text = "import os,sys\ndef f(a,b):\n    x={'a':1}\n    y=[a,\n       b]\n    return x,y\n"
    path = str(world.write("a.py", text))
    world.commit()
    world.client(("Read", {"file_path": path}), ("Edit", {"file_path": path, "old_string": ":1", "new_string": ":2"}))
    assert world.read("a.py") == text.replace("x={'a':1}", 'x = {"a": 2}')


@pytest.mark.parametrize(
    ("tool", "name", "text", "old", "new", "formatted"),
    [
        ("ruff", "a.py", "if a:\n  b=1\n  c=2\n", "c=2", "c=3", "c=3"),  # other indentation would break the block
        ("ruff", "a.py", "def f():\n    a=1\ndef g():\n    b=2\n", "a=1", "a=3", "a = 3"),
        ("ruff", "a.py", "a=1\r\nb=2\r\nc=3\r\n", "b=2", "b=4", "b = 4"),
        ("ruff", "a.py", "a=1\nf(b,\n  c)\n", "c)", "d)", "d)"),
        ("prettier", "a.js", "a=1\nb=2\nc=3\n", "b=2", "b='x';d=4", 'b = "x";\nd = 4;'),
        ("prettier", "a.js", "if(a){\n    b=1\n    c=2\n}\n", "c=2", "c=3", "c=3"),
        ("prettier", "a.js", "a=1\r\nb=2\r\nc=3\r\n", "b=2", "b=4", "b=4"),  # it would mix the line ends
        ("prettier", "a.md", "* a\n\nText\n\n* b\n", "Text", "More  text", "More text"),
    ],
)
def test_only_claudes_lines_change(world, claude, tool, name, text, old, new, formatted):
    provide(world, tool, "node")
    world.write(".prettierrc", "{}")
    add(world, "format")
    world.write(name, text)
    assert claude.edit(name, old, new) == claude.stop() == {}
    assert world.read(name) == text.replace(old, formatted)


def test_a_file_that_was_formatted_stays_so(world, claude):
    provide(world, "gofmt")
    add(world, "format")
    world.write("a.go", "package a\n\ntype T struct {\n\ta int\n\tb int\n}\n")
    claude.edit("a.go", "b int", "longer int")
    assert world.read("a.go") == "package a\n\ntype T struct {\n\ta      int\n\tlonger int\n}\n"


def test_what_cannot_be_formatted_stays_as_it_is(world):
    provide(world, "ruff")
    add(world, "format")
    assert edit(world, "half.py", "def (") == {}
    world.write("r/ruff.toml", "nonsense")
    assert "ruff.toml" in edit(world, "r/a.py", "x=1")["systemMessage"]
    assert edit(world, "trial.py", "x=1", env={"CLAUDE_HOOKS_TRIAL": "1"}) == {}
    world.write("b/pyproject.toml", "[tool.black]")
    assert "black is not in" in edit(world, "b/a.py", "x=1")["systemMessage"]
    world.write("y/.style.yapf", "")
    assert "yapf" in edit(world, "y/a.py", "x=1")["systemMessage"]
    assert {world.read(name) for name in ("trial.py", "b/a.py", "y/a.py")} == {"x=1"}


def test_files_that_prettier_would_damage_are_left(world, claude):
    provide(world, "prettier", "node")
    add(world, "format", "--event", "Stop")
    files = {
        ".prettierrc": "{}\n",
        "merge.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> side\n",
        "chart.yaml": "a: {{ .Values.a }}\n",
        "page.html": "{% if a %}\n{% load b %}\n{% endif %}\n",
        "pnpm-lock.yaml": "a: {b: 'c'}\n",
    }
    for name, text in (files | {"ci.yml": "a:   ${{ b }}"}).items():
        claude.write(name, text)
    claude.shell(r"printf 'a=1\n// \351' > latin.js")
    assert "latin.js is not in UTF-8" in claude.stop()["systemMessage"]
    assert {name: world.read(name) for name in files} == files
    assert world.path("latin.js").read_text("latin-1") == "a=1\n// é"
    assert world.read("ci.yml") == "a: ${{ b }}\n"
