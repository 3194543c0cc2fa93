"""Matching a run against the patterns that `rules` describes."""

from __future__ import annotations

from claude_hooks_runtime.globs import matches

_ANY_WORDS = "..."
_DRY_RUN_FLAGS = ("--help", "-help", "--dryrun", "--what-if")


def by_program(patterns_by_rule: dict[str, list[str]]) -> dict[str, list[tuple[str, list[str]]]]:
    """For each program, its patterns as pairs of a rule and the tokens after the program."""
    index: dict[str, list[tuple[str, list[str]]]] = {}
    for rule, patterns in patterns_by_rule.items():
        for pattern in patterns:
            tokens = pattern.split()
            if not tokens:
                continue
            entry = (rule, tokens[1:])
            for program in tokens[0].split("|"):
                if "/" in program:
                    program = program.rpartition("/")[2]
                index.setdefault(program, []).append(entry)
    return index


def fits(pattern: list[str], args: list[str]) -> bool:
    """`pattern` is without its program."""
    words = []
    for token in pattern:
        if token[0] == "!":
            if _is_given(token.lstrip("!"), args):
                return False
        elif token[0] == "-":
            if not _is_given(token, args):
                return False
        else:
            words.append(token)
    return _come_in_order(words, args)


def is_dry_run(args: list[str]) -> bool:
    """Whether the program is asked only for its help, or for what it would do."""
    for arg in args:
        if arg in _DRY_RUN_FLAGS or (arg.startswith("--dry-run") and "=none" not in arg):
            return True
    return args[-1:] == ["-h"]


def _is_given(choices: str, args: list[str]) -> bool:
    for choice in choices.split("|"):
        is_letter = len(choice) == 2 and choice[0] == "-"
        with_value = choice + "="
        for arg in args:
            if matches(choice, arg):
                return True
            if arg.startswith(with_value) and not arg.endswith("=false"):
                return True
            if is_letter and choice[1] in arg and _is_group_of_letters(arg):
                return True
    return False


def _is_group_of_letters(arg: str) -> bool:
    """Such as `-rf`."""
    return arg[:1] == "-" and arg[1:].isalpha()


def _come_in_order(words: list[str], args: list[str]) -> bool:
    """Whether the words come in order, with only flags and what may be their values in between."""
    # An argument after a flag is either its value or a word, so several readings are followed at
    # once. Each is the number of words that it has seen.
    readings = {0}
    may_be_value = False
    for arg in args:
        if len(words) in readings or not readings:
            break
        if arg[:1] == "-":
            may_be_value = "=" not in arg
            continue
        readings = _readings_after(arg, readings, words, may_be_value)
        may_be_value = False
    return len(words) in readings


def _readings_after(arg: str, readings: set[int], words: list[str], may_be_value: bool) -> set[int]:
    following = set()
    for seen in readings:
        is_skipping = words[seen] == _ANY_WORDS
        if may_be_value or is_skipping:
            following.add(seen)
        if _is_one_of(words[seen], arg):
            following.add(seen + 1)
        if is_skipping and seen + 1 < len(words) and _is_one_of(words[seen + 1], arg):
            following.add(seen + 2)
    return following


def _is_one_of(choices: str, arg: str) -> bool:
    return any(matches(choice, arg) for choice in choices.split("|"))
