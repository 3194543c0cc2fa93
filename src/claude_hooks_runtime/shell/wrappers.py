"""Programs whose job is to start another one, and how to find that one among their arguments."""

from __future__ import annotations

from claude_hooks_runtime.shell.run import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run

SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh"}
INTERPRETERS = {
    *("python", "python2", "python3", "node", "nodejs", "deno", "bun"),
    *("ruby", "perl", "php", "pwsh"),
}
CONTAINER_TOOLS = {
    *("docker", "podman", "nerdctl", "docker-compose", "podman-compose"),
    *("kubectl", "oc"),
}


class Wrapper:
    def __init__(self, valued: str = "", operands: int = 0, other_uses: str = "") -> None:
        self.valued = valued  # its flags that take a value
        self.operands = operands  # how many operands come before the command
        # Flags with which it does not just start the command in the same folder.
        self.other_uses = other_uses


_PLAIN = Wrapper()
# These start the command as it would start without them: as the same user, with the same PATH.
_TRANSPARENT = {
    **dict.fromkeys(("nohup", "builtin", "setsid", "unbuffer", "chronic", "noglob"), _PLAIN),
    **dict.fromkeys(("timeout", "gtimeout"), Wrapper("-s --signal -k --kill-after", operands=1)),
    **dict.fromkeys(("taskset", "chrt"), Wrapper(operands=1)),
    "caffeinate": Wrapper("-t -w"),
    "command": Wrapper(other_uses="-v -V"),
    "env": Wrapper("-u -C --unset --chdir", other_uses="-C --chdir -S --split-string"),
    "exec": Wrapper("-a"),
    "flock": Wrapper("-w -E --timeout", operands=1),
    "ionice": Wrapper("-c -n --class --classdata"),
    "nice": Wrapper("-n --adjustment"),
    "stdbuf": Wrapper("-i -o -e"),
    "strace": Wrapper("-e -o -p -s"),
    "time": Wrapper("-f -o --format --output"),
}
_UV = Wrapper(
    "--with --python -p --project --directory --group --extra --package --env-file --from"
)
# Every wrapper, by the words that start it.
_PREFIXES = {
    **_TRANSPARENT,
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run"), _PLAIN),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "bun x", "bunx"), _PLAIN),
    **dict.fromkeys(("bundle exec", "pipx run", "op run", "doppler run"), _PLAIN),
    **dict.fromkeys(("busybox", "cross-env", "fakeroot", "pkexec", "proxychains"), _PLAIN),
    **dict.fromkeys(("npx", "npm exec"), Wrapper("-p --package -w --workspace")),
    **dict.fromkeys(("direnv exec", "aws-vault exec"), Wrapper(operands=1)),
    **dict.fromkeys(("uv run", "uvx"), _UV),
    "conda run": Wrapper("-n -p --name --prefix"),
    "doas": Wrapper("-u -C"),
    "dotenv": Wrapper("-e -f -v -c"),
    "sshpass": Wrapper("-p -f"),
    "sudo": Wrapper("-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir"),
}
WRAPPERS = {words.split()[0] for words in _PREFIXES}

_TAKE_VERSIONS = ("npx", "bunx", "pnpm", "npm", "uvx")  # as in `npx rimraf@5`
_CHDIR_FLAGS = {"env": "--chdir -C", "sudo": "--chdir -D"}

_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_CONTAINER_VALUED = (
    "-e --env --env-file -u --user -w --workdir -f --file -p --project-name --profile -H --host "
    "--context -n --namespace -c --container --kubeconfig -v --volume --name --entrypoint"
)
_PER_ITEM_VALUED = (
    "-I -J -n -P -L -s -d -E -a -j --jobs --max-args --max-procs --delimiter --arg-file"
)


