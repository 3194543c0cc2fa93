"""The commands that check: doctor and lint."""

import contextlib
import os
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import typer

from claude_hooks.cli import options
from claude_hooks.cli.options import flag
from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.snapshot import Look, Snapshot
from claude_hooks.errors import BUG_EXIT_CODE, CommandError, UsageError
from claude_hooks.files import Files
from claude_hooks.report import findings, secrets, terminal
from claude_hooks.report.bugs import say_bugs
from claude_hooks.report.links import warn_of_unread_links
from claude_hooks.report.progress import waiting
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.setup import Setup
from claude_hooks.wording import count

Fix = Annotated[bool, flag("--fix", "Apply the fixes that have one meaning and loosen nothing.")]
UnsafeFixes = Annotated[
    bool, flag("--unsafe-fixes", "Also guess, discard text, and let more happen.")
]
Run = Annotated[bool, flag("--run", "Also run each command hook on harmless sample inputs.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before running the hooks.")]
Strict = Annotated[bool, flag("--strict", "Exit with 1 on a warning too.")]
Format = Annotated[
    Literal["text", "json", "sarif", "github"],
    typer.Option("--format", help="The form of the output."),
]
Paths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PATH]...", help="Files or trees. The default is the project."),
]
AsScope = Annotated[
    options.ScopeName | None,
    typer.Option("--scope", help="Check the named files as settings of this scope."),
]


class _FixOptions(NamedTuple):
    unsafe: bool
    dry_run: bool
    follow_links: bool
    form: str


