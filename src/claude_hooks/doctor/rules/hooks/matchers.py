"""Matchers"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from claude_hooks.dispatch.matching import matchers
from claude_hooks.dispatch.matching.matcher_problems import MatcherProblem, branches, dead_names, why_never_fires
from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.problem import Fix, Location, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.rules.hooks.wrong_names import mistaken_name, mistaken_server
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup
from claude_hooks.jsontext.edits import Delete, Edit, Put
from claude_hooks.settings.source import Hook, Source
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event

_NEVER = "The hooks of this group never run."
_ANYTHING = (".*", "^.*$", ".+", "**", ".")


class _Flawed(NamedTuple):
    hook: Hook
    flaw: MatcherProblem
    is_dead: bool
    """Otherwise another part of the matcher works."""


def _at_matcher(hook: Hook) -> Location:
    return at(hook.source, (*hook.group_path, "matcher"))


@lru_cache(4096)
def _flaws(event: Event, matcher: str) -> tuple[list[MatcherProblem], bool]:
    flaw, kind = why_never_fires(event, matcher), matchers.classify(event, matcher)
    if kind == "list" and (dead := dead_names(event, matcher)):
        names = set(matchers.names(matcher))
        # `Bash|bash` loses nothing.
        is_covered = not flaw and all(each.suggestion and {*matchers.names(each.suggestion)} <= names for each in dead)
        return [each for each in dead if each.kind == "former-tool" or not is_covered], bool(flaw)
    flaw = flaw or mistaken_name(event, matcher)
    return ([flaw], True) if flaw else (list(_dead_branches(event, matcher)) if kind == "regex" else [], False)


def _dead_branches(event: Event, matcher: str) -> Iterator[MatcherProblem]:
    parts = branches(matcher)
    for part in parts if len(parts) > 1 else ():
        # In a regex a plain name also matches inside longer ones, such as those of MCP tools.
        flaw = None if matchers.classify(event, part) == "list" else why_never_fires(event, part)
        if flaw:
            yield MatcherProblem("impossible-name", f'"{part}" matches nothing: {flaw.reason}')


def _flawed(snapshot: Snapshot) -> dict[str, list[_Flawed]]:
    """By the rule that reports them, once for each matcher."""
    found: dict[str, list[_Flawed]] = {}
    for hook, event, matcher in hooks.groups(snapshot):
        flaws, is_dead = _flaws(event, matcher)
        if not flaws and "mcp__" in matcher and (flaw := mistaken_server(matcher, snapshot.derived(_servers))):
            flaws, is_dead = [flaw], "|" not in matcher
        if flaws and event.name != "FileChanged" and not _is_own_agent(snapshot, event, matcher):
            flaw = min(flaws, key=lambda flaw: flaw.kind == "former-tool")
            found.setdefault(_rule_for(snapshot, hook, flaw, is_dead), []).append(_Flawed(hook, flaw, is_dead))
    return found


def _servers(snapshot: Snapshot) -> list[str]:
    source = Source.read("project", snapshot.places.project / ".mcp.json", snapshot.files)
    servers = lookup(source.value, ("mcpServers",))
    return list(servers) if isinstance(servers, dict) else []


def _is_own_agent(snapshot: Snapshot, event: Event, matcher: str) -> bool:
    folders = (snapshot.places.folder(scope) / "agents" for scope in snapshot.places.scopes)
    paths = (folder / f"{name}.md" for folder in folders for name in matchers.names(matcher))
    return event.subject == "agent_type" and any(map(snapshot.files.status, paths))


def _rule_for(snapshot: Snapshot, hook: Hook, flaw: MatcherProblem, is_dead: bool) -> str:
    if flaw.kind == "former-tool":
        has_twin = is_dead and (hook.event, hook.action, flaw.suggestion) in snapshot.derived(_registered)
        return "name" if is_dead and not has_twin else "former-tool"
    if flaw.kind in ("wrong-case", "permission-syntax", "bare-mcp-server"):
        return flaw.kind
    return "name" if flaw.kind == "near-miss" or not is_dead else "dead"


def _registered(snapshot: Snapshot) -> set[tuple[str, str, str]]:
    return {(hook.event, hook.action, name) for hook in snapshot.hooks for name in matchers.names(str(hook.matcher))}


def _problems(snapshot: Snapshot, rule_key: str) -> Iterator[Problem]:
    for hook, flaw, is_dead in snapshot.derived(_flawed).get(rule_key, ()):
        edits: tuple[Edit, ...] = (Put((*hook.group_path, "matcher"), flaw.suggestion),) if flaw.suggestion else ()
        remedy = f'write "{flaw.suggestion}"' if flaw.suggestion else 'name what it should match, joined with "|"'
        # The suggestion fixes the whole list, which may take a guess at another of its names.
        safe = flaw.kind == "wrong-case" and {*matchers.names(str(flaw.suggestion).lower())} == {
            *matchers.names(hook.matcher.lower())
        }
        if flaw.kind == "permission-syntax":
            moves = _into_conditions(hook, flaw)
            remedy += f', and give each handler "if": "{flaw.condition}"' if moves else ', and one "if" to a handler'
            edits, safe = (*edits, *moves) if moves else (), not re.search(r"\.[*+]|[|\\^$]", str(flaw.condition))
        fix = Fix(hook.source.path, edits, safe=safe) if edits else None
        cost = _NEVER if is_dead else "That part of the matcher matches nothing."
        yield Problem(_at_matcher(hook), flaw.reason, cost, remedy, "never-fires" if is_dead else None, fix, hook)


def _into_conditions(hook: Hook, flaw: MatcherProblem) -> list[Edit]:
    handlers = hook.group.get("hooks")
    if not flaw.condition or not isinstance(handlers, list) or hook.event == "PreSkillShellCommand":
        return []
    if not all(isinstance(handler, dict) and "if" not in handler for handler in handlers):
        return []
    return [Put((*hook.group_path, "hooks", index, "if"), flaw.condition) for index in range(len(handlers))]


@rule("error", bad=example(matcher="bash"), good=example(matcher="Bash"))
def matcher_case(snapshot: Snapshot) -> Iterator[Problem]:
    """A name in a matcher has the wrong case.

    Matchers are case-sensitive.
    """
    return _problems(snapshot, "wrong-case")


@rule("error", bad=example(matcher="Bash(git *)"), good=example(matcher="Bash", **{"if": "Bash(git *)"}))
def rule_as_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher is written like a permission rule.

    A matcher is compared with the tool's name alone. What the tool is given is filtered by the handler's `if`.
    """
    return _problems(snapshot, "permission-syntax")


