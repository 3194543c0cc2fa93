"""The files that Python code refers to."""

from collections.abc import Iterator
from pathlib import Path

from claude_hooks.install.scripts.dependencies.path_expressions import (
    PathExpressions,
    function_called_with,
)
from claude_hooks.install.scripts.dependencies.references import Reference
from claude_hooks.shell import Syntax

_PATH_EXTENDERS = ("sys.path.insert", "sys.path.append", "site.addsitedir")
_IMPORT_FUNCTIONS = ("importlib.import_module", "import_module", "__import__")


def references(file: Path, text: str, search_path: list[Path]) -> Iterator[Reference]:
    """`search_path` is the program's `sys.path`. The folders that this file adds are appended."""
    syntax = Syntax(text, "python")
    for node, path in PathExpressions(syntax, file).paths():
        if function_called_with(syntax, node) in _PATH_EXTENDERS and path not in search_path:
            search_path.append(path)
        yield Reference(path, is_import=False)
    for module in _imported_modules(syntax):
        name = module.lstrip(".")
        leading_dots = len(module) - len(name)
        folders = search_path
        if leading_dots:
            folders = list(file.parents)[leading_dots - 1 : leading_dots]
        for folder in folders:
            yield from _module_files(folder, name)


def _imported_modules(syntax: Syntax) -> Iterator[str]:
    """Dotted names. In `from a import b`, b may be a module too."""
    for node in syntax.nodes("import_statement", "import_from_statement"):
        prefix = ""
        if package := node.child_by_field_name("module_name"):
            prefix = syntax.word(package).text
            yield prefix
            if not prefix.endswith("."):
                prefix += "."
        for imported in node.children_by_field_name("name"):
            without_alias = imported.child_by_field_name("name") or imported
            yield prefix + syntax.word(without_alias).text
    for call in syntax.nodes("call"):
        function = syntax.word(call.children[0]).text
        arguments = call.children[-1].named_children
        if function in _IMPORT_FUNCTIONS and arguments and arguments[0].type == "string":
            yield syntax.word(arguments[0]).text.strip("\"'")


def _module_files(folder: Path, name: str) -> Iterator[Reference]:
    """Importing `a.b` runs the package a as well."""
    for part in name.split("."):
        if not part.isidentifier():
            return
        yield Reference(folder / f"{part}.py", is_import=True)
        folder = folder / part
        yield Reference(folder / "__init__.py", is_import=True)
