"""The paths in a shell line, which the client checks whatever the Bash rules allow."""

import re

from claude_hooks.dispatch.matching.bash_reading import UNKNOWN, Command, Redirect
from claude_hooks.permissions import paths
from claude_hooks.permissions.command_patterns import commands_in
from claude_hooks.permissions.file_calls import judge_change, judge_read
from claude_hooks.permissions.operands import operands_of
from claude_hooks.permissions.rules import Permissions
from claude_hooks.permissions.steps import Step
from claude_hooks_runtime.paths import is_within

_WITHOUT_CD = "have Claude name the paths from the project's root, without cd"
_VARIABLE_FOLDER = r'"?\$\{?\w+\}?"?/\*?'


def dangerous_removals(permissions: Permissions, command: Command) -> list[Step]:
    if command.words[0] not in ("rm", "rmdir"):
        return []
    reason = "it could remove the project, the home folder or a folder of the system"
    for name in operands_of(command.words).changed:
        if re.fullmatch(_VARIABLE_FOLDER, name) or _is_vital(permissions, name):
            return [Step(command.text, "ask", reason, firmness="always")]
    return []


def _is_vital(permissions: Permissions, name: str) -> bool:
    path = paths.absolute(permissions, re.sub(r"(^|/)\*$", r"\1.", name))
    if path.count("/") == 1 or path == paths.absolute(permissions, "~"):
        return True
    return is_within(paths.absolute(permissions, "."), path)


def _as_part_of(command: str, step: Step) -> Step:
    """The verdict on a path, restated as one on the command that names it."""
    reason = f"{step.subject}: {step.reason}" if step.reason else f"it covers {step.subject}"
    return step._replace(subject=command, reason=reason)


