"""Simple file and shell calls in inline Python, JavaScript, Ruby, Perl or PHP, as commands."""

from __future__ import annotations

import re

from claude_hooks_runtime.shell.syntax import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_STRING = (
    r"'''[\s\S]*?'''"
    r"|\"\"\"[\s\S]*?\"\"\""
    r"|'(?:\\.|[^'\\\n])*'"
    r'|"(?:\\.|[^"\\\n])*"'
    r"|`[^`]*`"
)
# Patterns match these only to step over them.
_STRING_OR_COMMENT = rf"{_STRING}|#.*"
_HOME_FOLDER = (
    r"(?:Path\.home|homedir)\(\)|Dir\.home|env\.HOME"
    r"|(?:environ|ENV|getenv)[\[({]['\"]?HOME['\"]?[\])}]"
)
_CURRENT_FOLDER = r"(?:getcwd|cwd)\(\)|Dir\.pwd"
_FIRST_ARGUMENT = rf"(?:{_STRING}|\([^()]*\)|[^,])*"
_WRITING_MODE = r"[wax>].?|r\+"
_HARMLESS_METHODS = (".exists", ".is_", ".stat", ".name", ".touch", ".chmod")
_CHANGING_METHODS = (".write", ".unlink", ".open(")
# The command that does the same as each function.
_COMMANDS = {
    **dict.fromkeys(("rmtree", "remove_tree", "rm_rf", "rm_r", "rmSync", "rmdirSync"), "rm -r"),
    **dict.fromkeys(("removeSync", "fs.rm", "promises.rm"), "rm -r"),
    **dict.fromkeys(("unlink", "unlinkSync", "os.remove", "File.delete"), "rm"),
    **dict.fromkeys(("writeFile", "writeFileSync", "appendFileSync"), "tee"),
    **dict.fromkeys(("File.write", "file_put_contents"), "tee"),
    **dict.fromkeys(("open", "Path", "readFile", "readFileSync", "readTextFile"), "cat"),
    **dict.fromkeys(("File.read", "IO.read", "readlines"), "cat"),
    **dict.fromkeys(("file_get_contents", "dotenv_values"), "cat"),
    **dict.fromkeys(("system", "popen", "Popen", "execSync", "exec", "shell_exec"), "sh"),
    **dict.fromkeys(("check_output", "subprocess.run", "subprocess.call"), "sh"),
    **dict.fromkeys(("check_call", "getoutput"), "sh"),
}
_FUNCTION = "|".join(map(re.escape, _COMMANDS))
_ARGUMENTS = rf"(?:{_STRING}|[^()'\"`;\n]|\((?:{_STRING}|[^()'\"`\n])*\)){{0,200}}"
_METHOD = r"\.open\(.[wax]|\.\w+"  # called on the function's result
_CALL = re.compile(rf"{_STRING_OR_COMMENT}|\b({_FUNCTION})(?=[( ]({_ARGUMENTS})\)?({_METHOD})?)")

_PATH_FUNCTION = r"(?:(?:pathlib\.)?Path|(?:os\.)?path\.(?:expanduser|abspath|join|resolve))"
_LITERAL = r"""(?:'[^'\n]{1,200}'|"[^"\n]{1,200}")"""
_LITERAL_PATH = rf"{_LITERAL}|{_PATH_FUNCTION}\({_LITERAL}(?:, ?{_LITERAL})*\)"
_ASSIGNED_PATH = rf"= *({_LITERAL_PATH})(?= *(?:[;#\n]|//|$))"
_DECLARATION = r"((?:^|[;\n])[ \t]*(?:const |let |var |my )?)(\$?\w+) *"
_VARIABLE_USE = r"(?<![\w.])(\$?\w+)(?![\w'\"(])"
_VARIABLE = rf"{_STRING_OR_COMMENT}|{_DECLARATION}(?:{_ASSIGNED_PATH}|(=))|{_VARIABLE_USE}"


def equivalent_commands(code: str, home: str) -> Iterator[list[str]]:
    for function, arguments, method in _CALL.findall(_with_values(code)):
        if not function or method.startswith(_HARMLESS_METHODS):
            continue
        arguments = _with_known_folders(arguments)
        strings = _strings(arguments)
        if not strings:
            continue
        if _COMMANDS[function] != "sh":
            yield from _file_command(function, arguments, method, home)
        elif arguments.lstrip().startswith("["):
            yield strings
        else:
            yield ["sh", "-c", strings[0]]


def _with_known_folders(arguments: str) -> str:
    """The arguments with the home folder and the current one as strings."""
    arguments = re.sub(r"require\(.*?\)", "", arguments)  # a module's name is no path
    arguments = re.sub(_HOME_FOLDER, "'~'", arguments)
    return re.sub(_CURRENT_FOLDER, "'.'", arguments)


def _file_command(function: str, arguments: str, method: str, home: str) -> Iterator[list[str]]:
    """The command for a call that reads, writes or deletes a file, if it spells out a path."""
    first_argument = re.findall(_FIRST_ARGUMENT, arguments)[0]
    path = _path(first_argument)
    later_strings = _strings(arguments)[len(_strings(first_argument)) :]
    mode = ""
    if function == "open" and later_strings:
        mode = later_strings[0]
        if not path and len(later_strings) > 1:  # Perl: open(HANDLE, MODE, PATH)
            path = later_strings[1]
    if not path:
        return
    if path[0] == "~":
        path = home + path[1:]
    if method.startswith(_CHANGING_METHODS) or re.fullmatch(_WRITING_MODE, mode):
        yield ["tee", "--", path]
    else:
        yield [*_COMMANDS[function].split(), "--", path]


def _with_values(code: str) -> str:
    """The code with each literal path moved from its variable to where that is used."""
    if not re.search(_ASSIGNED_PATH, code):
        return code
    values: dict[str, str] = {}

    def replace(match: re.Match[str]) -> str:
        start, assigned_name, path, equals_sign, used_name = match.groups()
        if not assigned_name:
            return values.get(used_name, match[0])
        if path:
            values[assigned_name] = path
            return f"{start}{assigned_name} "
        values[assigned_name] = assigned_name  # its value is no longer known
        return f"{start}{assigned_name} {equals_sign}"

    return re.sub(_VARIABLE, replace, code)


def _strings(code: str) -> list[str]:
    return [text.strip("'\"`") for text in re.findall(_STRING, code)]


def _path(argument: str) -> str:
    """The path that an expression spells.

    One that starts with a variable is taken to be below the current folder.
    """
    path = "/".join(_strings(argument))
    if not path:
        return ""
    before_first_string = re.split("['\"`]", argument)[0].rpartition("(")[2]
    is_appended = re.search(r"[,+/]", before_first_string)
    if is_appended or path.startswith(("{", "${", "#{")):
        return f"./{UNKNOWN}/{path}"
    return path
