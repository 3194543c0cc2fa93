"""The paths that Python or JavaScript code builds from its own location.

An example is `Path(__file__).parent / "a.py"`. The two grammars name their nodes differently, but
build them alike, so one evaluator serves both.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from claude_hooks.install.scripts.dependencies.references import OWN_FILE, PARENT, resolve
from claude_hooks.shell import Syntax

if TYPE_CHECKING:
    from tree_sitter import Node

_OWN_LOCATIONS = {
    "__file__": OWN_FILE,
    "__filename": OWN_FILE,
    "import.meta.url": OWN_FILE,
    "import.meta.filename": OWN_FILE,
    "__dirname": OWN_FILE + PARENT,
    "import.meta.dirname": OWN_FILE + PARENT,
    "import.meta.dir": OWN_FILE + PARENT,
}
_JOINING_FUNCTIONS = ("join", "resolve", "Path", "PurePath")
_CONVERTING_FUNCTIONS = (
    "str",
    "abspath",
    "realpath",
    "normpath",
    "normalize",
    "fspath",
    "fileURLToPath",
)
_JOINING_METHODS = ("joinpath", "resolve", "absolute", "as_posix")
_CALLS = ("call", "call_expression", "new_expression")
_MEMBERS = ("attribute", "member_expression")
_WRAPPERS = ("parenthesized_expression", "interpolation", "template_substitution")
_PATH_FUNCTIONS = (
    *_JOINING_FUNCTIONS,
    *_CONVERTING_FUNCTIONS,
    *_JOINING_METHODS,
    "with_name",
    "dirname",
    "URL",
)
_DEEPEST_EXPRESSION = 50
_LONGEST_PATH = 4096


class PathExpressions:
    def __init__(self, syntax: Syntax, file: Path) -> None:
        self._syntax = syntax
        self._file = file
        self._variables = dict(_OWN_LOCATIONS)

    def paths(self) -> Iterator[tuple["Node", Path]]:
        """Each whole expression that gives such a path, in the order of the text."""
        pending = [self._syntax.root]
        while pending:
            node = pending.pop()
            value = self._value(node, 0)
            if value is None or not value.startswith(OWN_FILE):
                pending += reversed(node.named_children)
                continue
            self._remember_assignment(node, value)
            yield node, resolve(value, self._file)

    def _remember_assignment(self, node: "Node", value: str) -> None:
        parent = node.parent
        if parent and parent.type in ("assignment", "assignment_expression", "variable_declarator"):
            self._variables[self._text(parent.named_children[0])] = value

    def _text(self, node: "Node | None") -> str:
        if node is None:
            return ""
        return self._syntax.word(node).text

    def _value(self, node: "Node | None", depth: int) -> str | None:
        """None where only running the code can tell."""
        if node is None or depth > _DEEPEST_EXPRESSION:
            return None
        depth += 1
        if node.type == "identifier":
            return self._variables.get(self._text(node))
        if node.type in ("string", "template_string"):
            return self._string(node, depth)
        if node.type in _WRAPPERS and node.named_children:
            return self._value(node.named_children[0], depth)
        if node.type in ("binary_operator", "binary_expression"):
            return self._operation(node, depth)
        if node.type in _MEMBERS:
            return self._member(node, depth)
        if node.type == "subscript":
            return self._ancestor(node, depth)
        if node.type in _CALLS:
            return self._call(node, depth)
        return None

    def _string(self, node: "Node", depth: int) -> str | None:
        parts: list[str | None] = []
        for child in node.named_children:
            if child.type in ("string_content", "string_fragment"):
                parts.append(self._text(child))
            elif child.type not in ("string_start", "string_end"):
                parts.append(self._value(child, depth))
        return _joined("", parts)

    def _operation(self, node: "Node", depth: int) -> str | None:
        separator = {"/": "/", "+": ""}.get(self._text(node.child_by_field_name("operator")))
        if separator is None:
            return None
        left = self._value(node.child_by_field_name("left"), depth)
        right = self._value(node.child_by_field_name("right"), depth)
        return _joined(separator, [left, right])

    def _member(self, node: "Node", depth: int) -> str | None:
        text = self._text(node)
        if text in self._variables:
            return self._variables[text]
        owner = self._value(node.child_by_field_name("object"), depth)
        if text.endswith(".parent"):
            return _joined("", [owner, PARENT])
        if text.endswith(".pathname"):
            return owner
        return None

    def _ancestor(self, node: "Node", depth: int) -> str | None:
        """As in `path.parents[1]`."""
        parents = node.child_by_field_name("value")
        if parents is None or not self._text(parents).endswith(".parents"):
            return None
        index = self._text(node.child_by_field_name("subscript"))
        if not index.isdecimal() or len(index) > 2:
            return None
        path = self._value(parents.child_by_field_name("object"), depth)
        return _joined("", [path, PARENT * (int(index) + 1)])

    def _call(self, node: "Node", depth: int) -> str | None:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        argument_list = node.child_by_field_name("arguments")
        if function is None or argument_list is None:
            return None
        name = self._text(function).rpartition(".")[2]
        if name not in _PATH_FUNCTIONS:
            return None
        children = [child for child in argument_list.named_children if child.type != "comment"]
        arguments = [self._value(child, depth) for child in children]
        owner = self._value(function.child_by_field_name("object"), depth)
        return _result_of_call(name, owner, arguments)


def function_called_with(syntax: Syntax, argument: "Node") -> str | None:
    """The function that gets this node as an argument, as it is written."""
    if not argument.parent:
        return None
    call = argument.parent.parent
    if call is None or call.type not in ("call", "call_expression"):
        return None
    return syntax.word(call.children[0]).text


def _result_of_call(name: str, owner: str | None, arguments: list[str | None]) -> str | None:
    """`owner` is the value of what stands before the dot, if that is known."""
    if owner is not None and name in _JOINING_METHODS:
        return _joined("/", [owner, *arguments])
    if name == "with_name":
        return _joined("/", [owner, "..", *arguments])
    if name == "dirname":
        return _joined("", [*arguments, PARENT])
    if name == "URL" and len(arguments) == 2:
        relative, base = arguments
        return _joined("/", [base, "..", relative])
    return _joined("/", arguments)


def _joined(separator: str, parts: list[str | None]) -> str | None:
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return None
    joined = separator.join(known)
    # No path is this long, but a text that is doubled line after line would be.
    if len(joined) > _LONGEST_PATH:
        return None
    return joined
