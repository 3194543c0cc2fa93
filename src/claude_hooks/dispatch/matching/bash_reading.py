"""The commands that the client finds in a Bash call.

It follows a small part of the language, and gives up on the rest.
"""

import re
from typing import TYPE_CHECKING, NamedTuple

from claude_hooks import shell
from claude_hooks.spec import shell_words

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_LENGTH = 10_000
UNKNOWN = "\0"
"""Stands for text that only running the command can tell."""
_ODD_TEXT = (
    # Control characters, and spaces outside ASCII.
    r"[\x00-\x08\x0b-\x1f\x7f\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]"
    # An escaped blank, and a line that is continued inside a word.
    r"|\\[ \t]|[^ \t\n\\]\\\n"
    # What zsh expands: `~[name]`, `=program` and `<1-9>`.
    r"|~\[|(?:^|[\s;&|])=[A-Za-z_]|<\d*-\d*>"
)
_QUOTED = r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*+\""""
_QUOTE_IN_BRACES = r"""\{[^{}]*['"]"""
_KEYWORD = (
    r"(?:if|for|while|until|case|select|function|export|declare|typeset|local|readonly|unset)"
)
_PLAIN_COMMAND = rf"(?!{_KEYWORD}\b)[\w./-]+(?: [\w./:@+-]+)*"
_CONSTANT_ARITHMETIC = r"\$\(\([\d\s+*/%()<>=!&|^~?:,-]*\)\)"
_CAT_OF_LITERAL_HEREDOC = r"""\s*\$\(\s*cat <<-?\s*(['"])(\w+)\1\n(?P<body>.*)\n\s*\2\s*\)"""
_UNSAFE_WITHOUT_QUOTES = r"[\0\s*?\[]"
"""Unknown text, or text that the shell would split or take for a glob."""
_TYPE_OPTION = r"-\w*[niaA]"
"""Declares a reference, an integer or an array."""

# Types of nodes.
_SEQUENCES = (
    "program",
    "list",
    "pipeline",
    "negated_command",
    "do_group",
    "elif_clause",
    "else_clause",
)
_TESTS = ("unary_expression", "binary_expression", "parenthesized_expression")
_LITERALS = ("word", "number", "variable_name", "test_operator", "regex", "extglob_pattern")

Scope = dict[str, str]


class Command(NamedTuple):
    words: list[str]
    text: str
    variables: tuple[str, ...] = ()
    """The names that are assigned in front of it."""
    globs: tuple[str, ...] = ()
    """The words that have a wildcard outside quotes."""


class Redirect(NamedTuple):
    operator: str
    target: str
    """A file, not a descriptor."""


class Reading(NamedTuple):
    commands: list[Command]
    doubt: str | None = None
    """What the client cannot follow. Of any commands beside it, only the names are known."""
    redirects: tuple[Redirect, ...] = ()
    has_subshell: bool = False
    has_background: bool = False
    has_pipe: bool = False
    has_assignment: bool = False
    """It sets a variable as a statement of its own."""


class _Unclear(Exception):
    def __init__(self, what: str, is_expansion: bool = False) -> None:
        self.what = what
        self.is_expansion = is_expansion


def read(text: str, home: str) -> Reading:
    if len(text) > MAX_LENGTH:
        return Reading([], f"more than {MAX_LENGTH:,} characters")
    if re.fullmatch(_PLAIN_COMMAND, text, re.ASCII):
        return Reading([Command(text.split(), text)])  # Not worth loading the parser for.
    if odd := _odd_text(text):
        return Reading([], repr(odd[0]))
    root = shell.parse(text).root
    if root.has_error:
        return Reading([], "its syntax")
    reader = _Reader(home)
    try:
        reader.statement(root, {})
    except _Unclear as unclear:
        if unclear.is_expansion:
            return Reading(_names_only(root), unclear.what)
        return Reading([], unclear.what)
    except RecursionError:
        return Reading([], "such deep nesting")
    return Reading(
        reader.commands,
        redirects=tuple(reader.redirects),
        has_subshell=reader.has_subshell,
        has_background=reader.has_background,
        has_pipe=reader.has_pipe,
        has_assignment=reader.has_assignment,
    )


def _odd_text(text: str) -> re.Match[str] | None:
    """What makes the client give up before it parses the command."""
    if odd := re.search(_ODD_TEXT, text):
        return odd
    # A brace that is itself quoted does not count.
    masked = re.sub(_QUOTED, lambda quoted: quoted[0].replace("{", " "), text, flags=re.DOTALL)
    return re.search(_QUOTE_IN_BRACES, masked)


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _unclear(node: "Node", is_expansion: bool = False) -> _Unclear:
    first_line = _text(node).partition("\n")[0]
    return _Unclear(f"`{first_line}`", is_expansion)


class _Reader:
    def __init__(self, home: str) -> None:
        self.home = home
        self.commands: list[Command] = []
        self.redirects: list[Redirect] = []
        self.has_subshell = False
        self.has_background = False
        self.has_pipe = False
        self.has_assignment = False

    def statement(self, node: "Node", scope: Scope) -> None:
        match node.type:
            case "command" | "declaration_command" | "unset_command":
                self._command(node, scope)
            case "variable_assignment":
                self.has_assignment = True
                self._assign(node, scope, alone=True)
            case "redirected_statement":
                self._redirected(node, scope)
            case "test_command":
                operands = self._test(node, scope)[1:-1]
                self.commands.append(Command(["[[", *operands], _text(node)))
            case "for_statement":
                self._loop(node, dict(scope))
            case "subshell" | "if_statement" | "while_statement":
                self.has_subshell |= node.type == "subshell"
                self._sequence(node, dict(scope))
            case kind if kind in _SEQUENCES:
                self._sequence(node, scope)
            case kind if kind != "comment":
                raise _unclear(node)

    def _sequence(self, node: "Node", scope: Scope) -> None:
        before = dict(scope)
        for child in node.children:
            if child.type in ("||", "|", "|&", "&"):
                self.has_background |= child.type == "&"
                self.has_pipe |= child.type in ("|", "|&")
                # What was set to the left of these may not reach the right.
                scope = dict(before)
            elif child.is_named:
                self.statement(child, scope)

    def _loop(self, node: "Node", scope: Scope) -> None:
        variable, *values, body = node.named_children
        if node.children[0].type == "select" or _is_steering(_text(variable)):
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
            self._word(parts[0], scope)  # Raises if the word is unclear.
            is_clear = True
        else:
            is_clear = len(parts) == 1 and self._read_target(node, parts[0], scope)
        if not is_clear:
            raise _unclear(node)

    def _read_target(self, redirect: "Node", target: "Node", scope: Scope) -> bool:
        """Whether the file is known."""
        pieces = target.children if target.type == "concatenation" else [target]
        if any(map(_is_bare_variable, pieces)) or _has_comment_after(redirect):
            return False
        name = self._word(target, scope)
        operator = next(child.type for child in redirect.children if not child.is_named)
        if not (operator.endswith("&") and name.isdecimal()):
            self.redirects.append(Redirect(operator, name))
        return UNKNOWN not in name

    def _command(self, node: "Node", scope: Scope) -> None:
        words = self._command_words(node, scope)
        name, *arguments = words or [""]
        if _is_unclear_builtin(name, arguments):
            raise _unclear(node)
        if name in ("read", "unset"):
            scope.update(dict.fromkeys(arguments, UNKNOWN))
        text = _text(node)
        if re.search(r"\$[A-Za-z_]|\n", text):
            text = " ".join(words)
        assignments = [child for child in node.children if child.type == "variable_assignment"]
        if node.type != "command":
            assignments = []
        variables = tuple(_text(assignment.children[0]) for assignment in assignments)
        arguments_with_globs = filter(_has_glob, node.children_by_field_name("argument"))
        globs = tuple(re.sub("[\"']", "", _text(argument)) for argument in arguments_with_globs)
        self.commands.append(Command(words, text, variables, globs))

    def _command_words(self, node: "Node", scope: Scope) -> list[str]:
        words = []
        for child in node.children:
            if child.type.endswith("_redirect"):
                self._redirect(child, scope)
            elif child.type == "variable_assignment" and node.type == "command":
                self._assign(child, dict(scope))  # It holds for this command alone.
            elif child.type == "variable_assignment":
                words.append(self._assign(child, scope))
            elif child.type == "command_name":
                words.append(self._word(child.children[0], scope))
            else:
                words.append(self._word(child, scope))
        return words

    def _assign(self, node: "Node", scope: Scope, alone: bool = False) -> str:
        target, operator, *parts = node.children
        name = _text(target)
        if name == "IFS" or (alone and _is_steering(name)):
            raise _unclear(node)
        value = ""
        for part in parts:
            value = self._unsplit_word(part, scope)
        is_reassigned = name in scope and operator.type == "="
        if self.commands or "~" in value or is_reassigned:
            scope[name] = UNKNOWN
        else:
            scope[name] = scope.get(name, "") + value
        return f"{name}={value}"

    def _test(self, node: "Node", scope: Scope) -> list[str]:
        words = []
        for child in node.children:
            if child.type == "test_operator" and _text(child) in ("-a", "-o"):
                raise _unclear(node)
            if child.type in _TESTS:
                words += self._test(child, scope)
            else:
                words.append(self._word(child, scope))
        return words

    def _word(self, node: "Node", scope: Scope) -> str:
        text = _text(node)
        match node.type:
            case "raw_string":
                return text[1:-1]
            case "string":
                return self._string(node, scope)
            case "simple_expansion":
                return self._bare_variable(node, scope)
            case "concatenation":
                return self._concatenation(node, scope)
            case "arithmetic_expansion" if re.fullmatch(_CONSTANT_ARITHMETIC, text):
                return UNKNOWN
            case kind if kind in _LITERALS:
                return re.sub(r"\\(.)", r"\1", text)
            case kind if not node.is_named and kind not in ("$", "``"):
                return text
        raise _unclear(node, is_expansion=node.type == "command_substitution")

    def _unsplit_word(self, node: "Node", scope: Scope) -> str:
        """A word in an assignment or in double quotes, where the shell splits no expansion."""
        if node.type == "command_substitution":
            return self._substitute(node, scope)
        if node.type == "simple_expansion":
            return self._variable(node, scope)
        return self._word(node, scope)

    def _bare_variable(self, node: "Node", scope: Scope) -> str:
        value = self._variable(node, scope)
        if not value or re.search(_UNSAFE_WITHOUT_QUOTES, value):
            raise _unclear(node, is_expansion=True)
        return value

    def _concatenation(self, node: "Node", scope: Scope) -> str:
        if _has_brace_expansion(node):
            raise _unclear(node)
        value = "".join(self._word(child, scope) for child in node.children)
        if value.startswith("-") and UNKNOWN in value:
            raise _unclear(node)
        return value

    def _string(self, node: "Node", scope: Scope) -> str:
        # Literal text is cut from the source, as the parser leaves line breaks out of its nodes.
        source = node.text or b""
        value = ""
        offset = len('"')
        for child in node.named_children:
            if child.type != "string_content":
                start = _start_after_blanks(child) - node.start_byte
                value += _unescape(source[offset:start]) + self._quoted_expansion(child, scope)
                offset = child.end_byte - node.start_byte
        value += _unescape(source[offset:-1])
        known_length = len(value.replace(UNKNOWN, ""))
        if UNKNOWN in value and (known_length < 2 or value.startswith("-")):
            raise _unclear(node, is_expansion=True)
        return value

    def _quoted_expansion(self, node: "Node", scope: Scope) -> str:
        heredoc = re.fullmatch(_CAT_OF_LITERAL_HEREDOC, _text(node), re.DOTALL)
        if node.type != "command_substitution" or not heredoc:
            return self._unsplit_word(node, scope)
        if "\n" in heredoc["body"]:
            return f"\n\n{UNKNOWN}"
        return heredoc["body"]

    def _substitute(self, node: "Node", scope: Scope) -> str:
        self._sequence(node, dict(scope))
        return UNKNOWN

    def _variable(self, node: "Node", scope: Scope) -> str:
        name = _text(node).strip()[1:]
        if name in scope:
            return scope[name]
        if name == "HOME":
            return self.home
        if name in shell_words.SHELL_VARIABLES:
            return UNKNOWN
        raise _unclear(node, is_expansion=True)


def _is_steering(variable: str) -> bool:
    return bool(re.fullmatch(shell_words.STEERING_VARIABLES, variable))


def _is_unclear_builtin(name: str, arguments: list[str]) -> bool:
    if name in ("declare", "typeset", "local"):
        return any(re.match(_TYPE_OPTION, argument) for argument in arguments)
    if name in ("read", "unset"):
        return any(map(_is_steering, arguments))
    return name == "}"


def _has_glob(node: "Node") -> bool:
    if node.type == "concatenation":
        return any(map(_has_glob, node.children))
    return node.type == "word" and bool(re.search(r"(?<!\\)[*?\[]", _text(node)))


def _has_brace_expansion(node: "Node") -> bool:
    unquoted = "".join(_text(child) for child in node.children if child.type in ("word", "number"))
    return "{" in unquoted and "}" in unquoted and ("," in unquoted or ".." in unquoted)


def _start_after_blanks(node: "Node") -> int:
    text = node.text or b""
    return node.start_byte + len(text) - len(text.lstrip())


def _unescape(literal: bytes) -> str:
    return re.sub(r'\\([$`"\\])', r"\1", literal.decode(errors="replace"))


def _is_bare_variable(node: "Node") -> bool:
    return node.type == "simple_expansion"


def _has_comment_after(node: "Node") -> bool:
    last = node
    while not last.next_sibling and last.parent:
        last = last.parent
    following = last.next_sibling
    if following is None or following.type != "comment":
        return False
    return following.start_point[0] == node.end_point[0]


def _is_literal_heredoc(node: "Node") -> bool:
    start, *rest = node.named_children
    is_quoted = _text(start)[0] in "'\"\\"
    return is_quoted and all(part.type in ("heredoc_body", "heredoc_end") for part in rest)


def _names_only(root: "Node") -> list[Command]:
    """The programs of a lone command with expansions in it; none if even those are uncertain."""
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
    commands = [Command([name], name)]
    for argument in arguments:
        if not _is_bare_variable(argument):
            commands += _programs_within(argument)
    return commands


def _programs_within(node: "Node") -> list[Command]:
    if node.type in ("command_substitution", "process_substitution"):
        return _programs(node)
    if node.type not in ("word", "number", "string", "string_content", "concatenation"):
        raise _unclear(node)
    commands = []
    for child in node.named_children:
        commands += _programs_within(child)
    return commands
