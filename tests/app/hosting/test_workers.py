import asyncio
import contextvars
import gc
import os
import time
import weakref
from functools import partial, wraps
from pathlib import Path

import numpy as np
import psutil
import pytest

from icc_app.hosting import workers
from icc_app.hosting.config import ServerConfig
from icc_app.hosting.workers import WorkerError, run
from icc_core.messages import FitError
from tests.support import work
from tests.support.servers import has_ended, wait_until
from tests.support.threads import run_async


def with_pool(**settings):
    def decorate(test):
        @wraps(test)
        def run_test(*args, **kwargs):
            async def body():
                async with asyncio.timeout(60), workers.running(ServerConfig(**settings)):
                    await test(*args, **kwargs)

            run_async(body())

        return run_test

    return decorate


async def started(call):
    """A running task, and its first progress message."""
    messages = asyncio.Queue()
    task = asyncio.create_task(run(call, lambda _share, message: messages.put_nowait(message)))
    return task, await messages.get()


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


@with_pool()
async def test_calls_run_elsewhere_and_each_gets_its_own_answer():
    assert await run(os.getpid) != os.getpid()
    assert await asyncio.gather(*(run(partial(pow, n, 2)) for n in range(60))) == [n * n for n in range(60)]
    assert await run(work.blas_threads) <= {1}


@with_pool()
async def test_a_large_array_makes_the_round_trip_and_is_not_kept():
    array = np.random.default_rng(1).normal(size=(20_000, 100))
    returned = await run(partial(work.watch, array))
    np.testing.assert_array_equal(returned, array)
    assert returned.flags.writeable
    assert await run(work.still_held) == [False]


@with_pool()
async def test_a_call_takes_its_data_as_they_were_however_the_page_goes_on_to_change_them():
    for _ in range(5):
        data = {number: str(number) * 50 for number in range(20_000)}
        task = asyncio.create_task(run(partial(len, data)))
        await asyncio.sleep(0)
        while not task.done():
            data[len(data)] = ""  # as a cached property adds to an object's dict
            await asyncio.sleep(0)
        assert task.result() == 20_000


@with_pool()
async def test_the_later_calls_of_one_task_do_not_queue_again():
    finished = []

    async def work_through(name, calls):
        for _ in range(calls):
            await run(partial(time.sleep, 0.01))
        finished.append(name)

    crowd = [work_through("change", 1) for _ in range(50 * workers.QUICK_PLACES)]
    await asyncio.gather(work_through("upload", 3), *crowd)
    assert finished.index("upload") < len(crowd) - 2 * workers.QUICK_PLACES


@with_pool()
async def test_the_server_keeps_nothing_of_a_caller_who_has_left():
    async def visit():
        data = np.ones(3)
        contextvars.ContextVar("session").set(data)  # as Shiny does
        return weakref.ref(data), weakref.ref(await run(partial(np.negative, data)))

    references = await asyncio.create_task(visit())
    await asyncio.sleep(3 * workers.CHECK_SECONDS)
    gc.collect()
    assert [reference() for reference in references] == [None, None]


@with_pool()
async def test_a_call_that_queued_too_long_is_refused_and_takes_no_place(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(workers, "QUEUE_SECONDS", -1)
        for _ in range(workers.QUICK_PLACES):
            with pytest.raises(WorkerError, match="busy"):
                await run(os.getpid)
    assert await run(partial(abs, -1)) == 1


@with_pool()
async def test_an_input_error_comes_back_as_it_is():
    with pytest.raises(FitError, match=r"^The model did not converge\.$"):
        await run(work.refuse)


@with_pool()
async def test_a_fault_is_logged_by_type_and_place_without_its_text(caplog, capfd):
    with pytest.raises(WorkerError, match="fault in Intraclass") as raised:
        await run(partial(work.fail_quoting, "Jane Roe"))
    assert "KeyError at support/work.py:" in caplog.text
    assert "Jane Roe" not in caplog.text + str(raised.value) + "".join(capfd.readouterr())


@with_pool()
async def test_what_cannot_be_pickled_costs_one_message():
    with pytest.raises(WorkerError):
        await run(lambda: 1)
    with pytest.raises(WorkerError):
        await run(partial(memoryview, b"result"))
    assert await run(partial(abs, -1)) == 1


@with_pool()
async def test_progress_is_throttled_and_does_nothing_outside_a_worker():
    work.count_to(3)
    reports = []
    await run(partial(work.count_to, 20_000), lambda *report: reports.append(report))
    assert reports[0] == (0, "counting")
    assert len(reports) < 100


@with_pool()
async def test_killing_a_worker_in_mid_fit_costs_that_call_one_message_and_others_nothing():
    doomed, pid = await started(work.long_fit)
    other, other_pid = await started(partial(work.pid_after, 0.4))
    psutil.Process(int(pid)).kill()
    with pytest.raises(WorkerError, match="interrupted"):
        await doomed
    assert await other == int(other_pid)
    assert await run(partial(abs, -1)) == 1


@with_pool()
async def test_a_worker_that_died_while_idle_costs_nothing():
    pid = await run(os.getpid)
    psutil.Process(pid).kill()
    await until(partial(has_ended, pid))
    assert await run(os.getpid) != pid


@with_pool()
async def test_cancelling_ends_the_process_and_deletes_its_files():
    fit, pid = await started(work.long_fit)
    reading, copy = await started(work.fit_with_temporary_file)
    assert Path(copy).exists()
    fit.cancel()
    reading.cancel()
    await until(lambda: has_ended(int(pid)) and not Path(copy).exists())


@with_pool()
async def test_cancelling_a_quick_call_costs_no_process(monkeypatch):
    monkeypatch.setattr(workers, "QUICK_SECONDS", 5)  # the grace, made safe on a crowded machine
    task, pid = await started(partial(work.pid_after, 0.15))
    task.cancel()
    await asyncio.sleep(0.5)
    assert not has_ended(int(pid))


@with_pool(max_long_jobs=workers.QUICK_PLACES)
async def test_quick_calls_pass_long_jobs_and_one_too_many_is_refused():
    long_jobs = [(await started(partial(work.pid_after, 60)))[0] for _ in range(workers.QUICK_PLACES)]
    assert await run(partial(abs, -1)) == 1
    await asyncio.sleep(2 * workers.QUICK_SECONDS)
    with pytest.raises(WorkerError, match="busy"):
        await run(work.long_fit)
    assert not any(job.done() for job in long_jobs)
    for job in long_jobs:
        job.cancel()


@with_pool(job_seconds=1)
async def test_the_time_cap_ends_a_job():
    task, pid = await started(partial(work.pid_after, 60))
    with pytest.raises(WorkerError, match=r"limit of 1 second\."):
        await task
    await until(partial(has_ended, int(pid)))


@with_pool(job_memory_mb=300)
async def test_the_memory_cap_ends_a_job():
    assert await run(partial(work.hold_megabytes, 8, 0.15)) == 1_000_000
    with pytest.raises(WorkerError, match="300 MB"):
        await run(partial(work.hold_megabytes, 320, 30))


@with_pool()
async def test_a_used_worker_is_replaced_once_idle(monkeypatch):
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.05)
    await until(partial(has_ended, await run(os.getpid)))
    assert await run(partial(abs, -1)) == 1


def test_stopping_the_pool_ends_its_workers():
    async def body():
        async with workers.running(ServerConfig()):
            task, pid = await started(work.long_fit)
        with pytest.raises(WorkerError):
            await task
        return int(pid)

    pid = run_async(body())
    wait_until(partial(has_ended, pid), 10)
