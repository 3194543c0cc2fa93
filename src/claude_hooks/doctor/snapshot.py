"""What the rules look at."""

from collections.abc import Callable
from typing import Any, TypeVar

from claude_hooks.dispatch.matching.firing import Firing
from claude_hooks.doctor.rule import Finding
from claude_hooks.files import Files
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook, Source

T = TypeVar("T")


class Snapshot:
    def __init__(
        self,
        setup: Setup,
        sources: list[Source] | None = None,
        run: bool = False,
        whole_project: bool = True,
    ) -> None:
        """Given `sources`, only those are checked, and nothing about this machine counts."""
        self.setup = setup
        self.places = setup.places
        self.files = setup.files
        self.run = run
        """Whether the hooks may be run on sample inputs."""
        self.on_machine = sources is None
        self.sources = setup.sources if sources is None else sources
        self.hooks: list[Hook] = [hook for source in self.sources for hook in source.hooks]
        self.whole_project = whole_project
        """False for a plugin or a lone file, whose hooks may run in any project."""
        self.firing = Firing(setup)
        self.findings: list[Finding] = []
        """The findings so far. Rules that need trial runs see those of all the other rules."""
        self.failed_rules: dict[str, str] = {}
        """The bug that ended each rule that did not finish."""
        self._derived: dict[Callable[..., Any], Any] = {}

    def derived(self, compute: Callable[["Snapshot"], T]) -> T:
        """The result of work that several rules share, done once."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        result: T = self._derived[compute]
        return result


Look = Callable[[Files], Snapshot]
"""Takes a snapshot of the same set-up through other files, such as those of a plan."""
