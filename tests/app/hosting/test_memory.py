import asyncio

import numpy as np
import pytest

from icc_app.hosting import memory
from icc_app.hosting.config import ServerConfig
from icc_app.hosting.pickled import Pickled
from icc_core.messages import InputError
from tests.support.threads import run_async

MB = 1_000_000


@pytest.fixture(autouse=True)
def small_server(monkeypatch):
    monkeypatch.setattr(memory, "current", lambda: ServerConfig(user_memory_mb=10, total_memory_mb=15))
    monkeypatch.setattr(memory, "_reserved", {})
    monkeypatch.setattr(memory, "_tidyings_due", [])


def test_a_page_is_held_to_its_allowance_and_a_replacement_is_not_counted_twice():
    memory.reserve("ann", "file", 6 * MB)
    memory.reserve("ann", "file", 7 * MB)
    with pytest.raises(InputError, match="10 MB"):
        memory.reserve("ann", "report", 4 * MB)
    memory.reserve("ann", "report", 3 * MB)


def test_a_full_server_refuses_large_data_only_until_someone_leaves():
    memory.reserve("ann", "file", 10 * MB)
    memory.reserve("bob", "file", 5 * MB)
    memory.reserve("cat", "file", 20_000)
    with pytest.raises(InputError, match="other people"):
        memory.reserve("cat", "file", 5 * MB)

    async def leave():
        memory.release("ann")

    run_async(leave())
    memory.reserve("cat", "file", 5 * MB)


def test_size_counts_arrays_text_and_bytes_once_each():
    array = np.zeros((500, 1000)).T
    value = {"twice": [array, array], "text": "x" * MB, "file": bytes(2 * MB)}
    assert Pickled(value).size == pytest.approx(7 * MB, rel=0.001)


def test_a_closed_page_is_collected_once_a_crowd_has_thinned(monkeypatch):
    collections = []
    monkeypatch.setattr(memory, "_free_closed_sessions", lambda: collections.append(len(memory._reserved)))
    monkeypatch.setattr(memory, "TIDY_SECONDS", 0.01)
    monkeypatch.setattr(memory, "TIDY_AGAIN_SECONDS", 0.3)

    async def leave():
        for page in range(200):
            memory.reserve(str(page), "file", 1)
        memory.release("0")
        await asyncio.sleep(0.05)
        assert collections == []
        for page in range(1, 200):
            memory.release(str(page))
        while memory._tidyings_due:
            await asyncio.sleep(0.01)

    run_async(leave())
    assert set(collections) == {0}
