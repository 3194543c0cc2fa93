"""The commands that the client finds in a Bash call. It follows a small part of the language, and else gives up."""

import re
from typing import TYPE_CHECKING, NamedTuple

from claude_hooks import shell
from claude_hooks.spec import shell_words

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_LENGTH = 10_000
_UNKNOWN = "\0"
"""Stands for text that only running the command can tell."""
_ODD_TEXT = (
    r"[\x00-\x08\x0b-\x1f\x7f\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]"
    r"|\\[ \t]|[^ \t\n\\]\\\n|~\[|(?:^|[\s;&|])=[A-Za-z_]|<\d*-\d*>"
)
_QUOTED = r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*+\""""
_PLAIN = r"(?!(?:if|for|while|until|case|select|function|export|declare|typeset|local|readonly|unset)\b)[\w./-]+"
_SEQUENCES = ("program", "list", "pipeline", "negated_command", "do_group", "elif_clause", "else_clause")
_TESTS = ("unary_expression", "binary_expression", "parenthesized_expression")

Scope = dict[str, str]


class Command(NamedTuple):
    words: list[str]
    text: str


class Reading(NamedTuple):
    commands: list[Command]
    doubt: str | None = None
    """What the client cannot follow. If there are commands all the same, only their names are known."""


class _Unclear(Exception):
    def __init__(self, what: str, is_expansion: bool = False) -> None:
        self.what, self.is_expansion = what, is_expansion


def read(text: str, home: str) -> Reading:
    if len(text) > MAX_LENGTH:
        return Reading([], f"more than {MAX_LENGTH:,} characters")
    if re.fullmatch(rf"{_PLAIN}(?: [\w./:@+-]+)*", text, re.ASCII):
        return Reading([Command(text.split(), text)])  # Not worth loading the parser for.
    unquoted = re.sub(_QUOTED, lambda found: found[0].replace("{", " "), text, flags=re.DOTALL)
    if odd := re.search(_ODD_TEXT, text) or re.search(r"""\{[^{}]*['"]""", unquoted):
        return Reading([], repr(odd[0]))
    root = shell.parse(text).root
    reader = _Reader(home)
    try:
        if root.has_error:
            raise _Unclear("its syntax")
        reader.statement(root, {})
    except _Unclear as unclear:
        return Reading(_names_only(root) if unclear.is_expansion else [], unclear.what)
    except RecursionError:
        return Reading([], "such deep nesting")
    return Reading(reader.commands)


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _unclear(node: "Node", is_expansion: bool = False) -> _Unclear:
    return _Unclear(f"`{_text(node).partition(chr(10))[0]}`", is_expansion)


class _Reader:
    def __init__(self, home: str) -> None:
        self.home = home
        self.commands: list[Command] = []

    def statement(self, node: "Node", scope: Scope) -> None:
        match node.type:
            case "command" | "declaration_command" | "unset_command":
                self._command(node, scope)
            case "variable_assignment":
                self._assign(node, scope, alone=True)
            case "redirected_statement":
                self._redirected(node, scope)
            case "test_command":
                self.commands.append(Command(["[[", *self._test(node, scope)[1:-1]], _text(node)))
            case "for_statement":
                self._loop(node, dict(scope))
            case "subshell" | "if_statement" | "while_statement":
                self._sequence(node, dict(scope))
            case kind if kind in _SEQUENCES:
                self._sequence(node, scope)
            case kind if kind != "comment":
                raise _unclear(node)

    def _sequence(self, node: "Node", scope: Scope) -> None:
        before = dict(scope)
        for child in node.children:
            if child.type in ("||", "|", "|&", "&"):
                scope = dict(before)  # What was set to the left of these may not reach the right.
            elif child.is_named:
                self.statement(child, scope)

    def _loop(self, node: "Node", scope: Scope) -> None:
        variable, *values, body = node.named_children
        if node.children[0].type == "select" or re.fullmatch(shell_words.STEERING_VARIABLES, _text(variable)):
            raise _unclear(node)
        for value in values:
            if value.type == "command_substitution":
                self._substitute(value, scope)
            else:
                self._word(value, scope)
        scope.pop(_text(variable), None)
        self.statement(body, scope)

    def _redirected(self, node: "Node", scope: Scope) -> None:
        for child in node.named_children:
            if child.type.endswith("_redirect"):
                self._redirect(child, scope)
            elif child.type in ("subshell", "if_statement", "while_statement", "for_statement"):
                raise _unclear(node)
            else:
                self.statement(child, scope)

    def _redirect(self, node: "Node", scope: Scope) -> None:
        parts = [child for child in node.named_children if child.type != "file_descriptor"]
        if node.type == "heredoc_redirect":
            is_clear = _is_literal_heredoc(node)
        elif node.type == "herestring_redirect":
            is_clear = self._word(parts[0], scope) is not None
        else:
            pieces = parts[0].children if parts and parts[0].type == "concatenation" else parts
            is_clear = len(parts) == 1 and not any(map(_is_bare, pieces)) and not _has_comment_after(node)
            is_clear = is_clear and _UNKNOWN not in self._word(parts[0], scope)
        if not is_clear:
            raise _unclear(node)

    def _command(self, node: "Node", scope: Scope) -> None:
        words = []
        for child in node.children:
            if child.type.endswith("_redirect"):
                self._redirect(child, scope)
            elif child.type == "variable_assignment" and node.type == "command":
                self._assign(child, dict(scope))
            elif child.type == "variable_assignment":
                words.append(self._assign(child, scope))
            else:
                words.append(self._word(child.children[0] if child.type == "command_name" else child, scope))
        name, *arguments = words or [""]
        is_typed = name in ("declare", "typeset", "local") and any(re.match(r"-\w*[niaA]", word) for word in arguments)
        if is_typed or name == "}":
            raise _unclear(node)
        if name in ("read", "unset"):
            if any(re.fullmatch(shell_words.STEERING_VARIABLES, word) for word in arguments):
                raise _unclear(node)
            scope.update(dict.fromkeys(arguments, _UNKNOWN))
        text = _text(node)
        self.commands.append(Command(words, " ".join(words) if re.search(r"\$[A-Za-z_]|\n", text) else text))

    def _assign(self, node: "Node", scope: Scope, alone: bool = False) -> str:
        target, operator, *rest = node.children
        name = _text(target)
        if name == "IFS" or (alone and re.fullmatch(shell_words.STEERING_VARIABLES, name)):
            raise _unclear(node)
        value = ""
        for part in rest:
            if part.type == "command_substitution":
                value = self._substitute(part, scope)
            else:
                value = self._variable(part, scope) if part.type == "simple_expansion" else self._word(part, scope)
        is_certain = not (self.commands or "~" in value or (name in scope and operator.type == "="))
        scope[name] = scope.get(name, "") + value if is_certain else _UNKNOWN
        return f"{name}={value}"

    def _test(self, node: "Node", scope: Scope) -> list[str]:
        words = []
        for child in node.children:
            if child.type == "test_operator" and _text(child) in ("-a", "-o"):
                raise _unclear(node)
            words += self._test(child, scope) if child.type in _TESTS else [self._word(child, scope)]
        return words

    def _word(self, node: "Node", scope: Scope) -> str:
        text = _text(node)
        match node.type:
            case "raw_string":
                return text[1:-1]
            case "string":
                return self._string(node, scope)
            case "simple_expansion":
                value = self._variable(node, scope)
                if not value or re.search(r"[\0\s*?\[]", value):
                    raise _unclear(node, is_expansion=True)
                return value
            case "concatenation":
                bare = "".join(_text(child) for child in node.children if child.type in ("word", "number"))
                if "{" in bare and "}" in bare and ("," in bare or ".." in bare):
                    raise _unclear(node)
                value = "".join(self._word(child, scope) for child in node.children)
                if value.startswith("-") and _UNKNOWN in value:
                    raise _unclear(node)
                return value
            case "arithmetic_expansion" if re.fullmatch(r"\$\(\([\d\s+*/%()<>=!&|^~?:,-]*\)\)", text):
                return _UNKNOWN
            case "word" | "number" | "variable_name" | "test_operator" | "regex" | "extglob_pattern":
                return re.sub(r"\\(.)", r"\1", text)
            case kind if not node.is_named and kind not in ("$", "``"):
                return text
        raise _unclear(node, is_expansion=node.type == "command_substitution")

    def _string(self, node: "Node", scope: Scope) -> str:
        # Literal text is cut from the source, because the parser leaves line breaks out of its nodes.
        source, value, offset = node.text or b"", "", 1
        for child in node.named_children:
            if child.type != "string_content":
                start = child.start_byte - node.start_byte + len(child.text or b"") - len((child.text or b"").lstrip())
                value += _unescape(source[offset:start]) + self._quoted_expansion(child, scope)
                offset = child.end_byte - node.start_byte
        value += _unescape(source[offset:-1])
        if _UNKNOWN in value and (len(value.replace(_UNKNOWN, "")) < 2 or value.startswith("-")):
            raise _unclear(node, is_expansion=True)
        return value

    def _quoted_expansion(self, node: "Node", scope: Scope) -> str:
        if node.type == "simple_expansion":
            return self._variable(node, scope)
        if node.type != "command_substitution":
            return self._word(node, scope)
        here = re.fullmatch(r"""\s*\$\(\s*cat <<-?\s*(['"])(\w+)\1\n(.*)\n\s*\2\s*\)""", _text(node), re.DOTALL)
        if not here:
            return self._substitute(node, scope)
        return f"\n\n{_UNKNOWN}" if "\n" in here[3] else here[3]

    def _substitute(self, node: "Node", scope: Scope) -> str:
        self._sequence(node, dict(scope))
        return _UNKNOWN

    def _variable(self, node: "Node", scope: Scope) -> str:
        name = _text(node).strip()[1:]
        if name in scope or name == "HOME":
            return scope.get(name, self.home)
        if name in shell_words.SHELL_VARIABLES:
            return _UNKNOWN
        raise _unclear(node, is_expansion=True)


def _unescape(literal: bytes) -> str:
    return re.sub(r'\\([$`"\\])', r"\1", literal.decode(errors="replace"))


def _is_bare(node: "Node") -> bool:
    return node.type == "simple_expansion"


def _has_comment_after(node: "Node") -> bool:
    last = node
    while not last.next_sibling and last.parent:
        last = last.parent
    following = last.next_sibling
    return following is not None and following.type == "comment" and following.start_point[0] == node.end_point[0]


def _is_literal_heredoc(node: "Node") -> bool:
    start, *rest = node.named_children
    return _text(start)[0] in "'\"\\" and all(part.type in ("heredoc_body", "heredoc_end") for part in rest)


def _names_only(root: "Node") -> list[Command]:
    """The programs of a lone command whose arguments hold expansions; none if even that is uncertain."""
    try:
        return _programs(root)
    except (_Unclear, RecursionError):
        return []


def _programs(parent: "Node") -> list[Command]:
    statements = [child for child in parent.named_children if child.type != "comment"]
    if [statement.type for statement in statements] != ["command"]:
        raise _unclear(parent)
    first, *arguments = statements[0].children
    name = _text(first)
    program = re.sub(r"(?<=python)[\d.]+$", "", name.rpartition("/")[2])
    if not re.fullmatch(r"[\w./+-]+", name) or program in shell_words.RUN_THEIR_ARGUMENTS:
        raise _unclear(first)
    found = [Command([name], name)]
    for argument in arguments:
        if not _is_bare(argument):
            found += _programs_within(argument)
    return found


def _programs_within(node: "Node") -> list[Command]:
    if node.type in ("command_substitution", "process_substitution"):
        return _programs(node)
    if node.type not in ("word", "number", "string", "string_content", "concatenation"):
        raise _unclear(node)
    return [command for child in node.named_children for command in _programs_within(child)]
