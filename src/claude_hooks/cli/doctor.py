"""The commands that check: doctor, lint and rules."""

import contextlib
import os
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal, NoReturn

import typer

from claude_hooks.cli import options
from claude_hooks.doctor.engine import all_rules, diagnose
from claude_hooks.doctor.snapshot import Look, Snapshot
from claude_hooks.errors import BUG_EXIT_CODE, CommandError, UsageError
from claude_hooks.files import Files
from claude_hooks.report import findings, secrets, terminal
from claude_hooks.report.bugs import say_bugs
from claude_hooks.report.links import warn_of_unread_links
from claude_hooks.report.progress import waiting
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.setup import Setup
from claude_hooks.wording import count, did_you_mean

Fix = Annotated[bool, typer.Option("--fix", help="Apply the fixes that have one meaning and loosen nothing.")]
UnsafeFixes = Annotated[bool, typer.Option("--unsafe-fixes", help="Also guess, discard text, and let more happen.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with 1 on a warning too.")]
Format = Annotated[Literal["text", "json", "sarif", "github"], typer.Option("--format", help="The form of the output.")]


def doctor(
    fix: Fix = False,
    unsafe_fixes: UnsafeFixes = False,
    run: Annotated[bool, typer.Option("--run", help="Also run each command hook on harmless sample inputs.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before running the hooks.")] = False,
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
    setup = options.load_setup(project, settings)
    places, flag = setup.places, setup.flag
    if fix or unsafe_fixes:
        _fix(places, lambda files: Snapshot(Setup(places, files, flag)), unsafe_fixes, dry_run, follow_links, form)
        setup = Setup(places, flag=flag)
    snapshot = Snapshot(setup, run=run)
    if form == "text":
        findings.say_layers(snapshot)
    if run:
        _announce_trials(snapshot, ask=not yes)
    with waiting("Running" if run else "Checking"):
        report = findings.report_of(snapshot, diagnose(snapshot), form == "text", follow_links=follow_links)
    warn_of_unread_links(snapshot.files)
    if run:
        _tell_times(snapshot)
    _finish(report, "doctor", form, strict, places, cache(places.show))


def _announce_trials(snapshot: Snapshot, ask: bool) -> None:
    from claude_hooks.doctor.analysis.trials import hooks_to_run
    from claude_hooks.report.hooks import describe

    hooks = hooks_to_run(snapshot)
    terminal.remark(f"Running {count(len(hooks), 'hook')} on sample inputs, with your rights{':' if hooks else '.'}")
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
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Files or trees. The default is the project.")
    ] = None,
    fix: Fix = False,
    unsafe_fixes: UnsafeFixes = False,
    strict: Strict = False,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    form: Format = "text",
    project: options.Project = None,
    scope: Annotated[
        options.ScopeName | None, typer.Option("--scope", help="Check the named files as settings of this scope.")
    ] = None,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Check files or trees, the same on every machine.

    Covers settings, plugins and frontmatter.
    Reads nothing from the home directory, and executes nothing that the project supplies.
    """
    from claude_hooks.cli.linting import Options, check_each, joined
    from claude_hooks.doctor.targets import targets

    places = Places.find(Machine.detect(), project) if paths else options.find_places(project)
    named = [Path(os.path.abspath(path)) for path in paths or [places.project]]
    missing = dict.fromkeys(path for path in named if not os.path.lexists(path))
    check = partial(check_each, options=Options(scope, form == "text", follow_links))
    reports = check(targets(path for path in named if path not in missing))
    fixable = []
    if fix or unsafe_fixes:
        fixable = [target for target, report in reports.items() if _has_fix_to_tell_of(report, unsafe_fixes)]
    for target in fixable:
        # The history is all that comes from this machine, so that `undo` works.
        own = Places.at(Machine(state_dir=places.machine.state_dir), target.root)
        _fix(own, partial(target.look, layer=scope), unsafe_fixes, dry_run, follow_links, form)
    for path in missing:
        terminal.remark(terminal.Styled("error: ", "red"), f"{path}: no such file or folder")
    report = joined((reports | check(fixable)).values())
    _finish(report, "lint", form, strict, places, partial(_from, Path.cwd()), exit_code=2 if missing else 0)


def _has_fix_to_tell_of(report: findings.Report, unsafe: bool) -> bool:
    return any(row.fixable == "safe" or row.held_back or (row.fixable and unsafe) for row in report.rows)


def _from(folder: Path, path: Path) -> str:
    return str(path).removeprefix(f"{folder}{os.sep}")


def _fix(places: Places, look: Look, unsafe: bool, dry_run: bool, follow_links: bool, form: str) -> None:
    from claude_hooks.cli.writing import changing
    from claude_hooks.doctor.fixes.planning import plan_fixes
    from claude_hooks.report.fixes import describe_fixes

    def look_masked(files: Files) -> Snapshot:
        snapshot = look(files)
        for source in snapshot.sources:
            secrets.track(source.value)
        return snapshot

    # In the other formats, stdout holds only what a program expects there.
    with contextlib.redirect_stdout(sys.stdout if form == "text" else sys.stderr):
        with changing(places, dry_run, follow_links, show_diff=True) as plan, waiting("Fixing"):
            fixed = plan_fixes(plan, unsafe, look=look_masked)
        if lines := list(describe_fixes(fixed, places, is_done=not dry_run)):
            terminal.say("\n".join(lines) + "\n")


def _finish(
    report: findings.Report,
    command: str,
    form: str,
    strict: bool,
    places: Places,
    show: Callable[[Path], str],
    exit_code: int = 0,
) -> NoReturn:
    if form == "text":
        findings.say_report(report, command, show)
    else:
        from claude_hooks.report import exchange

        if form == "json":
            exchange.say_json(report)
        else:
            (exchange.say_sarif if form == "sarif" else exchange.say_annotations)(report, places.git_root or Path.cwd())
    say_bugs(report.bugs)
    if report.bugs:
        raise typer.Exit(BUG_EXIT_CODE)
    failing = ("error", "warning") if strict else ("error",)
    raise typer.Exit(exit_code or int(any(row.severity in failing for row in report.rows)))


def _complete_rule(incomplete: str) -> list[str]:
    return [name for name in all_rules() if name.startswith(incomplete)]


def rules(
    name: Annotated[str | None, typer.Argument(metavar="[RULE]", autocompletion=_complete_rule)] = None,
    form: options.Format = "text",
    project: options.Project = None,
) -> None:
    """List the rules of doctor and lint, or explain one."""
    from claude_hooks.report import manual

    known = all_rules()
    if name and name not in known:
        raise UsageError(f"there is no rule {name}.{did_you_mean(name, known)}")
    if form == "json":
        described = [
            {"name": rule.name, "severity": rule.severity, "subject": subject, "summary": rule.summary}
            | {
                "explanation": "\n\n".join(rule.paragraphs),
                "checked_by": manual.checked_by(rule),
                "infers_intent": rule.infers_intent,
            }
            for subject, listed in manual.subjects().items()
            for rule in listed
            if name in (None, rule.name)
        ]
        terminal.say_json({"rules": described})
    elif name:
        manual.say_rule(known[name])
    else:
        manual.say_list()
