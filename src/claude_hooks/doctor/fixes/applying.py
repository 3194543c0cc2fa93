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
from claude_hooks.jsontext.edits import Edit, Insert, Rename, splice
from claude_hooks.settings.source import Source


def fix_of(finding: Finding) -> Fix:
    assert finding.problem.fix
    return finding.problem.fix


def apply_to_file(
    plan: Plan, snapshot: Snapshot, path: Path, findings: list[Finding]
) -> list[Finding]:
    """Make as many of a file's fixes as do not touch each other, and return their findings.

    The next round finds the others again.
    """
    if repair := fix_of(findings[0]).repair:
        before = plan.changes
        repair(plan)
        if plan.changes == before:
            return []
        return findings[:1]
    original = plan.read(path)
    if not original:
        return []
    anywhere = _is_users_own(snapshot, findings[0])
    decoded = decode(original.data)
    source = snapshot.derived(_sources_by_path).get(path)
    text, fixed = _fix_text(decoded.text, source, findings)
    if fixed:
        plan.write(path, decoded._replace(text=text).encode(), anywhere=anywhere)
    if mode_fixes := [finding for finding in findings if fix_of(finding).make_executable]:
        plan.make_executable(path, anywhere=anywhere)
        fixed += [finding for finding in mode_fixes if not fix_of(finding).splices]
    if plan.read(path) == original:
        return []
    return fixed


def _fix_text(
    text: str, source: Source | None, findings: list[Finding]
) -> tuple[str, list[Finding]]:
    """The new text, and the findings that it fixes. JSON edits wait until no splice is left."""
    if fixed := _with_separate_splices(findings):
        splices = [piece for finding in fixed for piece in fix_of(finding).splices]
        return splice(text, splices), fixed
    if not source:
        return text, []
    fixed = _with_separate_edits(findings)
    if not fixed:
        return text, []
    if source.text_violations:
        raise CommandError("the file must be valid JSON first")
    edits = [edit for finding in fixed for edit in fix_of(finding).edits]
    return edited(source, *edits).text, fixed


def _sources_by_path(snapshot: Snapshot) -> dict[Path, Source]:
    return {source.path: source for source in snapshot.sources}


def _is_users_own(snapshot: Snapshot, finding: Finding) -> bool:
    """Whether the user's own settings chose this path, so that it may lead anywhere."""
    path = fix_of(finding).file
    hook = finding.problem.hook
    places = snapshot.places
    config_dir = places.machine.config_dir
    if config_dir and path.is_relative_to(config_dir):
        if path in snapshot.derived(_sources_by_path):
            return True
        return hook is not None and hook.source.path.is_relative_to(config_dir)
    if hook is None or hook.source.layer != "user":
        return False
    return not path.is_relative_to(places.git_root or places.project)


def _with_separate_splices(findings: list[Finding]) -> list[Finding]:
    """Those whose splices do not overlap. Of two that do, the earlier in the text is taken."""
    candidates = [finding for finding in findings if fix_of(finding).splices]
    candidates.sort(key=lambda finding: min(fix_of(finding).splices))
    taken = []
    reached = -1
    for finding in candidates:
        splices = fix_of(finding).splices
        start = min(splices).start
        end = max(piece.end for piece in splices)
        if start > reached or (start == reached and end > start):
            taken.append(finding)
            reached = end
    return taken


def _with_separate_edits(findings: list[Finding]) -> list[Finding]:
    """Those whose edits change no value in, at or around one that an earlier fix changes."""
    taken = []
    taken_paths: set[JsonPath] = set()
    taken_parents: set[JsonPath] = set()
    for finding in findings:
        edits = fix_of(finding).edits
        if not edits:
            continue
        paths = _changed_paths(edits)
        parents = {edit.path[:length] for edit in edits for length in range(len(edit.path))}
        if taken_paths.isdisjoint(paths | parents) and taken_parents.isdisjoint(paths):
            taken.append(finding)
            taken_paths |= paths
            taken_parents |= parents
    return taken


def _changed_paths(edits: tuple[Edit, ...]) -> set[JsonPath]:
    paths = set()
    for edit in edits:
        adds_list_item = isinstance(edit, Insert) and not isinstance(edit.path[-1], str)
        if not adds_list_item:
            paths.add(edit.path)
        if isinstance(edit, Rename) and edit.key:
            paths.add((*edit.path[:-1], edit.key))
    return paths
