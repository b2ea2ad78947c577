"""Calls for workers to run in these tests."""

import os
import sys
import tempfile
import time
import weakref
from pathlib import Path

import numpy as np

from icc_app.hosting.workers import report_progress
from icc_core.messages import FitError

_seen = []


def long_fit():
    """Reports its process id as progress, and never ends."""
    while True:
        report_progress(0.5, str(os.getpid()))


def fit_with_temporary_file():
    copy = Path(tempfile.gettempdir(), "copy.sav")
    copy.write_text("patient data")
    report_progress(0, str(copy))
    time.sleep(60)


def pid_after(seconds):
    report_progress(0, str(os.getpid()))
    time.sleep(seconds)
    return os.getpid()


def count_to(last):
    for step in range(last):
        report_progress(step / last, "counting")


def fail_quoting(cell):
    print(cell, flush=True)
    print(cell, file=sys.stderr, flush=True)
    raise KeyError(cell)


def refuse():
    raise FitError("The model did not converge.")


def hold_megabytes(megabytes, seconds):
    held = np.ones(megabytes * 125_000)
    time.sleep(seconds)
    return held.size


def watch(array):
    _seen.append(weakref.ref(array))
    return array


def still_held():
    return [reference() is not None for reference in _seen]


def blas_threads():
    from threadpoolctl import threadpool_info

    return {library["num_threads"] for library in threadpool_info()}
