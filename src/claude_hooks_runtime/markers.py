"""The files by which a project shows that it uses a tool, in the form that `project.has_marker` takes."""

RUFF = ("ruff.toml", ".ruff.toml", "pyproject.toml:[tool.ruff")
RUFF_FORMAT = ("pyproject.toml:[tool.ruff.format", "ruff.toml:[format]", ".pre-commit-config.yaml:ruff-format")
BLACK = ("pyproject.toml:[tool.black", ".pre-commit-config.yaml:id: black")
ESLINT = ("eslint.config.*", ".eslintrc*", 'package.json:"eslintConfig"')
BIOME = ("biome.json", "biome.jsonc")
PRETTIER = (".prettierrc*", "prettier.config.*")
PRETTIER_PACKAGE = ('package.json:"prettier"',)
PYTHON = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini")
TEST_SCRIPT = ('package.json:"test"',)
GO = ("go.mod",)
CARGO = ("Cargo.toml",)