def program_index(words: list[str]) -> int:
    """Where the program is, behind assignments and transparent wrappers such as `timeout 5`."""
    index = 0
    while index < len(words) - 1:
        name, is_assignment, _ = words[index].partition("=")
        if is_assignment and name.isidentifier():
            index += 1
            continue
        wrapper = _TRANSPARENT.get(words[index].rpartition("/")[2])
        if not wrapper:
            break
        options, command = _split(wrapper, words[index + 1 :])
        if not command or command[0].startswith("-") or options.has(wrapper.other_uses):
            break
        index = len(words) - len(command)
    return index


def _split(wrapper: Wrapper, arguments: list[str]) -> tuple[Options, list[str]]:
    """The wrapper's options, and the command."""
    options = Options(arguments, wrapper.valued, stop_at_operand=True)
    command = options.operands[wrapper.operands :]
    if command[:1] in (["--"], ["-"]):
        del command[0]
    return options, command


def wrapped(run: Run) -> Run | None:
    """The run that `sudo`, `env`, `npx` and their like stand in front of."""
    prefix = run.program
    arguments = run.args
    if prefix not in _PREFIXES and arguments:  # it takes a verb, as `uv run` does
        prefix = f"{prefix} {arguments[0]}"
        arguments = arguments[1:]
    if prefix not in _PREFIXES:
        return None
    options, command = _split(_PREFIXES[prefix], arguments)
    inner = run.starting(_effective_command(run.program, options, command))
    if run.program in _CHDIR_FLAGS and (folder := options.value(_CHDIR_FLAGS[run.program])):
        inner.cwd = run.path(folder)
    return inner


def _effective_command(wrapper: str, options: Options, command: list[str]) -> list[str]:
    """What is started, for the wrappers that do not always start their command as written."""
    if wrapper == "command" and options.has("-v -V"):
        return []
    if wrapper == "flock" and command[:1] == ["-c"]:
        return ["sh", *command]
    if wrapper == "env" and options.has("-S --split-string"):
        return ["eval", options.value("--split-string"), *command]
    if wrapper in _TAKE_VERSIONS and command and (package := command[0].rpartition("@")[0]):
        return [package, *command[1:]]
    return command


def remote_words(run: Run) -> list[str]:
    """The command that ssh runs on a host, or docker and kubectl in a container that lasts."""
    if run.program == "ssh":
        if words := _command_after_target(run.args, _SSH_VALUED):
            return ["sh", "-c", " ".join(words)]
        return ["sh"]
    words = run.args
    is_compose = run.program.endswith("compose")
    while words := Options(words, _CONTAINER_VALUED, stop_at_operand=True).operands:
        verb, *words = words
        if verb == "exec" or (verb == "run" and is_compose):
            return _command_after_target(words, _CONTAINER_VALUED)
        if verb not in ("compose", "container"):
            break
        is_compose = verb == "compose"
    return []


def _command_after_target(args: list[str], valued: str) -> list[str]:
    """What follows the name of a host or container. Flags may stand on either side of the name."""
    after_target = Options(args, valued, stop_at_operand=True).operands[1:]
    return Options(after_target, valued, stop_at_operand=True).operands


def per_item_words(run: Run, lines: list[str], items: list[str]) -> list[list[str]]:
    """What xargs or parallel would run, for input with these lines, which split into `items`."""
    options = Options(run.args, _PER_ITEM_VALUED, stop_at_operand=True)
    words = options.operands or ["echo"]
    if ":::" in words:  # parallel takes its input from the arguments after this
        separator = words.index(":::")
        lines = items = words[separator + 1 :]
        words = words[:separator]
    placeholder = options.value("-I -J --replace") or "{}"
    if any(placeholder in word for word in words):
        return [_replace_in_words(words, placeholder, line) for line in lines]
    if options.has("-0 --null -d --delimiter"):
        return [words + lines]
    return [words + items]


def _replace_in_words(words: list[str], placeholder: str, value: str) -> list[str]:
    return [word.replace(placeholder, value) for word in words]
