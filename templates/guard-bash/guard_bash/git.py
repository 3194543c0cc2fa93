"""The git commands whose harm depends on paths and branches."""

from __future__ import annotations

import os

from claude_hooks_runtime import globs
from claude_hooks_runtime.guard import ask_git
from claude_hooks_runtime.shell.run import NOWHERE, Options, git_command
from claude_hooks_runtime.shell.syntax import is_known
from guard_bash import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from claude_hooks_runtime.shell.run import Run
    from guard_bash.hook import Judge


def check(judge: Judge, run: Run) -> None:
    git = git_command(run)
    if git.name in _CHECKS and (found := _CHECKS[git.name](judge, git)):
        judge.flag(found[0], run, f"{git.name} {found[1]}")


def _create(judge: Judge, git: Run) -> None:
    operands = Options(git.args, "-b --branch --initial-branch --depth -o --origin -c --config --filter -j").operands
    if git.name == "clone" and len(operands) == 1:
        operands = [os.path.basename(operands[0].rstrip("/")).removesuffix(".git")]
    folder = git.path(operands[-1] if operands else ".")
    if not os.path.lexists(folder) and not folder.startswith(NOWHERE) and not git.is_remote:
        judge.new_repositories.add(folder)


def _checkout(judge: Judge, git: Run) -> tuple[str, str] | None:
    creating = "-b -B --orphan" if git.name == "checkout" else "-c -C --create --force-create --orphan"
    options = Options(git.args, creating)
    if _is_protected(judge, options.value("-B -C --force-create")) and options.operands:
        return "git-drop", options.value("-B -C --force-create")
    if git.name == "checkout" and not options.has(creating + " --ours --theirs -p --patch"):
        files = options.after_dashes or options.operands[1:] or [x for x in options.operands if _is_path(git, x)]
        if files:
            return "git-discard", files[0]
    judge.branch = options.value(creating) or "".join(options.operands[:1]) or judge.branch
    return None


def _is_path(git: Run, word: str) -> bool:
    if word.startswith(":/") or "*" in word:
        return True
    if not os.path.lexists(git.path(word)):
        return False
    # A branch may share its name with a folder, and git then takes the branch.
    return ask_git(git.cwd, "rev-parse", "--verify", "--quiet", f"refs/heads/{word}") is None


def _restore(judge: Judge, git: Run) -> tuple[str, str] | None:
    options = Options(git.args, "-s --source")
    keeps_files = options.has("-S --staged") and not options.has("-W --worktree")
    if keeps_files or options.has("--ours --theirs -p --patch"):
        return None
    return "git-discard", "".join(options.operands[:1])


def _clean(judge: Judge, git: Run) -> tuple[str, str] | None:
    options = Options(git.args, "-e --exclude")
    if options.has("-n -i --interactive"):
        return None
    targets = [judge.places.landing(git.path(name), follows_link=False) for name in options.operands or ["."]]
    return None if all(judge.places.of(path) == places.DISPOSABLE for path in targets) else ("git-clean", "")


def _remove(judge: Judge, git: Run) -> tuple[str, str] | None:
    options = Options(git.args)
    if options.has("--cached -n") or not options.has("-f --force") or not options.operands:
        return None
    changed = ask_git(git.cwd, "status", "--porcelain", "-z", "--untracked-files=no", "--", *options.operands)
    return ("git-discard", "-f") if changed else None


def _branch(judge: Judge, git: Run) -> tuple[str, str] | None:
    options = Options(git.args)
    name = "".join(options.operands[:1])
    return ("git-drop", f"-f {name}") if options.has("-f --force") and _is_protected(judge, name) else None


def _update_ref(judge: Judge, git: Run) -> tuple[str, str] | None:
    name = "".join(Options(git.args, "-m").operands[:1])
    return ("git-drop", name) if _is_protected(judge, name) else None


def _push(judge: Judge, git: Run) -> tuple[str, str] | None:
    options = Options(git.args, "-o --push-option --repo --receive-pack")
    if options.has("-n"):
        return None
    is_forced = options.has("-f") or any(flag.startswith("--forc") and "includes" not in flag for flag in options.flags)
    if options.has("--mirror --prune") or (is_forced and options.has("--all --branches")):
        return "git-force-push", "of every branch"
    for refspec in options.operands[1:] or ([] if options.has("--tags") else ["HEAD"]):
        if is_forced or options.has("-d --delete") or refspec[:1] in "+:":
            branch = refspec.lstrip("+").rpartition(":")[2]
            if branch in ("HEAD", "@") or not is_known(branch):
                branch = judge.branch or _current_branch(git)
            if "*" in branch or _is_protected(judge, branch):
                return "git-force-push", branch
    return None


def _current_branch(git: Run) -> str:
    return "".join(ask_git(git.cwd, "branch", "--format=%(if)%(HEAD)%(then)%(refname)%00%(end)") or ()).strip()


def _is_protected(judge: Judge, branch: str) -> bool:
    return any(globs.matches(pattern, branch.removeprefix("refs/heads/")) for pattern in judge.protected_branches)


_CHECKS: dict[str, Callable[[Judge, Run], tuple[str, str] | None]] = {
    "clone": _create,
    "init": _create,
    "checkout": _checkout,
    "switch": _checkout,
    "restore": _restore,
    "clean": _clean,
    "rm": _remove,
    "branch": _branch,
    "update-ref": _update_ref,
    "push": _push,
}
