"""Matching a run against the patterns that `rules` describes."""

from __future__ import annotations

from claude_hooks_runtime.globs import matches


def fits(pattern: list[str], args: list[str]) -> bool:
    """`pattern` is without its program."""
    words = []
    for token in pattern:
        if token[0] not in "-!":
            words.append(token)
        elif _is_given(token.lstrip("!"), args) == (token[0] == "!"):
            return False
    return _follow(words, args)


def is_rehearsal(args: list[str]) -> bool:
    return any(
        arg in ("--help", "-help", "--dryrun", "--what-if") or (arg.startswith("--dry-run") and "=none" not in arg)
        for arg in args
    ) or args[-1:] == ["-h"]


def _is_given(choices: str, args: list[str]) -> bool:
    for choice in choices.split("|"):
        is_letter = len(choice) == 2 and choice[0] == "-"
        for arg in args:
            if matches(choice, arg) or (arg.startswith(choice + "=") and not arg.endswith("=false")):
                return True
            if is_letter and arg[:1] == "-" and arg[1:].isalpha() and choice[1] in arg:
                return True
    return False


def _follow(words: list[str], args: list[str]) -> bool:
    """Whether the words come in order, with nothing between them but flags and what may be their values."""
    places = {0}  # how many of the words may have been seen so far
    may_be_value = False
    for arg in args:
        if len(words) in places or not places:
            break
        if arg[:1] == "-":
            may_be_value = "=" not in arg
            continue
        skipping = {place for place in places if may_be_value or words[place] == "..."}
        places |= {place + 1 for place in places if words[place] == "..."}
        waiting = [place for place in places if place < len(words)]
        places = skipping | {place + 1 for place in waiting if any(matches(c, arg) for c in words[place].split("|"))}
        may_be_value = False
    return len(words) in places
