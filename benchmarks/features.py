"""Many features: speed beside a loop over irr, upload to figures in Chromium, memory, and coverage.

python -m benchmarks.features [PART]... [--rscript PATH]

The parts are speed, browser, memory, app_memory, coverage, skewed and lesions.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.peers import run_r
from icc_core import feature_icc, study_features
from icc_core.features import analysis
from tests.support.driving import AppPage, launch_chromium, serving

GENES, GROUPS = 28_109, np.r_[np.repeat(np.arange(20), 3), 19]
LOPSIDED = np.repeat(np.arange(20), [2] * 18 + [30] * 2)

# irr takes complete tables alone, so it gets the values in threes, and drops groups with a gap.
IRR_LOOP = """
values <- as.matrix(data)[, 1:(ncol(data) %/% 3 * 3)]
one <- function(row) unlist(irr::icc(matrix(row, ncol = 3, byrow = TRUE))[c("value", "lbound", "ubound")])
seconds <- system.time(found <- suppressWarnings(apply(values, 1, one)))
result <- data.frame(t(found), seconds = seconds[["user.self"]] + seconds[["sys.self"]])
"""

WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss, used.ru_utime + used.ru_stime)
"""

FIGURES_DRAWN = """name => {
    const results = document.querySelector('[data-page-body=features] .results');
    const figures = [...results.querySelectorAll('icc-figure')].filter(figure => figure.clientWidth);
    return results.textContent.includes(name) && figures.length > 1
        && results.querySelector('.heatmaplayer image')
        && figures.every(one => one.querySelector('.main-svg'));
}"""


def synthetic_counts(genes, groups):
    rng = np.random.default_rng(0)
    levels = rng.normal(4, 2.5, (genes, 1)) + rng.normal(0, 0.7, (genes, groups.max() + 1))[:, groups]
    counts = rng.poisson(
        np.exp(levels + rng.normal(0, 0.2, levels.shape)) * rng.uniform(0.7, 1.4, len(groups))
    )
    samples = [f"M{group + 1:02}_{(groups[:at] == group).sum() + 1}" for at, group in enumerate(groups)]
    return pd.DataFrame(counts, pd.Index([f"G{at:014}" for at in range(genes)], name="gene"), samples)


def processor_seconds(matrix, groups):
    start = time.process_time()
    feature_icc(matrix, groups)
    return time.process_time() - start


def speed():
    complete = np.log2(synthetic_counts(GENES, GROUPS) + 1)
    gappy = complete.mask(np.random.default_rng(1).random(complete.shape) < 0.05)
    lopsided = np.log2(synthetic_counts(GENES, LOPSIDED) + 1)
    cases = [("complete", complete, GROUPS), ("5% missing", gappy, GROUPS)]
    for name, matrix, groups in [*cases, ("18 pairs and two groups of 30", lopsided, LOPSIDED)]:
        peer = run_r(IRR_LOOP, matrix)
        ours = statistics.median(processor_seconds(matrix, groups) for _ in range(9))
        theirs = peer["seconds"][0]
        print(f"{name}: {ours:.3f} s of CPU, irr {theirs:.1f} s, {theirs / ours:.0f} times faster")
        if matrix is complete:
            found = feature_icc(matrix.iloc[:, :60], GROUPS[:60]).features[["raw", "low", "high"]]
            expected = np.maximum(peer[["value", "lbound", "ubound"]].to_numpy(), [-np.inf, 0, 0])
            print(f"  largest difference from irr, limits included: {np.nanmax(abs(found - expected)):.1e}")


def browser():
    counts = synthetic_counts(GENES, GROUPS)
    files = {"counts": counts, "TPM to 2 decimals": (counts / counts.sum() * 1e6).round(2)}
    with tempfile.TemporaryDirectory() as folder, serving() as address, sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        for name, table in files.items():
            path = Path(folder, "upload.csv")
            table.to_csv(path)
            runs = [upload_to_figures(AppPage(chromium.new_page(), address), path) for _ in range(3)]
            wall, processor = np.median(runs, axis=0)
            print(
                f"{name} ({path.stat().st_size / 1e6:.0f} MB), upload to figures: {wall:.1f} s, "
                f"with {processor:.1f} s of CPU in the server and Chromium together"
            )


