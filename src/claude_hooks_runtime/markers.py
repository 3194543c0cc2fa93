"""The files by which a project shows that it uses a tool. `project.has_marker` gives their form."""

_TASK_FILES = (
    "pyproject.toml",
    "Makefile",
    "justfile",
    "tox.ini",
    "Taskfile.yml",
    ".github/workflows/*",
)

RUFF = ("ruff.toml", ".ruff.toml", "pyproject.toml:[tool.ruff")
RUFF_FORMAT = (
    "pyproject.toml:[tool.ruff.format",
    "ruff.toml:[format]",
    ".ruff.toml:[format]",
    ".pre-commit-config.yaml:ruff-format",
    *(f"{name}:ruff format" for name in _TASK_FILES),
)
FLAKE8 = (".flake8", "setup.cfg:[flake8]", "tox.ini:[flake8]")
PYLINT = (".pylintrc", "pylintrc", "pyproject.toml:[tool.pylint")
MYPY = ("mypy.ini", ".mypy.ini", "pyproject.toml:[tool.mypy]", "setup.cfg:[mypy]")
PYRIGHT = ("pyrightconfig.json", "pyproject.toml:[tool.pyright]")
BASEDPYRIGHT = ("pyproject.toml:[tool.basedpyright]",)
OXLINT = (".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts")
OXFMT = (".oxfmtrc.json", ".oxfmtrc.jsonc")
BLACK = ("pyproject.toml:[tool.black", ".pre-commit-config.yaml:id: black")
ESLINT = ("eslint.config.*", ".eslintrc*", 'package.json:"eslintConfig"')
BIOME = ("biome.json", "biome.jsonc")
PRETTIER = (".prettierrc*", "prettier.config.*")
PRETTIER_PACKAGE = ('package.json:"prettier"',)
PYTHON = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini")
PYTEST = (
    "pytest.ini",
    "pytest.toml",
    "conftest.py",
    "tests/conftest.py",
    "requirements*:pytest",
    "pyproject.toml:pytest",
    "setup.cfg:pytest",
    "tox.ini:pytest",
)
GO = ("go.mod",)
CARGO = ("Cargo.toml",)
