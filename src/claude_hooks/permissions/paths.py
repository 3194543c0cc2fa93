"""Read and Edit rules, the working directories, and the paths that the client protects."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from claude_hooks.dispatch.matching.path_rules import as_posix, gitignore_matches
from claude_hooks.permissions.rules import Decision, Permissions, Rule
from claude_hooks.spec.builtin_permissions import PROTECTED_FILES, PROTECTED_FOLDERS
from claude_hooks_runtime.paths import is_within

GLOB = r"[*?\[]"
_SPECIAL = r"\[.*?\]|[*?\\/\s]+"


class Anchored(NamedTuple):
    """A rule's pattern as a gitignore line, and the folders from which that counts."""

    roots: list[str]
    line: str


def absolute(permissions: Permissions, name: str, folder: str | None = None) -> str:
    """With forward slashes, also on Windows."""
    machine = permissions.places.machine
    if (name == "~" or name.startswith("~/")) and machine.home:
        name = f"{machine.home}{name[1:]}"
    start = folder or as_posix(str(permissions.places.project), machine.platform)
    return posixpath.normpath(posixpath.join(start, as_posix(name, machine.platform)))


def folder_of_glob(name: str) -> str:
    """A glob is judged by the folder that it starts in. Any other name stays as it is."""
    if found := re.search(GLOB, name):
        return posixpath.dirname(name[: found.start()]) or "."
    return name


def show(permissions: Permissions, path: str) -> str:
    return permissions.places.show(Path(path))


def names_of(permissions: Permissions, path: str) -> list[str]:
    """The path as it is written, and then with its links resolved if that differs."""
    if permissions.places.machine.platform == "win32" or not path.isprintable():
        return [path]
    return list(dict.fromkeys([path, os.path.realpath(path)]))


def is_inside(permissions: Permissions, path: str) -> bool:
    """Whether it lies in a working directory, under both of its names."""
    folders = [
        name
        for directory in permissions.directories
        for name in names_of(permissions, absolute(permissions, directory))
    ]
    names = names_of(permissions, path)
    return all(any(is_within(name, folder) for folder in folders) for name in names)


def is_protected(permissions: Permissions, path: str) -> bool:
    return any(map(_is_protected_name, names_of(permissions, path)))


def _is_protected_name(path: str) -> bool:
    lower = path.lower().replace("/.claude/worktrees/", "/")
    parts = lower.split("/")
    if parts[-1] in PROTECTED_FILES or "/.config/git/" in f"{lower}/":
        return True
    return not PROTECTED_FOLDERS.isdisjoint(parts)


def anchored(permissions: Permissions, rule: Rule) -> Anchored:
    pattern = rule.pattern or ""
    if pattern.startswith("//"):
        return Anchored(["/"], pattern[1:])
    if pattern.startswith("~/"):
        return Anchored([absolute(permissions, "~")], pattern[1:])
    if pattern.startswith("/"):
        is_beside_file = rule.source.layer in ("user", "flag")
        folder = rule.source.path.parent if is_beside_file else permissions.places.project
        return Anchored([absolute(permissions, str(folder))], pattern)
    line = pattern.removeprefix("./")
    if rule.decision == "allow":
        return Anchored([absolute(permissions, ".")], line)
    # What keeps Claude out of a folder holds for a folder of that name at any depth.
    line = line.removesuffix("/**") or line
    return Anchored([absolute(permissions, each) for each in permissions.directories], line)


def matches(permissions: Permissions, rule: Rule, path: str) -> bool:
    if rule.pattern is None:
        return False
    # Compiling a pattern takes far longer than looking for its plain parts.
    literals = re.split(_SPECIAL, rule.pattern.lower().lstrip("~."))
    if not all(literal in path.lower() for literal in literals):
        return False
    roots, line = anchored(permissions, rule)
    for root in roots:
        if path != root and is_within(path, root):
            relative = path.removeprefix(root).lstrip("/").lower()
            if gitignore_matches(line.lower(), relative) or _names_folder(line, relative):
                return True
    return False


def _names_folder(line: str, relative: str) -> bool:
    """`a/b/**` covers the folder `a/b` itself too, as the start of a search."""
    return line.endswith("/**") and gitignore_matches("/" + line[:-3].lstrip("/").lower(), relative)


def _matching_rule(permissions: Permissions, rules: list[Rule], path: str) -> Rule | None:
    found: list[Rule] = []
    for rule in rules:
        pattern = rule.pattern or ""
        if not pattern.startswith("!"):
            if matches(permissions, rule, path):
                found.append(rule)
        elif matches(permissions, rule._replace(pattern=pattern[1:]), path):
            found = [
                earlier for earlier in found if not _is_undone(permissions, earlier, rule, path)
            ]
    return found[0] if found else None


def _is_undone(permissions: Permissions, earlier: Rule, exception: Rule, path: str) -> bool:
    """An exception undoes only the relative patterns of its own file."""
    if earlier.source is not exception.source or (earlier.pattern or "").startswith(("/", "~/")):
        return False
    # As in git, nothing is taken out of a folder that matches as a whole.
    folder = posixpath.dirname(path)
    excepted = exception._replace(pattern=(exception.pattern or "")[1:])
    return not matches(permissions, earlier, folder) or matches(permissions, excepted, folder)


def restricting_rule(
    permissions: Permissions, decision: Decision, tool: str, path: str
) -> Rule | None:
    """The deny or ask rule that covers either name of the path."""
    for name in names_of(permissions, path):
        if rule := _matching_rule(permissions, permissions.of(decision, tool), name):
            return rule
    return None


def allowing_rule(permissions: Permissions, tool: str, path: str) -> Rule | None:
    """Each name of the path needs a rule."""
    rules = permissions.of("allow", tool)
    found = [_matching_rule(permissions, rules, name) for name in names_of(permissions, path)]
    return found[0] if all(found) else None


def pattern_for(permissions: Permissions, path: str) -> str:
    """A pattern that names just this path, in the project's settings or the local ones."""
    escaped = re.sub(r"[\[\]*?]", r"\\\g<0>", path)
    for anchor, folder in (("", "."), ("~", "~")):
        root = absolute(permissions, folder)
        if path != root and is_within(path, root) and root == re.sub(r"[\[\]*?]", "", root):
            return anchor + escaped.removeprefix(root)
    return f"/{escaped}"