def clocks():
    spent = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            spent += sum(child.cpu_times()[:4])
    return np.array([time.perf_counter(), spent])


def upload_to_figures(app, path):
    app.open("features")
    start = clocks()
    app.find(".drop-zone").first.locator("input").set_input_files(path)
    app.find(".step").last.click()
    app.page.wait_for_function(FIGURES_DRAWN, arg=path.name, polling=50, timeout=600_000)
    taken = clocks() - start
    app.page.close()
    return taken


def app_memory():
    """The server with its workers. Pages that processes share are counted once."""
    counts, peak, done = synthetic_counts(60_000, np.repeat(np.arange(100), 3)), [0], threading.Event()

    def watch(server):
        while not done.wait(0.2):
            with suppress(psutil.Error):
                used = sum(one.memory_full_info().pss for one in (server, *server.children(recursive=True)))
                peak[0] = max(peak[0], used)

    with tempfile.TemporaryDirectory() as folder, serving() as address, ThreadPoolExecutor() as pool:
        counts.to_csv(Path(folder, "large.csv"))
        pool.submit(watch, next(one for one in psutil.Process().children() if "serve" in one.cmdline()))
        try:
            with sync_playwright() as playwright:
                upload_to_figures(
                    AppPage(launch_chromium(playwright).new_page(), address), Path(folder, "large.csv")
                )
        finally:
            done.set()
    print(f"60,000 x 300 counts in the app: peak {peak[0] / 1e9:.2f} GB")


