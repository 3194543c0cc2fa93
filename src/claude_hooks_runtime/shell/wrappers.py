"""Programs whose job is to start another one, and how to find that one among their arguments."""

from __future__ import annotations

from claude_hooks_runtime.shell.run import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run

SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh"}
INTERPRETERS = {"python", "python2", "python3", "node", "nodejs", "ruby", "perl", "php", "deno", "bun", "pwsh"}
CONTAINER_TOOLS = {"docker", "podman", "nerdctl", "docker-compose", "podman-compose", "kubectl", "oc"}

_UV = "--with --python -p --project --directory --group --extra --package --env-file --from"
# The words that start it: its flags that take a value, and how many operands of its own come first.
_PREFIXES = {
    **dict.fromkeys(("nohup", "builtin", "command", "busybox", "setsid", "unbuffer", "chronic", "noglob"), ("", 0)),
    **dict.fromkeys(("bundle exec", "poetry run", "pipenv run", "pdm run", "hatch run", "rye run"), ("", 0)),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "bun x", "bunx", "pipx run"), ("", 0)),
    **dict.fromkeys(("cross-env", "fakeroot", "pkexec", "proxychains", "op run", "doppler run"), ("", 0)),
    **dict.fromkeys(("npx", "npm exec"), ("-p --package -w --workspace", 0)),
    **dict.fromkeys(("timeout", "gtimeout"), ("-s --signal -k --kill-after", 1)),
    **dict.fromkeys(("direnv exec", "aws-vault exec", "taskset", "chrt"), ("", 1)),
    **dict.fromkeys(("uv run", "uvx"), (_UV, 0)),
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C --unset --chdir", 0),
    "exec": ("-a", 0),
    "time": ("-f -o --format --output", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "stdbuf": ("-i -o -e", 0),
    "caffeinate": ("-t -w", 0),
    "strace": ("-e -o -p -s", 0),
    "sshpass": ("-p -f", 0),
    "flock": ("-w -E --timeout", 1),
    "conda run": ("-n -p --name --prefix", 0),
    "dotenv": ("-e -f -v -c", 0),
}
WRAPPERS = {words.split()[0] for words in _PREFIXES}

_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_CONTAINER_VALUED = (
    "-e --env --env-file -u --user -w --workdir -f --file -p --project-name --profile -H --host --context "
    "-n --namespace -c --container --kubeconfig -v --volume --name --entrypoint"
)


def wrapped(run: Run) -> Run | None:
    """The run that `sudo`, `env`, `npx` and their like stand in front of."""
    has_verb = run.program not in _PREFIXES
    row = _PREFIXES.get(" ".join([run.program, *run.args[:has_verb]]))
    if not row:
        return None
    options = Options(run.args[has_verb:], row[0], stop_at_operand=True)
    words = options.operands[row[1] :]
    if words[:1] in (["--"], ["-"]):
        del words[0]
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