@rule("error", bad=example(matcher="mcp__github"), good=example(matcher="mcp__github__.*"))
def bare_mcp_server(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher names an MCP server, and no tool.

    That works in a permission rule. In a matcher it is compared exactly, and equals no tool's name.
    """
    return _problems(snapshot, "bare-mcp-server")


@rule("error", bad=example(matcher="Bash,mcp__github__.*"), good=example(matcher="Bash|mcp__github__.*"))
def dead_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher can match nothing.

    It is an invalid JavaScript regex, uses another dialect's syntax such as `(?i)`, is a file glob, is a comma list
    that one special character has turned into a regex, or is a value that the event never has.
    """
    return _problems(snapshot, "dead")


@rule("warning", infers_intent=True, bad=example(matcher="Edit|Wirte"), good=example(matcher="Edit|Write"))
def matcher_name(snapshot: Snapshot) -> Iterator[Problem]:
    """A name in a matcher is misspelt or out of date.

    The list of tools is open, so a name is reported only if it is close to a known one, is what another agent calls
    that tool, or cannot be a name.
    """
    return _problems(snapshot, "name")


@rule("note", bad=example(matcher="Edit|MultiEdit|Write"), good=example(matcher="Edit|Write"))
def former_tool(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher lists a tool that Claude Code no longer has.

    The other names still work.
    """
    return (problem._replace(cost="Nothing is lost.") for problem in _problems(snapshot, "former-tool"))


@rule("warning", bad=example("UserPromptSubmit", "deploy"), good=example("UserPromptSubmit"))
def ignored_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher stands on an event that takes none.

    It filters nothing: the hook runs every time.
    """
    for hook, event, matcher in hooks.groups(snapshot):
        if not event.subject and matcher.strip() not in (*_ANYTHING, "", "all", event.name):
            fix = Fix(hook.source.path, (Delete((*hook.group_path, "matcher")),))
            message, cost = f"{event.name} takes no matcher", f"The hook runs on every {event.name}."
            yield Problem(
                _at_matcher(hook), message, cost, "delete it, and filter in the script", "no-effect", fix, hook
            )


@lru_cache(4096)
def _surplus(event: Event, matcher: str) -> tuple[list[str], list[str]]:
    """The tools that a regex names, and the others that it also hits."""
    if not event.is_tool_event or matchers.classify(event, matcher) != "regex":
        return [], []
    named = list(dict.fromkeys(word for word in re.findall(r"\w+", matcher) if tools.is_known(word)))
    meant = set(map(tools.canonical, named))
    return named, [
        tool for tool in tools.TOOLS if named and tool not in meant and matchers.matches(event, matcher, tool)
    ]


def _is_sweeping(event: Event, matcher: str) -> bool:
    named, others = _surplus(event, matcher)
    hits_all = bool(named) and all(matchers.matches(event, matcher, tool) for tool in (*tools.TOOLS, "mcp__a__b"))
    in_brackets = any(map(tools.is_known, re.findall(r"\[\^?(\w+)", matcher)))
    return bool(others) and (in_brackets or (hits_all and not {*_ANYTHING} & {*branches(matcher)}))


@rule("warning", infers_intent=True, bad=example(matcher="[Edit|Write]"), good=example(matcher="Edit|Write"))
def sweeping_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A regex that names a few tools matches nearly all.

    An empty alternative or an unanchored `(?!...)` matches anything, and `[...]` matches any one of its letters.
    """
    for hook, event, matcher in hooks.groups(snapshot):
        if _is_sweeping(event, matcher):
            named, others = _surplus(event, matcher)
            names = "|".join(named)
            meant = f"^(?!({names})$)" if "(?!" in matcher or "[^" in matcher else names
            yield Problem(
                _at_matcher(hook),
                f"this regex matches {len(others)} built-in tools beside those that it names",
                "The hook runs on calls that it was not written for.",
                f'write "{meant}"',
                "fires-too-often",
                Fix(hook.source.path, (Put((*hook.group_path, "matcher"), meant),)),
                hook,
            )


@rule("note", bad=example(matcher="(Edit|Write)"), good=example(matcher="^(Edit|Write)$"))
def unanchored_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A regex matches more tools than it names.

    One special character makes the whole matcher a regex, which also matches inside longer names.
    """
    for hook, event, matcher in hooks.groups(snapshot):
        named, others = _surplus(event, matcher)
        others = [tool for tool in others if any(name in tool for name in named) and not tool.startswith(tuple(named))]
        if others and "(?!" not in matcher and not _is_sweeping(event, matcher):
            yield Problem(
                _at_matcher(hook),
                f"this regex also matches {' and '.join(others[:3])}",
                "The hook runs for those too, with other input fields.",
                f'write "^({matcher})$"',
                "fires-too-often",
                hook=hook,
            )


_LOG_PATH = "jq -r .tool_input.file_path >> edited.log"


@rule(
    "note",
    infers_intent=True,
    bad=example("PostToolUse", "Edit", command=_LOG_PATH),
    good=example("PostToolUse", "Edit|Write", command=_LOG_PATH),
)
def half_of_the_edits(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook about changed files covers Edit or Write, but not both.

    Claude changes files with either. The new text is in `content` for Write, and in `new_string` for Edit.
    """
    for hook, _, matcher in hooks.groups(snapshot):
        if {"Edit", "Write"} <= {*matchers.names(matcher)}:
            yield from _reads_half(snapshot, hook)
        if matcher not in ("Edit", "Write", "Edit|MultiEdit") or "if" in hook.handler:
            continue
        code, other = hooks.code(snapshot, hook), "Edit" if matcher == "Write" else "Write"
        has_twin = (hook.event, hook.action, other) in snapshot.derived(_registered)
        if "file_path" in code and not has_twin and not re.search(r"content|(old|new)_string", code):
            message, cost = f"this hook does not run for {other}", "Files that are changed that way get past it."
            yield Problem(_at_matcher(hook), message, cost, 'write "Edit|Write"', hook=hook)


def _reads_half(snapshot: Snapshot, hook: Hook) -> Iterator[Problem]:
    code = hooks.code(snapshot, hook)
    absent = [(tool, name) for tool, name in (("Write", "content"), ("Edit", "new_string")) if name not in code]
    if len(absent) == 1 and "tool_name" not in code and re.search(r"tool_input.{0,20}\b(content|new_string)\b", code):
        [(tool, name)] = absent
        message, cost = f"this hook does not read the text of a {tool} call", "What is written that way gets past it."
        yield Problem(_at_matcher(hook), message, cost, f"also read tool_input.{name}", hook=hook)


@rule("warning", bad=example("FileChanged", "*.env"), good=example("FileChanged", ".env|.envrc"))
def unwatched_file(snapshot: Snapshot) -> Iterator[Problem]:
    """A FileChanged hook names no file to watch.

    Its matcher is also the list of files to watch: literal names in the working directory, joined with `|`. A pattern
    watches nothing. Not reported if some hook answers with `watchPaths`.
    """
    for hook, event in snapshot.derived(hooks.with_events):
        if event.name != "FileChanged" or not isinstance(matcher := hook.matcher or "", str):
            continue
        is_pattern = not matcher or re.search(r"[*\\^$(,/]", matcher)
        if is_pattern and (why_never_fires(event, matcher) or not snapshot.derived(_sets_watch_paths)):
            message = "FileChanged watches only the literal file names in its matcher"
            remedy = 'list the names, as in ".env|.envrc", or answer with "watchPaths" from a SessionStart hook'
            cost = "A pattern or a path starts no watch, so the hook does not run for those files."
            yield Problem(_at_matcher(hook), message, cost, remedy, "never-fires", hook=hook)


def _sets_watch_paths(snapshot: Snapshot) -> bool:
    return any("watchPaths" in hooks.code(snapshot, hook) for hook in snapshot.hooks)