def doctor(
    fix: Fix = False,
    unsafe_fixes: UnsafeFixes = False,
    run: Run = False,
    yes: Yes = False,
    strict: Strict = False,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    form: Format = "text",
    project: options.Project = None,
    settings: options.FlagSettings = None,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Check this machine and project, all layers together.

    Without --run, nothing that the project supplies is executed.
    """
    from claude_hooks.report.layers import say_layers

    setup = options.load_setup(project, settings)
    places = setup.places
    flag_file = setup.flag

    def look(files: Files) -> Snapshot:
        return Snapshot(Setup(places, files, flag_file))

    if fix or unsafe_fixes:
        _fix(places, look, _FixOptions(unsafe_fixes, dry_run, follow_links, form))
        setup = Setup(places, flag=flag_file)
    snapshot = Snapshot(setup, run=run)
    if form == "text":
        say_layers(snapshot)
    if run:
        _announce_trials(snapshot, ask=not yes)
    with waiting("Running" if run else "Checking"):
        report = findings.report_of(
            snapshot, diagnose(snapshot), excerpts=form == "text", follow_links=follow_links
        )
    warn_of_unread_links(snapshot.files)
    if run:
        _tell_times(snapshot)
    _say_report(report, "doctor", form, places, show=cache(places.show))
    raise typer.Exit(_exit_code(report, strict))


def _announce_trials(snapshot: Snapshot, ask: bool) -> None:
    from claude_hooks.doctor.analysis.trials import hooks_to_run
    from claude_hooks.report.hooks import describe

    hooks = hooks_to_run(snapshot)
    announcement = f"Running {count(len(hooks), 'hook')} on sample inputs, with your rights"
    terminal.remark(announcement + (":" if hooks else "."))
    for hook in hooks:
        terminal.remark(f"  {describe(hook)}")
    can_ask = ask and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()
    if hooks and can_ask and not typer.confirm("Go ahead?", err=True):
        raise CommandError("no hook was run")
    terminal.remark()


def _tell_times(snapshot: Snapshot) -> None:
    from claude_hooks.doctor.analysis.trials import trials
    from claude_hooks.report.hooks import describe

    for trial in snapshot.derived(trials):
        terminal.remark(f"{trial.ms:>7,} ms  {describe(trial.hook)}")
    terminal.remark()


def lint(
    paths: Paths = None,
    fix: Fix = False,
    unsafe_fixes: UnsafeFixes = False,
    strict: Strict = False,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    form: Format = "text",
    project: options.Project = None,
    scope: AsScope = None,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Check files or trees, the same on every machine.

    Covers settings, plugins and frontmatter.
    Reads nothing from the home directory, and executes nothing that the project supplies.
    """
    from claude_hooks.cli.linting import Options, check_each, joined
    from claude_hooks.doctor.targets import targets

    if paths:
        places = Places.find(Machine.detect(), project)
    else:
        places = options.find_places(project)
        paths = [places.project]
    existing, missing = _split_by_existence(paths)
    lint_options = Options(layer=scope, excerpts=form == "text", follow_links=follow_links)
    reports = check_each(targets(existing), lint_options)
    fixed = []
    if fix or unsafe_fixes:
        fix_options = _FixOptions(unsafe_fixes, dry_run, follow_links, form)
        # The history is all that comes from this machine, so that `undo` works.
        machine = Machine(state_dir=places.machine.state_dir)
        for target, report in reports.items():
            if _has_fix_to_tell_of(report, unsafe_fixes):
                _fix(
                    Places.at(machine, target.root), partial(target.look, layer=scope), fix_options
                )
                fixed.append(target)
    for path in missing:
        terminal.remark(terminal.Styled("error: ", "red"), f"{path}: no such file or folder")
    reports |= check_each(fixed, lint_options)
    report = joined(reports.values())
    _say_report(report, "lint", form, places, show=partial(_relative_to, Path.cwd()))
    raise typer.Exit(_exit_code(report, strict, has_missing_path=bool(missing)))


def _split_by_existence(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """The absolute paths of those that exist, and of those that do not."""
    existing = []
    missing = []
    for path in dict.fromkeys(map(os.path.abspath, paths)):
        if os.path.lexists(path):
            existing.append(Path(path))
        else:
            missing.append(Path(path))
    return existing, missing


def _has_fix_to_tell_of(report: findings.Report, unsafe: bool) -> bool:
    """Whether fixing would change something, or give a reason for holding back."""
    grades = ("safe", "unsafe") if unsafe else ("safe",)
    return any(row.fixable in grades or row.held_back for row in report.rows)


def _relative_to(folder: Path, path: Path) -> str:
    return str(path).removeprefix(f"{folder}{os.sep}")


def _fix(places: Places, look: Look, fixing: _FixOptions) -> None:
    from claude_hooks.cli.writing import changing
    from claude_hooks.doctor.fixes.planning import plan_fixes
    from claude_hooks.report.fixes import describe_fixes

    def look_masked(files: Files) -> Snapshot:
        snapshot = look(files)
        for source in snapshot.sources:
            secrets.track(source.value)
        return snapshot

    # In the other formats, stdout holds only what a program expects there.
    stream = sys.stdout if fixing.form == "text" else sys.stderr
    with contextlib.redirect_stdout(stream):
        change = changing(places, fixing.dry_run, fixing.follow_links, show_diff=True)
        with change as plan, waiting("Fixing"):
            fixed = plan_fixes(plan, fixing.unsafe, look=look_masked)
        if lines := list(describe_fixes(fixed, places, is_done=not fixing.dry_run)):
            terminal.say("\n".join(lines) + "\n")


def _say_report(
    report: findings.Report, command: str, form: str, places: Places, show: Callable[[Path], str]
) -> None:
    if form == "text":
        findings.say_report(report, command, show)
    else:
        from claude_hooks.report import exchange

        if form == "json":
            exchange.say_json(report)
        elif form == "sarif":
            exchange.say_sarif(report, root=places.git_root or Path.cwd())
        else:
            exchange.say_annotations(report, root=places.git_root or Path.cwd())
    say_bugs(report.bugs)


def _exit_code(report: findings.Report, strict: bool, has_missing_path: bool = False) -> int:
    if report.bugs:
        return BUG_EXIT_CODE
    if has_missing_path:
        return UsageError.exit_code
    severities = {row.severity for row in report.rows}
    if "error" in severities or (strict and "warning" in severities):
        return 1
    return 0
