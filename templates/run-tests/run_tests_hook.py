"""Run the tests related to an edit, or on Stop those of every package with changes."""

from __future__ import annotations

from claude_hooks_runtime.changes import files_of, fingerprint
from claude_hooks_runtime.hook import Answer, Call, Notice
from claude_hooks_runtime.memory import Memory, tell_user_once
from claude_hooks_runtime.programs import run_given
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.turns import holding, turn
from claude_hooks_runtime.wording import trim
from run_tests_suites import is_source, suites_of

_TOLD = "told"  # remembered in place of a failure that Claude knows of


def respond(call: Call) -> Answer | None:
    project = Project(call)
    with turn(call, "run-tests"):
        files = files_of(call, project, all_if_unknown=True)
    with holding(call, files):
        pass  # Tests only read, and may take minutes in the background: they wait for a writer but hold up none.
    if not files or (call.tool and not call.text("command") and not is_source(files[0])):
        return None
    if call.tool:
        report, notices = _test(call, project, files)
    else:
        with holding(call, [project.root]):  # Stops that overlap take turns, and the later finds the work done.
            report, notices = _test_if_changed(call, project, files)
    if not report:
        return tell_user_once(call, notices)
    if call.is_sent_back:
        return tell_user_once(call, [*notices, f"the tests fail:\n{trim(report, 1000)}"])
    return call.block(f"Tests fail. Fix the cause, or say why you cannot.\n{report}") | tell_user_once(call, notices)


def _test_if_changed(call: Call, project: Project, files: list[str]) -> tuple[str, list[str]]:
    memory = Memory(call, project.root)
    tested, _, unheard = memory.recall().partition("\n")
    state, sources = fingerprint(files), fingerprint([path for path in files if is_source(path)])
    if state == tested:
        if call.event != "Stop" or call.is_sent_back or unheard in ("", _TOLD):
            return "", []
        memory.keep(f"{state}\n{_TOLD}")
        return unheard, []
    report, notices = _test(call, project, files)
    # What the tests wrote themselves is no change, but code that was edited while they ran is.
    files = files_of(call, project, all_if_unknown=True)
    if fingerprint([path for path in files if is_source(path)]) == sources:
        state = fingerprint(files)
    # The main agent has yet to hear of a failure that a subagent leaves, or that comes after another hook's block.
    is_told = call.event == "Stop" and (not call.is_sent_back or unheard == _TOLD)
    if report or not notices:
        memory.keep(f"{state}\n{_TOLD if report and is_told else report}")
    return report, notices


def _test(call: Call, project: Project, files: list[str]) -> tuple[str, list[str]]:
    failures, notices = [], []
    for folder, suite in [(project.root, _given)] if call.text("command") else suites_of(project, files):
        try:
            code, output = suite(call, project, folder, files)
            if code:
                failures.append(f"In {folder} (exit code {code}):\n{output}")
        except Notice as notice:
            notices.append(str(notice))
    return trim("\n\n".join(failures)), notices


def _given(call: Call, project: Project, folder: str, files: list[str]) -> tuple[int, str]:
    command = call.text("command")
    return run_given(project, command, files if "{file" in command else [], CI="1")