class FolderTracker:
    """Judges the paths of a line's commands in their order, following `cd`."""

    def __init__(self, permissions: Permissions, commands: list[list[str]]) -> None:
        self.permissions = permissions
        self.project = paths.absolute(permissions, ".")
        self.folder = self.project
        self._moves = [words for words in commands if words[:1] == ["cd"]]
        if len(self._moves) == 1 and self._stays(self._moves[0]):
            self._moves = []
        self._has_moved = False

    def _stays(self, words: list[str]) -> bool:
        return len(words) == 2 and paths.absolute(self.permissions, words[1]) == self.project

    def objections(self, command: Command, words: list[str]) -> list[Step]:
        if not words:
            return []
        text = command.text.replace(UNKNOWN, "…")
        if words[0] == "cd":
            return self._change_folder(text, words)
        if words[0] in ("bash", "sh") and words[1:2] == ["-c"]:
            return self._removals_in(" ".join(words[2:3]))
        if words[0] == "env" and words[1:]:
            words = words[1:]
        read, changed = operands_of(words)
        steps = dangerous_removals(self.permissions, command._replace(words=words))
        steps += [self._read(name) for name in read]
        steps += [
            self._change(name, words[0]) for name in changed if not re.search(paths.GLOB, name)
        ]
        steps = [step if step.subject == text else _as_part_of(text, step) for step in steps]
        if reason := self._why_unchecked(words):
            steps.append(Step(text, "ask", reason, advice=self._advice(words)))
        return [step for step in steps if step.decision != "allow" or step.rule or not step.certain]

    def _advice(self, words: list[str]) -> str:
        if not self._moves:
            return "have Claude name each file, and use no option"
        if words[0] != "git" and not operands_of(words).changed:
            return "have Claude start the folder's name with ./"
        return _WITHOUT_CD

    def _removals_in(self, code: str) -> list[Step]:
        """Of all that `bash -c` is given, the client looks only at these, and never denies."""
        steps = []
        for command in commands_in(code):
            if command.words[0] != "rm":
                continue
            steps += dangerous_removals(self.permissions, command)
            changes = [self._change(name, "rm") for name in operands_of(command.words).changed]
            if any(change.decision == "deny" for change in changes):
                reason = "a deny rule covers a file that it removes"
                steps.append(Step(command.text, "ask", reason, firmness="protected"))
        return steps

    def redirections(self, redirects: tuple[Redirect, ...]) -> list[Step]:
        steps = []
        for redirect in redirects:
            if redirect.target == "/dev/null":
                continue
            shown = f"{redirect.operator} {redirect.target}"
            if redirect.operator == "<":
                steps.append(self._read(redirect.target)._replace(subject=shown))
                continue
            path = paths.absolute(self.permissions, redirect.target)
            step = judge_change(self.permissions, path, in_shell=True)._replace(subject=shown)
            if self._moves and step.decision != "deny":
                reason = "after a cd, Claude Code cannot tell where this writes"
                step = Step(shown, "ask", reason, advice=_WITHOUT_CD)
            elif re.search(paths.GLOB, redirect.target) and step.decision != "deny":
                step = Step(shown, "ask", "Claude Code takes this file's name for a glob")
            steps.append(step)
        return steps

    def _change_folder(self, text: str, words: list[str]) -> list[Step]:
        if words not in self._moves:
            return []
        if self._has_moved:
            return [Step(text, "ask", "the line changes folder more than once", advice=_WITHOUT_CD)]
        self._has_moved = True
        if len(words) > 2:
            return [Step(text, "ask", "cd has more than one argument", advice="quote the path")]
        name = words[1] if words[1:] else "~"
        step = self._read(name)
        self.folder = paths.absolute(self.permissions, name, self.folder)
        if step.needed_rule:
            step = step._replace(needed_rule=None, needed_directory=self.folder)
        return [step] if step.decision != "allow" else []

    def _why_unchecked(self, words: list[str]) -> str | None:
        read, changed = operands_of(words)
        if words[0] in ("cp", "mv") and any(word.startswith("-") for word in words):
            return f"Claude Code cannot check the paths of {words[0]} with an option"
        if any(re.search(paths.GLOB, name) for name in changed):
            return "Claude Code cannot check which files a glob would change"
        if not self._moves:
            return None
        if words[0] == "git":
            return "after a cd, git could run the hooks of another repository"
        if changed:
            return "after a cd, Claude Code cannot tell which files this changes"
        if any(not name.startswith(("/", "~")) for name in read) and self._may_hide_a_denied_file():
            return "after a cd to a bare name, any Read(path) deny rule makes Claude Code ask"
        return None

    def _may_hide_a_denied_file(self) -> bool:
        """CDPATH could lead `cd name` anywhere."""
        is_bare = any(not words[-1].startswith(("/", ".", "~")) for words in self._moves)
        return is_bare and any(rule.pattern for rule in self.permissions.of("deny", "Read"))

    def _read(self, name: str) -> Step:
        step = judge_read(self.permissions, self._path(name, self.folder), in_shell=True)
        if step.decision != "deny" and (problem := self._unresolvable(name)):
            return problem
        if step.decision == "deny" or self.folder == self.project:
            return step
        # The cd may fail, so the path must be fine from where the line starts too.
        from_start = judge_read(self.permissions, self._path(name, self.project), in_shell=True)
        if step.decision == "allow" or from_start.decision == "deny":
            return from_start
        return step

    def _change(self, name: str, program: str) -> Step:
        if program == "tee" and name == "/dev/null":
            return Step(name, "allow")
        path = self._path(name, self.folder)
        step = judge_change(self.permissions, path, in_shell=True)
        if step.decision != "deny" and (problem := self._unresolvable(name)):
            return problem
        is_plain_prompt = step.decision == "ask" and step.firmness in ("open", "plan")
        if is_plain_prompt and paths.is_inside(self.permissions, path):
            # The command's own step says whether it may run.
            return Step(name, "allow")
        return step

    def _path(self, name: str, folder: str) -> str:
        return paths.absolute(self.permissions, paths.folder_of_glob(name), folder)

    def _unresolvable(self, name: str) -> Step | None:
        shown = name.replace(UNKNOWN, "…")
        if UNKNOWN in name:
            reason = "this path is known only when the command runs"
            return Step(shown, "allow", reason, certain=False)
        if re.search(r"[$`]|^~[^/]", name):
            return Step(shown, "ask", "this path could be expanded by the shell", certain=False)
        if re.search(r"(?:^|/)(?!\.\.?/)[^/]+/\.\.(?:/|$)", name):
            return Step(shown, "ask", "this path has .. after a folder, which may be a link")
        return None
