import pytest

from support.installed import add, new_in_git, provide, write_call

PYTHON = {
    "cart/__init__.py": "",
    "cart/sums.py": "def total() -> int:\n    return 2\n",
    "cart/shop.py": "from cart.sums import total\n\nprice: int = total()\nold: str = 1\n",
}
TYPESCRIPT = {
    "src/sums.ts": "export function total(): number {\n  return 2;\n}\n",
    "src/shop.ts": 'import { total } from "./sums";\n\nconst price: number = total();\nconst old: string = 1;\n',
}
OPTIONS = {"compilerOptions": {"strict": True, "types": [], "lib": ["es5"]}, "include": ["src"]}
PYTHON_EDIT = "cart/sums.py", "int:\n    return 2", 'str:\n    return "2"'
TYPESCRIPT_EDIT = "src/sums.ts", "number {\n  return 2", 'string {\n  return "2"'
SOLUTION = {"tsconfig.json": {"files": [], "references": [{"path": "./app.json"}]}, "app.json": OPTIONS}


@pytest.mark.parametrize(
    ("checker", "files", "change"),
    [
        ("mypy", PYTHON | {"mypy.ini": "[mypy]\npretty = true\n"}, PYTHON_EDIT),
        ("pyright", PYTHON | {"pyrightconfig.json": {}}, PYTHON_EDIT),
        ("tsc", TYPESCRIPT | {"tsconfig.json": OPTIONS}, TYPESCRIPT_EDIT),
        ("tsc", TYPESCRIPT | SOLUTION, TYPESCRIPT_EDIT),
    ],
)
def test_a_broken_caller_is_claudes_and_an_old_error_is_not(world, claude, checker, files, change):
    provide(world, checker, "node")
    add(world, "typecheck")
    for name, text in files.items():
        world.write(name, text)
    world.commit()
    claude.edit(*change)
    lines = claude.stop()["reason"].splitlines()
    assert len(lines) == 2 and "/shop." in lines[1] and ":3:" in lines[1]
    assert new_in_git(world) == [change[0]]
    claude.write(change[0], world.read(change[0]) + "\n")
    assert "decision" not in claude.stop()


@pytest.mark.client
def test_both_configured_checkers_reach_the_model_unless_one_is_chosen(world):
    provide(world, "mypy", "pyright", "node")
    world.write("pyproject.toml", "[tool.mypy]\n[tool.pyright]\n")
    add(world, "typecheck")
    seen = world.client(write_call(world, "a.py", "a: str = 1\n"))["model_saw"]
    assert "[assignment]" in seen and "is not assignable" in seen
    add(world, "typecheck", checkers="mypy")
    seen = world.client(write_call(world, "b.py", "b: str = 1\n"))["model_saw"]
    assert "[assignment]" in seen and "is not assignable" not in seen


def test_a_project_without_a_checker_hears_nothing(world, claude):
    provide(world, "mypy")
    add(world, "typecheck")
    claude.write("a.py", "a: str = 1\n")
    assert claude.stop() == {}


@pytest.mark.parametrize("has_twins", [False, True])
def test_mypy_without_a_list_of_files(world, claude, has_twins):
    provide(world, "mypy")
    add(world, "typecheck")
    for name, text in (PYTHON | {"mypy.ini": "[mypy]\n", "scripts/use.py": PYTHON["cart/shop.py"]}).items():
        world.write(name, text)
    for folder in "ab" * has_twins:
        world.write(f"{folder}/conftest.py", "")
    claude.write("cart/loose/more.py", "x = 1\n")
    claude.edit(*PYTHON_EDIT)
    reason = claude.stop()["reason"]
    assert "cart/shop.py:3" in reason and ("scripts/use.py:3" in reason) != has_twins
