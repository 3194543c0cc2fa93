"""Programs whose job is to start another one, and how to find that one among their arguments."""

from __future__ import annotations

from claude_hooks_runtime.shell.run import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run

SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh"}
INTERPRETERS = {"python", "python2", "python3", "node", "nodejs", "ruby", "perl", "php", "deno", "bun", "pwsh"}
CONTAINER_TOOLS = {"docker", "podman", "nerdctl", "docker-compose", "podman-compose", "kubectl", "oc"}


class Wrapper:
    def __init__(self, valued: str = "", operands: int = 0, other_uses: str = "") -> None:
        self.valued = valued  # its flags that take a value
        self.operands = operands  # how many of its own come before the command
        self.other_uses = other_uses  # flags with which it does not just start the command in the same folder


# These start the command as it would start without them: as the same user, and with the same PATH.
_TRANSPARENT = {
    **dict.fromkeys(("nohup", "builtin", "setsid", "unbuffer", "chronic", "noglob"), Wrapper()),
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
_UV = Wrapper("--with --python -p --project --directory --group --extra --package --env-file --from")
# By the words that start each.
_PREFIXES = {
    **_TRANSPARENT,
    **dict.fromkeys(("bundle exec", "poetry run", "pipenv run", "pdm run", "hatch run", "rye run"), Wrapper()),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "bun x", "bunx", "pipx run"), Wrapper()),
    **dict.fromkeys(("busybox", "cross-env", "fakeroot", "pkexec", "proxychains", "op run", "doppler run"), Wrapper()),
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

_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_CONTAINER_VALUED = (
    "-e --env --env-file -u --user -w --workdir -f --file -p --project-name --profile -H --host --context "
    "-n --namespace -c --container --kubeconfig -v --volume --name --entrypoint"
)


def program_index(words: list[str]) -> int:
    """Where the program stands, behind assignments and transparent wrappers such as `timeout -k 2 5`."""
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
    """A wrapper's own options, and the command."""
    options = Options(arguments, wrapper.valued, stop_at_operand=True)
    command = options.operands[wrapper.operands :]
    if command[:1] in (["--"], ["-"]):
        del command[0]
    return options, command


def wrapped(run: Run) -> Run | None:
    """The run that `sudo`, `env`, `npx` and their like stand in front of."""
    has_verb = run.program not in _PREFIXES
    wrapper = _PREFIXES.get(" ".join([run.program, *run.args[:has_verb]]))
    if not wrapper:
        return None
    options, words = _split(wrapper, run.args[has_verb:])
    if run.program == "command" and options.has("-v -V"):
        words = []
    elif run.program == "flock" and words[:1] == ["-c"]:
        words = ["sh", *words]
    elif run.program == "env" and options.has("-S --split-string"):
        words = ["eval", options.value("--split-string"), *words]
    elif words and run.program in ("npx", "bunx", "pnpm", "npm", "uvx"):
        words[0] = words[0].rpartition("@")[0] or words[0]
    inner = run.starting(words)
    if run.program in ("env", "sudo") and (
        folder := options.value("--chdir -D" if run.program == "sudo" else "--chdir -C")
    ):
        inner.cwd = run.path(folder)
    return inner


def remote_words(run: Run) -> list[str]:
    """The command that ssh runs on a host, or docker and kubectl in a container that lasts."""
    if run.program == "ssh":
        after_host = Options(run.args, _SSH_VALUED, stop_at_operand=True).operands[1:]
        words = Options(after_host, _SSH_VALUED, stop_at_operand=True).operands
        return ["sh", "-c", " ".join(words)] if words else ["sh"]
    words, is_compose = run.args, run.program.endswith("compose")
    while words := Options(words, _CONTAINER_VALUED, stop_at_operand=True).operands:
        verb, *words = words
        if verb == "exec" or (verb == "run" and is_compose):
            after_name = Options(words, _CONTAINER_VALUED, stop_at_operand=True).operands[1:]
            return Options(after_name, _CONTAINER_VALUED, stop_at_operand=True).operands
        if verb not in ("compose", "container"):
            break
        is_compose = verb == "compose"
    return []


def per_item_words(run: Run, lines: list[str], items: list[str]) -> list[list[str]]:
    """What xargs or parallel would run, for input with these lines, which split into these items."""
    valued = "-I -J -n -P -L -s -d -E -a -j --jobs --max-args --max-procs --delimiter --arg-file"
    options = Options(run.args, valued, stop_at_operand=True)
    words = options.operands or ["echo"]
    if ":::" in words:
        cut = words.index(":::")
        words, lines, items = words[:cut], words[cut + 1 :], words[cut + 1 :]
    placeholder = options.value("-I -J --replace") or "{}"
    if not any(placeholder in word for word in words):
        return [words + (lines if options.has("-0 --null -d --delimiter") else items)]
    return [[word.replace(placeholder, line) for word in words] for line in lines]