def memory():
    counts = synthetic_counts(60_000, np.repeat(np.arange(100), 3))
    lengths = np.random.default_rng(0).integers(300, 9000, len(counts))
    files = {
        "counts with lengths": counts.assign(Length=lengths),
        "FPKM to 2 decimals": (counts.div(lengths, axis=0) / counts.sum() * 1e9).round(2),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, table in files.items():
            table.to_csv(Path(folder, "large.csv"))
            # A child's peak starts at its parent's size, so a small process stands between.
            command = [sys.executable, "-m", "icc_app.cli", "features", "large.csv", "--report", "out.html"]
            run = subprocess.run(
                [sys.executable, "-c", WATCHER, *command], cwd=folder, capture_output=True, check=True
            )
            kilobytes, seconds = map(float, run.stdout.split())
            print(f"60,000 x 300, {name}: peak {kilobytes * 1024 / 1e9:.2f} GB, {seconds:.0f} s of CPU")


def coverage():
    """Each feature is one simulated study, with a true ICC for the replicates at hand."""
    rng, studies = np.random.default_rng(0), 20_000
    uneven, pairs = np.repeat(np.arange(20), [2, 2, 3, 8] * 5), np.repeat(np.arange(30), 2)
    designs = [("one-way", GROUPS, 0), ("one-way", GROUPS, 0.2), ("one-way", uneven, 0)]
    designs += [(form, pairs, missing) for form in ("consistency", "agreement") for missing in (0, 0.2)]
    designs += [("one-way", LOPSIDED, 0), ("one-way", LOPSIDED, 0.2)]
    panel = np.repeat(np.arange(20), [2] * 18 + [10] * 2)
    designs += [(form, panel, 0) for form in ("consistency", "agreement")]
    for form, groups, missing in designs:
        shares = []
        replicate = np.arange(len(groups)) - np.searchsorted(groups, groups)
        for true in (0.2, 0.5, 0.9):
            values = rng.normal(0, (true / (1 - true)) ** 0.5, (studies, groups.max() + 1))[:, groups]
            if form == "agreement":  # a quarter of the error is the offsets between the readers
                offsets = 0.5 * replicate / np.unique(replicate).std(ddof=1)
                values += rng.normal(0, 0.75**0.5, values.shape) + offsets
            else:
                values += rng.normal(size=values.shape)
            values[rng.random(values.shape) < missing] = np.nan
            table = feature_icc(values, groups, replicates=replicate, form=form).features
            shares.append(covered(table, true))
        sizes = np.bincount(groups)
        print(
            f"{form}, {len(sizes)} groups of {sizes.min()} to {sizes.max()}, {missing:.0%} missing:", *shares
        )


def covered(table, true):
    return f"{((table['low'] <= true) & (true <= table['high'])).mean():.1%}"


def skewed():
    """Log-normal features whose logs have an ICC of 0.9, with and without widening. Then logged counts."""
    rng, studies = np.random.default_rng(0), 4_000
    for form, subjects, missing in (("one-way", 20, 0), ("agreement", 30, 0.05), ("agreement", 100, 0)):
        groups, scans = np.divmod(np.arange(2 * subjects), 2)
        logs = rng.normal(0, 0.9**0.5, (studies, subjects))[:, groups]
        logs += rng.normal(0, 0.1**0.5, logs.shape)
        logs[rng.random(logs.shape) < missing] = np.nan
        for sd in (0.25, 0.5, 1):
            fit = partial(feature_icc, np.exp(sd * logs), groups, replicates=scans, form=form)
            true, start = np.expm1(0.9 * sd**2) / np.expm1(sd**2), time.process_time()
            ours, seconds = fit().features, time.process_time() - start
            with mock.patch.object(analysis, "has_long_tails", return_value=False):
                usual = fit().features
            print(
                f"{form}, {subjects} pairs, {missing:.0%} missing, SD of logs {sd}: {covered(ours, true)}, "
                f"F limits {covered(usual, true)}, {1000 * seconds / studies:.1f} ms a feature"
            )
    for reads in (1, 10, 100):
        levels = rng.normal(np.log(reads), 0.7, (20_000, 20))[:, GROUPS]
        logs = np.log2(rng.poisson(np.exp(levels + rng.normal(0, 0.2, levels.shape))) + 1)
        true = np.corrcoef(logs[:, :60:3].ravel(), logs[:, 1:60:3].ravel())[0, 1]
        print(f"logged counts of about {reads}: {covered(feature_icc(logs, GROUPS).features, true)}")


def lesions():
    """Normal features with an ICC of 0.8. Patients hold 70% of the variance between lesions."""
    rng, studies = np.random.default_rng(0), 4_000
    for patients, each in ((30, 2), (12, 5)):
        patient, lesion, reader = np.indices((patients, each, 2)).reshape(3, -1)
        own = rng.normal(0, 0.3**0.5, (patients * each, studies)).repeat(2, axis=0)
        values = own + rng.normal(0, 0.7**0.5, (patients, studies))[patient] + rng.normal(0, 0.5, own.shape)
        about = pd.DataFrame({"Patient": patient, "Lesion": lesion, "Reader": reader})
        table = about.join(pd.DataFrame(values).add_prefix("original_glcm_"))
        ours = study_features(table, form="consistency").result.features
        usual = feature_icc(values.T, patient * each + lesion, replicates=reader, form="consistency").features
        print(
            f"{patients} patients with {each} lesions: {covered(ours, 0.8)}, F limits {covered(usual, 0.8)}"
        )


def main():
    parts = {part.__name__: part for part in (speed, browser, memory, app_memory, coverage, skewed, lesions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="speed and browser unless given")
    parser.add_argument(
        "--rscript", type=Path, help="an Rscript that has irr; by default the one on the PATH"
    )
    args = parser.parse_args()
    if args.rscript:
        os.environ["PATH"] = f"{args.rscript.parent}{os.pathsep}{os.environ['PATH']}"
    for name in args.parts or ("speed", "browser"):
        parts[name]()


if __name__ == "__main__":
    main()
