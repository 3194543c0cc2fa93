"""The programs and variables that the client treats specially when it checks an `if` rule."""

from typing import NamedTuple

from claude_hooks.wording import word_set


class Wrapper(NamedTuple):
    """A program that runs the rest of its arguments as a command."""

    valued_options: frozenset[str] = frozenset()
    script_options: frozenset[str] = frozenset()
    """Options whose value is the command."""
    operand: str = ""
    """A regex for one argument that may come before the command."""


WRAPPERS = {
    **dict.fromkeys(word_set("setsid nocorrect"), Wrapper()),
    "env": Wrapper(word_set("-u -C --unset --chdir"), word_set("-S --split-string")),
    "sudo": Wrapper(
        word_set("""
            -u -g -U -C -D -h -p -r -R -t -T --user --group --chdir --host --prompt --role
            --type""")
    ),
    "doas": Wrapper(word_set("-a -u -C")),
    "pkexec": Wrapper(word_set("--user")),
    "exec": Wrapper(word_set("-a")),
    "xargs": Wrapper(
        word_set(
            "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"
        )
    ),
    "watch": Wrapper(word_set("-n --interval")),
    "ionice": Wrapper(word_set("-c -n -p --class --classdata")),
    "strace": Wrapper(word_set("-e -o -p -s -u -E -P")),
    "ltrace": Wrapper(word_set("-e -o -p -s -u")),
    "nsenter": Wrapper(word_set("-t -S -G --target")),
    "unshare": Wrapper(word_set("-R -w -S -G")),
    "chrt": Wrapper(operand=r"\d+"),
    "taskset": Wrapper(operand=r"0x[\da-f]+|\d[\d,-]*"),
    "flock": Wrapper(word_set("-w -E --timeout --wait"), word_set("-c --command"), ".*"),
    "script": Wrapper(script_options=word_set("-c --command"), operand=".*"),
}

_TIMEOUT_OPTION = (
    r"-[ks] ?[\w.+-]+|--(?:kill-after|signal)[= ][\w.+-]+"
    r"|--foreground|--preserve-status|--verbose|-v"
)
FIXED_WRAPPERS = (
    rf"timeout(?: (?:{_TIMEOUT_OPTION}))*(?: --)? \d+(?:\.\d+)?[smhd]?"
    r"|nice (?:-n -?\d+|-\d+)(?: --)?"
    r"|time(?: -p)?(?: --)?"
    r"|command(?: -p)*(?: --)?(?! -)"
    r"|(?:nohup|builtin)(?: --)?"
    r"|noglob"
)
"""Wrappers that are seen through only in these spellings."""

TEXT_WRAPPERS = rf"{FIXED_WRAPPERS}|nice(?: --)?|stdbuf(?: -[ioe][LN\d]+)+(?: --)?"
"""Seen through by name alone, not by path.

A wrapper with options of its own is not looked for behind them.
"""

RUN_THEIR_ARGUMENTS = frozenset(WRAPPERS) | word_set("""
    sh bash zsh dash ksh fish csh tcsh ash busybox pwsh powershell cmd python node nodejs deno bun
    perl ruby php lua awk gawk mawk nawk find parallel su runuser chroot unbuffer stdbuf timeout
    nohup nice time command builtin noglob eval source . : test printf print read mapfile readarray
    getopts wait hash enable bind complete compgen fc jobs set shopt setopt let trap alias exit
    return shift coproc emulate zmodload autoload""")
"""With an unknown argument, any of these could run anything."""

SHELL_VARIABLES = word_set("""
    PATH PWD OLDPWD USER LOGNAME SHELL TMPDIR HOSTNAME UID EUID PPID RANDOM SECONDS LINENO
    BASH_VERSION BASHPID SHLVL HISTFILE IFS ? $ ! # -""")
"""Tolerated inside a longer quoted string."""

STEERING_VARIABLES = r"(?i:path|home|ifs|cdpath|env|bash_env|ps4|(?:ld|dyld)_\w+)"
"""Setting one of these changes what later commands mean."""
