"""What a rule is."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from claude_hooks.doctor.problem import Problem, Severity

Needs = Literal["files", "machine", "run"]
"""`lint` has only the project's files, `doctor` also this machine, `doctor --run` also trials."""
Example = Mapping[str, Any]
"""Files by their path in the project, or under `~/`: text, or a JSON value.

A text with a shebang is executable. A key that starts with `$ ` is a command to give afterwards:
`git ...`, `claude-hooks ...`, `PATH=...`, or `cd` to the folder to start in.
"""


class Check(NamedTuple):
    """One way to find a rule's problems. Its docstring and examples are its manual and its test."""

    find: Callable[..., Iterable[Problem]]
    """Takes a snapshot."""
    needs: Needs
    bad: Example
    good: Example

    @property
    def paragraphs(self) -> list[str]:
        docstring = self.find.__doc__ or ""
        return [" ".join(paragraph.split()) for paragraph in docstring.split("\n\n")]


class Rule(NamedTuple):
    name: str
    severity: Severity
    """The highest that it gives."""
    checks: list[Check]
    """One, or a second for trial runs."""
    infers_intent: bool
    """It judges what the author meant, and so can be wrong about code that is odd on purpose."""
    is_about_code: bool
    """What it finds may be why a hook goes wrong when it is run."""

    @property
    def summary(self) -> str:
        """The first sentence."""
        return self.checks[0].paragraphs[0].partition(". ")[0].removesuffix(".") + "."

    @property
    def paragraphs(self) -> list[str]:
        return [paragraph for check in self.checks for paragraph in check.paragraphs]


class Finding(NamedTuple):
    """A problem, with the rule that found it."""

    rule: Rule
    problem: Problem

    @property
    def severity(self) -> Severity:
        return self.problem.severity or self.rule.severity
