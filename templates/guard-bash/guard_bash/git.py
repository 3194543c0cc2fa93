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
    from guard_bash.judge import Judge

_CREATE_VALUED = "-b --branch --initial-branch --depth -o --origin -c --config --filter -j"
# The flags that name a new branch.
_BRANCH_FLAGS = {
    "checkout": "-b -B --orphan",
    "switch": "-c -C --create --force-create --orphan",
}
_CHOOSING_FLAGS = "--ours --theirs -p --patch"  # these settle a conflict, or ask about each change
_CURRENT_BRANCH_FORMAT = "--format=%(if)%(HEAD)%(then)%(refname)%00%(end)"


class Harm:
    """The rule that a command breaks, and what the reason quotes after its verb."""

    def __init__(self, rule: str, detail: str = "") -> None:
        self.rule = rule
        self.detail = detail


def check(judge: Judge, run: Run) -> None:
    git = git_command(run)
    if git.name not in _CHECKS:
        return
    if harm := _CHECKS[git.name](judge, git):
        judge.flag(harm.rule, run, f"{git.name} {harm.detail}")


def _note_new_repository(judge: Judge, git: Run) -> None:
    operands = Options(git.args, _CREATE_VALUED).operands
    if not operands:
        name = "."
    elif git.name == "clone" and len(operands) == 1:
        name = os.path.basename(operands[0].rstrip("/")).removesuffix(".git")
    else:
        name = operands[-1]
    folder = git.path(name)
    if not os.path.lexists(folder) and not folder.startswith(NOWHERE) and not git.is_remote:
        judge.new_repositories.add(folder)


def _checkout(judge: Judge, git: Run) -> Harm | None:
    branch_flags = _BRANCH_FLAGS[git.name]
    options = Options(git.args, branch_flags)
    reset_branch = options.value("-B -C --force-create")
    if options.operands and _is_protected(judge, reset_branch):
        return Harm("git-drop", reset_branch)
    may_restore = git.name == "checkout" and not options.has(f"{branch_flags} {_CHOOSING_FLAGS}")
    if may_restore and (files := _checked_out_files(git, options)):
        return Harm("git-discard", files[0])
    if branch := options.value(branch_flags) or options.first_operand():
        judge.branch = branch
    return None


def _checked_out_files(git: Run, options: Options) -> list[str]:
    if options.after_dashes:
        return options.after_dashes
    if len(options.operands) > 1:  # the first is a commit
        return options.operands[1:]
    return [word for word in options.operands if _is_path(git, word)]


def _is_path(git: Run, word: str) -> bool:
    if word.startswith(":/") or "*" in word:
        return True
    if not os.path.lexists(git.path(word)):
        return False
    # A branch may share its name with a folder, and git then takes the branch.
    return ask_git(git.cwd, "rev-parse", "--verify", "--quiet", f"refs/heads/{word}") is None


def _restore(judge: Judge, git: Run) -> Harm | None:
    options = Options(git.args, "-s --source")
    keeps_files = options.has("-S --staged") and not options.has("-W --worktree")
    if keeps_files or options.has(_CHOOSING_FLAGS):
        return None
    return Harm("git-discard", options.first_operand())


def _clean(judge: Judge, git: Run) -> Harm | None:
    options = Options(git.args, "-e --exclude")
    if options.has("-n -i --interactive"):
        return None
    for name in options.operands or ["."]:
        path = judge.places.landing(git.path(name), follows_link=False)
        if judge.places.of(path) != places.DISPOSABLE:
            return Harm("git-clean")
    return None


def _remove(judge: Judge, git: Run) -> Harm | None:
    options = Options(git.args)
    if options.has("--cached -n") or not options.has("-f --force") or not options.operands:
        return None
    status = ("status", "--porcelain", "-z", "--untracked-files=no")
    if ask_git(git.cwd, *status, "--", *options.operands):
        return Harm("git-discard", "-f")
    return None


def _branch(judge: Judge, git: Run) -> Harm | None:
    options = Options(git.args)
    branch = options.first_operand()
    if options.has("-f --force") and _is_protected(judge, branch):
        return Harm("git-drop", f"-f {branch}")
    return None


def _update_ref(judge: Judge, git: Run) -> Harm | None:
    ref = Options(git.args, "-m").first_operand()
    if _is_protected(judge, ref):
        return Harm("git-drop", ref)
    return None


def _push(judge: Judge, git: Run) -> Harm | None:
    options = Options(git.args, "-o --push-option --repo --receive-pack")
    if options.has("-n"):
        return None
    is_forced = _is_forced(options)
    if options.has("--mirror --prune") or (is_forced and options.has("--all --branches")):
        return Harm("git-force-push", "of every branch")
    for refspec in _overwriting_refspecs(options, is_forced):
        branch = _pushed_branch(judge, git, refspec)
        if "*" in branch or _is_protected(judge, branch):
            return Harm("git-force-push", branch)
    return None


def _is_forced(options: Options) -> bool:
    """Git takes `--force` cut short. `--force-if-includes` alone forces nothing."""
    if options.has("-f"):
        return True
    return any(flag.startswith("--forc") and "includes" not in flag for flag in options.flags)


def _overwriting_refspecs(options: Options, is_forced: bool) -> list[str]:
    """The refspecs of a push that rewrite or delete their branch."""
    refspecs = options.operands[1:]
    if not refspecs and not options.has("--tags"):
        refspecs = ["HEAD"]
    if is_forced or options.has("-d --delete"):
        return refspecs
    return [refspec for refspec in refspecs if refspec[:1] in ("+", ":", "")]


def _pushed_branch(judge: Judge, git: Run, refspec: str) -> str:
    branch = refspec.lstrip("+").rpartition(":")[2]
    if branch not in ("HEAD", "@") and is_known(branch):
        return branch
    if judge.branch:
        return judge.branch
    current = ask_git(git.cwd, "branch", _CURRENT_BRANCH_FORMAT) or []
    return "".join(current).strip()


def _is_protected(judge: Judge, ref: str) -> bool:
    branch = ref.removeprefix("refs/heads/")
    return any(globs.matches(pattern, branch) for pattern in judge.protected_branches)


_CHECKS: dict[str, Callable[[Judge, Run], Harm | None]] = {
    "clone": _note_new_repository,
    "init": _note_new_repository,
    "checkout": _checkout,
    "switch": _checkout,
    "restore": _restore,
    "clean": _clean,
    "rm": _remove,
    "branch": _branch,
    "update-ref": _update_ref,
    "push": _push,
}
