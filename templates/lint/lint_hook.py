"""Lint the edited file, or on Stop all changed files, and tell Claude what remains."""

from __future__ import annotations

import os

from claude_hooks_runtime.changes import files_of, fingerprint
from claude_hooks_runtime.hook import Answer, Call
from claude_hooks_runtime.memory import Memory, tell_user_once
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.toolbox import Job, work
from claude_hooks_runtime.turns import holding, turn
from claude_hooks_runtime.wording import trim
from lint_tools import LINTERS


def respond(call: Call) -> Answer | None:
    project = Project(call)
    last_stop = Memory(call, call.session, project.root)
    with turn(call, "lint"):
        files = [path for path in files_of(call, project) if os.path.isfile(path)]
        tested, _, told = ("" if call.tool else last_stop.recall()).partition(" ")
        if not files or (tested and tested == fingerprint(files)):
            return None
        with holding(call, files):
            findings, notices = work(call, project, files, LINTERS, _given_command)
        # Where another hook has sent Claude back, it hears of new findings at its next stop.
        if not call.tool and (told or not findings or not call.is_sent_back):
            last_stop.keep(f"{fingerprint(files)} {'told' if findings else ''}")
    if not findings:
        return tell_user_once(call, notices)
    report = trim("\n".join(findings).replace(project.root + os.sep, ""))
    if call.is_sent_back:
        return tell_user_once(call, [*notices, f"problems remain:\n{report}"])
    advice = "Fix them; an import that you are about to use can stay" if call.tool else "Fix them before you finish"
    return call.block(f"The linter found problems. {advice}.\n{report}") | tell_user_once(call, notices)


def _given_command(job: Job) -> str:
    path = job.files[0]
    with open(path, "rb") as file:
        before = file.read()
    stamp = fingerprint(job.files)
    code, output = job.run_given()
    if job.call.is_trial and fingerprint(job.files) != stamp:  # the command fixes, and a trial changes nothing
        with open(path, "wb") as file:
            file.write(before)
    return f"{path} (exit code {code}):\n{output}" if code else ""
