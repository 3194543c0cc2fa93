"""The plainest file and shell calls in inline Python, JavaScript, Ruby, Perl or PHP, as equal commands."""

from __future__ import annotations

import re

from claude_hooks_runtime.shell.syntax import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_STRING = r"""'''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`[^`]*`"""
_HOME = r"(?:Path\.home|homedir)\(\)|Dir\.home|env\.HOME|(?:environ|ENV|getenv)[\[({]['\"]?HOME['\"]?[\])}]"
_HERE = r"(?:getcwd|cwd)\(\)|Dir\.pwd"
_FIRST_ARGUMENT = rf"(?:{_STRING}|\([^()]*\)|[^,])*"
_ONLY_LOOKING = (".exists", ".is_", ".stat", ".name", ".touch", ".chmod")
_COMMANDS = {
    **dict.fromkeys(("rmtree", "remove_tree", "rm_rf", "rm_r", "rmSync", "rmdirSync", "removeSync"), "rm -r"),
    **dict.fromkeys(("fs.rm", "promises.rm"), "rm -r"),
    **dict.fromkeys(("unlink", "unlinkSync", "os.remove", "File.delete"), "rm"),
    **dict.fromkeys(("writeFile", "writeFileSync", "appendFileSync", "File.write", "file_put_contents"), "tee"),
    **dict.fromkeys(("open", "Path", "readFile", "readFileSync", "readTextFile", "File.read", "IO.read"), "cat"),
    **dict.fromkeys(("readlines", "file_get_contents", "dotenv_values"), "cat"),
    **dict.fromkeys(("system", "popen", "Popen", "execSync", "exec", "shell_exec", "check_output"), "sh"),
    **dict.fromkeys(("subprocess.run", "subprocess.call", "check_call", "getoutput"), "sh"),
}
_ARGUMENTS = rf"(?:{_STRING}|[^()'\"`;\n]|\((?:{_STRING}|[^()'\"`\n])*\)){{0,200}}"
_METHOD = r"\.open\(.[wax]|\.\w+"
# Strings and comments are matched only to step over them.
_CALL = re.compile(rf"{_STRING}|#.*|\b({'|'.join(map(re.escape, _COMMANDS))})(?=[( ]({_ARGUMENTS})\)?({_METHOD})?)")
_PATH_MAKER = r"(?:(?:pathlib\.)?Path|(?:os\.)?path\.(?:expanduser|abspath|join|resolve))"
_LITERAL = r"""(?:'[^'\n]{1,200}'|"[^"\n]{1,200}")"""
_VALUE = rf"{_LITERAL}|{_PATH_MAKER}\({_LITERAL}(?:, ?{_LITERAL})*\)"
_IS_SET = rf"= *({_VALUE})(?= *(?:[;#\n]|//|$))"


def equivalent_commands(code: str, home: str) -> Iterator[list[str]]:
    for name, arguments, method in _CALL.findall(_with_values(code)):
        if not name or method.startswith(_ONLY_LOOKING):
            continue
        arguments = re.sub(_HERE, "'.'", re.sub(_HOME, "'~'", re.sub(r"require\(.*?\)", "", arguments)))
        command, strings = _COMMANDS[name], _strings(arguments)
        if command == "sh" and strings:
            yield strings if arguments.lstrip().startswith("[") else ["sh", "-c", strings[0]]
        elif strings:
            first = "".join(re.findall(_FIRST_ARGUMENT, arguments)[:1])
            path, others = _path(first), strings[len(_strings(first)) :]
            mode = others[0] if name == "open" and others else ""
            if name == "open" and not path and others[1:]:  # Perl: open(HANDLE, MODE, PATH)
                path = others[1]
            if method.startswith((".write", ".unlink", ".open(")) or re.fullmatch(r"[wax>].?|r\+", mode):
                command = "tee"
            if path:
                yield [*command.split(), "--", home + path[1:] if path[0] == "~" else path]


def _with_values(code: str) -> str:
    """The code with each literal path moved from its variable to where that is used."""
    if not re.search(_IS_SET, code):
        return code
    values: dict[str, str] = {}

    def replace(match: re.Match[str]) -> str:
        start, name, value, is_changed, used = match.groups()
        if not name:
            return values.get(used, match[0])
        values[name] = value or name
        return f"{start}{name} {is_changed or ''}"

    declaration = r"((?:^|[;\n])[ \t]*(?:const |let |var |my )?)(\$?\w+) *"
    return re.sub(rf"{_STRING}|#.*|{declaration}(?:{_IS_SET}|(=))|(?<![\w.])(\$?\w+)(?![\w'\"(])", replace, code)


def _strings(code: str) -> list[str]:
    return [text.strip("'\"`") for text in re.findall(_STRING, code)]


def _path(argument: str) -> str:
    """The path that an expression spells. One that starts with a variable is taken to be below the current folder."""
    path = "/".join(_strings(argument))
    before = re.split("['\"`]", argument)[0].rpartition("(")[2]
    is_literal = not re.search(r"[,+/]", before) and not path.startswith(("{", "${", "#{"))
    return path if is_literal or not path else f"./{UNKNOWN}/{path}"
