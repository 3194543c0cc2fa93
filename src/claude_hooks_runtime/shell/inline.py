"""The plainest file and shell calls in inline Python, JavaScript, Ruby, Perl or PHP, as the commands that they equal."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_STRING = r"""'''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`[^`]*`"""
_HOME = r"(?:Path\.home|homedir)\(\)|Dir\.home|env\.HOME|(?:environ|ENV|getenv)[\[({]['\"]?HOME['\"]?[\])}]"
_COMMANDS = {
    **dict.fromkeys(("rmtree", "remove_tree", "rm_rf", "rm_r", "rmSync", "rmdirSync", "removeSync"), "rm -r"),
    **dict.fromkeys(("unlink", "unlinkSync", "os.remove", "File.delete"), "rm"),
    **dict.fromkeys(("writeFile", "writeFileSync", "appendFileSync", "File.write", "file_put_contents"), "tee"),
    **dict.fromkeys(("open", "Path", "readFile", "readFileSync", "readTextFile", "File.read", "IO.read"), "cat"),
    **dict.fromkeys(("readlines", "file_get_contents", "dotenv_values"), "cat"),
    **dict.fromkeys(("system", "popen", "Popen", "execSync", "exec", "shell_exec", "check_output"), "sh"),
    **dict.fromkeys(("subprocess.run", "subprocess.call", "check_call", "getoutput"), "sh"),
}
_ARGUMENTS = rf"(?:{_STRING}|[^()'\"`;\n]|\((?:{_STRING}|[^()'\"`\n])*\)){{0,200}}"
# Strings and comments are matched only to step over them.
_CALL = re.compile(rf"{_STRING}|#.*|\b({'|'.join(_COMMANDS)})(?=[( ]({_ARGUMENTS})\)?(\.\w+)?)")


def equivalent_commands(code: str, home: str) -> Iterator[list[str]]:
    for name, arguments, method in _CALL.findall(code):
        arguments = re.sub(_HOME, "'~'", arguments) if name else ""
        strings = [text.strip("'\"`") for text in re.findall(_STRING, arguments)]
        if not strings:
            continue
        command = _COMMANDS[name]
        if command == "sh":
            yield strings if arguments.lstrip().startswith("[") else ["sh", "-c", strings[0]]
            continue
        first = re.match(rf"(?:{_STRING}|\([^()]*\)|[^,])*", arguments)
        pieces = [text.strip("'\"`") for text in re.findall(_STRING, first[0] if first else "")]
        modes = strings[len(pieces) :][:1] if name == "open" else []
        if not pieces and name == "open" and len(strings) > 1:  # Perl: open(HANDLE, MODE, PATH)
            pieces, modes = strings[-1:], strings[:1]
        if method.startswith((".write", ".unlink")) or any(re.fullmatch(r"[wax>].?|r\+", mode) for mode in modes):
            command = "tee"
        elif name == "Path" and not method.startswith((".read", ".open", ".expanduser")):
            continue
        if path := "/".join(pieces):
            yield [*command.split(), "--", home + path[1:] if path[0] == "~" else path]
