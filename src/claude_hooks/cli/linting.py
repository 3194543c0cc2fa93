"""Checking many targets: on all processors, with progress, in bounded memory."""

import gc
import os
import sys
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.targets import Target
from claude_hooks.errors import EXPECTED_ERRORS, describe_bug
from claude_hooks.report import secrets
from claude_hooks.report.findings import Report, report_of
from claude_hooks.report.links import warn_of_unread_links
from claude_hooks.report.progress import counted

_BATCH = 25
_BATCHES_WORTH_A_PROCESS = 2
_MOST_PROCESSES = 4
_MOST_BUGS = 5
"""One bug can show in each of a thousand projects."""


class Options(NamedTuple):
    layer: str | None
    excerpts: bool
    follow_links: bool


def check_each(targets: list[Target], options: Options) -> dict[Target, Report]:
    reports = chain.from_iterable(_in_batches(targets, options))
    return dict(zip(targets, counted(reports, len(targets), "Checked"), strict=True))


def joined(reports: Collection[Report]) -> Report:
    return Report(
        rows=list(dict.fromkeys(row for report in reports for row in report.rows)),
        files=sum(report.files for report in reports),
        silenced=sum(report.silenced for report in reports),
        bugs=[bug for report in reports for bug in report.bugs][:_MOST_BUGS],
    )


def _check(target: Target, options: Options) -> Report:
    """A bug that one target brings out does not stop the others."""
    try:
        report = _report_on(target, options)
    except EXPECTED_ERRORS:
        raise
    except Exception as error:
        report = Report(rows=[], files=0, silenced=0, bugs=[secrets.mask_text(describe_bug(error))])
    return report._replace(bugs=[f"{target.root}: {bug}" for bug in report.bugs])


def _report_on(target: Target, options: Options) -> Report:
    look = partial(target.look, layer=options.layer)
    snapshot = look()
    findings = diagnose(snapshot)
    if findings:
        for source in snapshot.sources:
            secrets.track(source.value)
    warn_of_unread_links(snapshot.files)
    return report_of(snapshot, findings, options.excerpts, look, options.follow_links)


def _check_batch(batch: list[Target], options: Options) -> list[Report]:
    # The entry point turns the collector off, but each snapshot is a reference cycle. Freezing
    # spares the collector everything that is older than this batch.
    gc.freeze()
    reports = [_check(target, options) for target in batch]
    gc.collect()
    return reports


def _in_batches(targets: list[Target], options: Options) -> Iterator[list[Report]]:
    # The first target is checked here. That loads the libraries, which workers then inherit.
    yield [_check(target, options) for target in targets[:1]]
    check = partial(_check_batch, options=options)
    batches = [targets[start : start + _BATCH] for start in range(1, len(targets), _BATCH)]
    processes = min(os.cpu_count() or 1, len(batches) // _BATCHES_WORTH_A_PROCESS, _MOST_PROCESSES)
    if processes < 2 or sys.platform == "win32":
        yield from map(check, batches)
        return
    import multiprocessing
    import signal
    from concurrent.futures import ProcessPoolExecutor

    sys.stdout.flush()
    pool = ProcessPoolExecutor(
        max_workers=processes,
        mp_context=multiprocessing.get_context("fork"),
        # Only this process is to act on Ctrl-C.
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield from pool.map(check, batches)
    finally:
        pool.shutdown(cancel_futures=True)
