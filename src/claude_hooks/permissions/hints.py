"""Why a rule that looks as if it should decide a call does not."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from claude_hooks.dispatch.matching.bash_reading import Command
from claude_hooks.permissions import command_patterns, dead_rules, paths
from claude_hooks.permissions.decision import HookDecision, decide
from claude_hooks.permissions.rules import Permissions, Rule, rules_in
from claude_hooks.permissions.suggestions import runs_anything
from claude_hooks.permissions.tool_calls import ToolInput, covers_tool, path_of
from claude_hooks.spec import tools

_MOST_HINTS = 4
_WORDS_COMPARED = 3
_MOST_NAMES = 100
_RUN_ELSEWHERE = ("docker", "find", "kubectl", "ssh")


class Hint(NamedTuple):
    rule: Rule
    reason: str


class Inquiry:
    """One call, which is decided again under other rules to see what they would change."""

    def __init__(
        self,
        permissions: Permissions,
        tool: str,
        tool_input: ToolInput,
        hooks_say: HookDecision = None,
    ) -> None:
        self.permissions = permissions
        self.tool = tools.canonical(tool)
        self.tool_input = tool_input
        self.hooks_say = hooks_say
        self.ruling = decide(permissions, tool, tool_input, hooks_say)

    def _decides_alone(self, rule: Rule) -> bool:
        ruling = decide(self.permissions.with_rules([rule]), self.tool, self.tool_input)
        return any(step.rule is rule for step in (ruling.cause, *ruling.steps))

    def hints(self) -> list[Hint]:
        used = [step.rule for step in (self.ruling.cause, *self.ruling.steps) if step.rule]
        found: dict[Rule, Hint] = {}
        for hint in self._all_hints():
            if hint.rule not in used and hint.rule.decision != self.ruling.decision:
                found.setdefault(hint.rule, hint)
            if len(found) == _MOST_HINTS:
                break
        return list(found.values())

    def _all_hints(self) -> Iterator[Hint]:
        for rule, reason in self._unloaded():
            if self._is_near(rule) and self._would_decide(rule):
                yield Hint(rule, reason)
        for rule in self.permissions.rules:
            is_candidate = rule.decision != self.ruling.decision and self._is_near(rule)
            if is_candidate and (why := self._why_unused(rule)):
                yield Hint(rule, why)

    def _unloaded(self) -> Iterator[tuple[Rule, str]]:
        yield from self.permissions.ignored
        for source in self.permissions.setup.unread_above:
            reason = "Claude Code reads that file only when it is started in that folder"
            yield from ((rule, reason) for rule in rules_in(source))

    def _is_near(self, rule: Rule) -> bool:
        """A quick test, which spares deciding the call again for each of a thousand rules."""
        if rule.tool.lower() == "bash" and rule.pattern:
            start = re.split(r"[*\\:]", rule.pattern.removeprefix("command:"))[0]
            words = [word for word in start.split()[:_WORDS_COMPARED] if not word.startswith("-")]
            return self.tool in ("Bash", "Monitor") and all(word in self._command for word in words)
        if rule.tool.startswith("mcp__"):
            return self.tool.startswith(re.split(r"[.*]", rule.tool)[0])
        pattern = re.sub(r"^\w+:|\$\{?\w+", "", (rule.pattern or "").lower())
        if rule.tool == "WebFetch":
            pattern = re.sub(r"^\w+://|[/:].*", "", pattern)
        return all(name in self._input_text for name in re.findall(r"[\w-]+", pattern))

    @cached_property
    def _input_text(self) -> str:
        return " ".join(map(str, self.tool_input.values())).lower()

    @property
    def _command(self) -> str:
        return str(self.tool_input.get("command", ""))

    def _would_decide(self, rule: Rule) -> bool:
        text = tools.with_proper_case(rule.text)
        return self._decides_alone(Rule.parse(rule.decision, text, rule.source))

    def _why_unused(self, rule: Rule) -> str | None:
        defect = dead_rules.defect_of(rule)
        if defect and defect.replacement:
            if self._decides_alone(Rule.parse(rule.decision, defect.replacement, rule.source)):
                return f"{defect.message}; write {defect.replacement}"
        elif self._decides_alone(rule):
            return self._why_outranked(rule)
        if rule.tool == "Bash" and rule.pattern:
            return self._why_command_differs(rule, rule.pattern)
        if self.tool == "Bash":
            return self._why_file_rule_does_not_bind(rule)
        return self._why_path_differs(rule)

    def _why_file_rule_does_not_bind(self, rule: Rule) -> str | None:
        if rule.tool not in ("Read", "Edit") or rule.decision == "allow":
            return None
        names = re.findall(r"[\w.~/@-]+", self._command)[:_MOST_NAMES]
        named = [
            paths.absolute(self.permissions, name) for name in names if "." in name or "/" in name
        ]
        if not any(paths.matches(self.permissions, rule, path) for path in named):
            return None
        if rule.decision == "ask":
            return f"an ask rule for {rule.tool} does not bind shell commands"
        if rule.tool == "Edit":
            return None  # Whether the command would change the file is not known.
        return "it binds only known commands such as cat, and only where they name the file plainly"

    def _why_outranked(self, rule: Rule) -> str | None:
        winner = self.ruling.cause.rule
        if winner is None:
            return None
        if rule.decision == "deny":
            return "an ask rule that spells out the very command wins over a wider deny rule"
        return f"{winner.decision} rules win over it, whatever their layer"

    def _why_command_differs(self, rule: Rule, pattern: str) -> str | None:
        start = re.sub(r"[: ]?\*$", "", pattern)
        commands = command_patterns.commands_in(self._command)
        for command in commands:
            spellings = command_patterns.restricting_spellings(command)
            if command_patterns.matching_rule([rule], spellings):
                return self._why_match_is_not_enough(rule, command.text)
            if any(text.startswith(f"{start} ") for text in spellings):
                return f"it has no wildcard, so it covers no arguments; write Bash({start} *)"
            if any(text.startswith(f"{start}:") for text in spellings):
                return f'after "{start}" it expects a space or the end; write Bash({start}*)'
            if rule.decision != "allow" and _is_reworded(start.split(), command.words):
                return "it matches only these words in this order; add a rule for each other form"
        is_mentioned = re.search(rf"(?<![\w-]){re.escape(start)}(?![\w-])", self._command)
        if rule.decision != "allow" and is_mentioned and any(map(_runs_its_arguments, commands)):
            return "a rule does not see into an argument, as of bash -c, eval, npx or find -exec"
        return None

    def _why_match_is_not_enough(self, rule: Rule, text: str) -> str:
        variables = re.findall(r"(?:^|[\s;&|])([A-Za-z_]\w*)=\S* +(?=\S)", self._command)
        if self.ruling.cause.advice:
            return f"a wildcard is not enough here: {self.ruling.cause.reason}"
        if variables:
            return f"an allow rule does not see past the variable {variables[0]} in front"
        return f"an allow rule must match from the first word, and as it is written: {text}"

    def _why_path_differs(self, rule: Rule) -> str | None:
        if self.tool not in (*tools.FILE_TOOLS, *tools.SEARCH_TOOLS):
            return None
        governing = "Read" if self.tool in ("Read", *tools.SEARCH_TOOLS) else "Edit"
        if rule.tool != governing:
            return None
        if rule.pattern is None:
            if covers_tool(rule, self.tool):
                return None
            return f"a bare {rule.tool} covers that one tool; write {rule.tool}(**)"
        path = path_of(self.permissions, self.tool, self.tool_input)
        if not paths.matches(self.permissions, rule, path):
            return self._why_anchor_differs(rule, rule.pattern, path)
        return self.ruling.cause.reason if rule.decision == "allow" else None

    def _why_anchor_differs(self, rule: Rule, pattern: str, path: str) -> str | None:
        unanchored = re.sub(r"^[~.]?/+", "", pattern)
        anywhere = rule._replace(pattern=f"//**/{unanchored}")
        if not unanchored.strip("/*") or not paths.matches(self.permissions, anywhere, path):
            return None
        root = paths.anchored(self.permissions, rule).roots[0]
        start = "the project"
        if root != paths.absolute(self.permissions, "."):
            start = paths.show(self.permissions, root)
        return f"its pattern starts at {start}, and this path lies elsewhere"


def _runs_its_arguments(command: Command) -> bool:
    words = command.words
    return words[0] in _RUN_ELSEWHERE or runs_anything(words[:1]) or runs_anything(words[:2])


def _is_reworded(wanted: list[str], words: list[str]) -> bool:
    """Whether the command has all of these words, in any order, with options long or short."""
    if not wanted or wanted[0] != words[0]:
        return False
    options = [word for word in wanted if word.startswith("-")]
    others = set(wanted) - set(options)
    return others <= set(words) and _option_letters(options) <= _option_letters(words)


def _option_letters(words: list[str]) -> set[str]:
    letters: set[str] = set()
    for word in map(str.lower, words):
        if word.startswith("--"):
            letters.update(word[2:3])
        elif word.startswith("-"):
            letters.update(word[1:])
    return letters
