"""Checking many targets: on all processors, with progress, in bounded memory."""

import gc
import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial

from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.targets import Target
from claude_hooks.report import secrets
from claude_hooks.report.findings import Report, report_of
from claude_hooks.report.progress import counted

_WORTH_A_PROCESS = 60
"""Targets. Starting one costs about as much as checking these."""
_MOST_PROCESSES = 4
_BATCH = 20


def check_all(targets: list[Target], layer: str | None, excerpts: bool) -> Report:
    reports = list(counted(_reports(targets, layer, excerpts), len(targets), "Checked"))
    rows = list(dict.fromkeys(row for report in reports for row in report.rows))
    return Report(rows, sum(report.files for report in reports), sum(report.silenced for report in reports))


def _check(target: Target, layer: str | None, excerpts: bool) -> Report:
    snapshot = target.look(layer=layer)
    findings = diagnose(snapshot)
    for source in snapshot.sources if findings else ():
        secrets.track(source.value)
    return report_of(snapshot, findings, excerpts)


def _reports(targets: list[Target], layer: str | None, excerpts: bool) -> Iterator[Report]:
    check = partial(_check, layer=layer, excerpts=excerpts)
    # The first loads the libraries, which workers then inherit.
    yield from map(check, targets[:1])
    # The entry point turns the collector off, but each snapshot is a cycle.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    processes = min(os.cpu_count() or 1, len(targets) // _WORTH_A_PROCESS, _MOST_PROCESSES)
    yield from _in_parallel(check, targets[1:], processes) if processes > 1 else map(check, targets[1:])


def _in_parallel(check: "partial[Report]", targets: list[Target], processes: int) -> Iterable[Report]:
    import multiprocessing
    import signal
    from concurrent.futures import ProcessPoolExecutor

    if sys.platform == "win32":
        yield from map(check, targets)
        return
    sys.stdout.flush()
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(processes, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield from pool.map(check, targets, chunksize=_BATCH)
    finally:
        pool.shutdown(cancel_futures=True)
