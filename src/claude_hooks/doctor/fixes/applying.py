"""Writing fixes into a plan."""

from pathlib import Path

from claude_hooks.changes.documents import edited
from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.problem import Fix
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import CommandError
from claude_hooks.files import decode
from claude_hooks.jsontext.document import JsonPath
from claude_hooks.jsontext.edits import Insert, Splice, splice
from claude_hooks.settings.source import Source


def fix_of(finding: Finding) -> Fix:
    assert finding.problem.fix
    return finding.problem.fix


def apply_to_file(plan: Plan, snapshot: Snapshot, path: Path, findings: list[Finding]) -> list[Finding]:
    """Make as many of a file's fixes as do not touch each other. The next round finds the others again."""
    if repair := fix_of(findings[0]).repair:
        before = plan.changes
        repair(plan)
        return findings[:1] if plan.changes != before else []
    source, content = snapshot.derived(_sources_by_path).get(path), plan.read(path)
    if not content:
        return []
    saved, anywhere = decode(content.data), _is_users_own(snapshot, findings[0])
    if done := _apart_in_text([finding for finding in findings if fix_of(finding).splices]):
        text = splice(saved.text, [each for finding in done for each in fix_of(finding).splices])
        plan.write(path, saved._replace(text=text).encode(), anywhere=anywhere)
    elif source and (done := _apart_in_value([finding for finding in findings if fix_of(finding).edits])):
        if source.text_violations:
            raise CommandError("the file must be valid JSON first")
        text = edited(source, *(edit for finding in done for edit in fix_of(finding).edits)).text
        plan.write(path, saved._replace(text=text).encode(), anywhere=anywhere)
    if modes := [finding for finding in findings if fix_of(finding).make_executable]:
        plan.make_executable(path, anywhere=anywhere)
        done += [finding for finding in modes if not fix_of(finding).splices]
    return done if plan.read(path) != content else []


def _sources_by_path(snapshot: Snapshot) -> dict[Path, Source]:
    return {source.path: source for source in snapshot.sources}


def _is_users_own(snapshot: Snapshot, finding: Finding) -> bool:
    """Whether the user's own settings chose this path, so that it may lead anywhere."""
    path, hook, places = fix_of(finding).file, finding.problem.hook, snapshot.places
    if places.machine.config_dir and path.is_relative_to(places.machine.config_dir):
        source = snapshot.derived(_sources_by_path).get(path)
        return bool(source or (hook and hook.source.path.is_relative_to(places.machine.config_dir)))
    return bool(hook and hook.source.layer == "user" and not path.is_relative_to(places.git_root or places.project))


def _apart_in_text(findings: list[Finding]) -> list[Finding]:
    taken: list[Finding] = []
    reached = -1
    for finding in sorted(findings, key=lambda finding: min(fix_of(finding).splices)):
        splices: tuple[Splice, ...] = fix_of(finding).splices
        start, end = min(splices).start, max(each.end for each in splices)
        if start > reached or (start == reached and end > start):
            taken.append(finding)
            reached = end
    return taken


def _apart_in_value(findings: list[Finding]) -> list[Finding]:
    taken: list[Finding] = []
    touched: set[JsonPath] = set()
    above: set[JsonPath] = set()
    for finding in findings:
        edits = fix_of(finding).edits
        paths = [edit.path for edit in edits if not isinstance(edit, Insert) or isinstance(edit.path[-1], str)]
        paths += [(*edit.path[:-1], key) for edit in edits if (key := getattr(edit, "key", None))]
        parents = {edit.path[:length] for edit in edits for length in range(len(edit.path))}
        if touched.isdisjoint({*paths, *parents}) and above.isdisjoint(paths):
            taken.append(finding)
            touched.update(paths)
            above |= parents
    return taken
