"""A class on one server, on loopback: `python -m benchmarks.load`. It takes about three minutes.

Two hundred users open the app, see the worked example, upload their own synthetic ratings and keep changing
answers, while another runs a long fit. Then visitors come and go. The clients speak Shiny's protocol and draw
nothing, so each wait is timed from the request being sent to the report with the right ICC arriving.
It exits with status 1 if a target is missed.
"""

import argparse
import asyncio
import json
import re
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import psutil
from websockets.asyncio.client import ClientConnection, connect

from icc_app.analyses.ratings.examples import EXAMPLES
from tests.support.servers import ServerProcess, running_server

PASSWORD = "benchmark only"
PATIENCE_SECONDS = 120
ARRIVAL_SECONDS = 10
CHOOSING_SECONDS = (5, 35)  # to read the first screen and find a file
THINKING_SECONDS = (2, 6)
TARGET_SECONDS = 1
CHANGES = 12
VISITORS_AT_ONCE = 10
QUIET_SECONDS = 5
ANSWERS = [("unit", "average"), ("type", "consistency"), ("unit", "single"), ("type", "agreement")]
FORMS = ["ICC(A,k)", "ICC(C,k)", "ICC(C,1)", "ICC(A,1)"]  # after each of those answers
HEADLINE = re.compile(r'headline-label">(ICC\(.,.\)).*?headline-value">\s*<strong>(.*?)<', re.DOTALL)
FILE_NAME = re.compile(r"study-\d+\.csv")
ASSET = re.compile(r'<(?:script|link)[^>]* (?:src|href)="([^"]+)"')


class Browser:
    """Just enough HTTP. The clients share the server's processors, and httpx costs more than the server."""

    def __init__(self, server: ServerProcess) -> None:
        self._port = server.port
        self._cookies: dict[bytes, bytes] = {}

    @property
    def cookie(self) -> str:
        return b"; ".join(map(b"=".join, self._cookies.items())).decode()

    async def fetch(self, path: str, body: bytes = b"", encoding: str = "identity") -> bytes:
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port, limit=2**22)
        request = (
            f"{'POST' if body else 'GET'} /{path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
            f"Cookie: {self.cookie}\r\nAccept-Encoding: {encoding}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        writer.write(request.encode() + body)
        head, content = await reader.readuntil(b"\r\n\r\n"), await reader.read()
        writer.close()
        assert int(head.split()[1]) < 400, (path, head)
        self._cookies.update(re.findall(rb"(?i)set-cookie: (\w+)=([^;]*)", head))
        return content


@dataclass
class Waits:
    """In seconds."""

    arrival: list[float] = field(default_factory=list)
    upload: list[float] = field(default_factory=list)
    change: list[float] = field(default_factory=list)


class Tab:
    """One browser tab on the rater reliability page."""

    def __init__(self, browser: Browser, socket: ClientConnection) -> None:
        self._browser, self._socket = browser, socket
        self._own_files = {EXAMPLES[0].file}
        self.slots = {"reliability-results": ""}

    async def call(self, method: str, *args: object) -> Any:
        await self._socket.send(json.dumps({"method": method, "args": args, "tag": 1}))
        while "response" not in (message := await self._receive()):
            pass
        assert "error" not in message["response"], message
        return message["response"]["value"]

    async def upload(self, name: str, content: bytes) -> None:
        self._own_files.add(name)
        job = await self.call("uploadInit", [{"name": name, "size": len(content), "type": "text/csv"}])
        await self._browser.fetch(job["uploadUrl"], content)
        await self.call("uploadEnd", job["jobId"], "reliability-data-file")

    async def wait_for(self, is_wanted: Callable[[str], bool]) -> None:
        while not is_wanted(self.slots["reliability-results"]):
            await self._receive()

    async def expect(self, name: str, form: str, value: float) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await self.wait_for(lambda html: name in html and _headline(html)[0] == form)
        shown = _headline(self.slots["reliability-results"])[1]
        assert abs(float(shown) - value) <= 0.00501, f"{name}: {form} is {value}, and was shown as {shown}"

    async def _receive(self) -> dict[str, Any]:
        text = str(await self._socket.recv())
        assert set(FILE_NAME.findall(text)) <= self._own_files, "A page was sent another user's file name"
        message = json.loads(text)
        self.slots |= message.get("custom", {}).get("slots", {})
        assert "callout error" not in text, text
        return message


def _headline(html: str) -> tuple[str, str]:
    found = HEADLINE.search(html)
    return (found[1], found[2]) if found else ("", "")


@asynccontextmanager
async def opened(server: ServerProcess) -> AsyncIterator[Tab]:
    """Sign in, load the page and all its files into an empty cache, and wait for the worked example."""
    browser = Browser(server)
    await browser.fetch("sign-in", urlencode({"password": PASSWORD}).encode())
    assets = ASSET.findall((await browser.fetch("")).decode())
    assert any("plotly" in address for address in assets), assets
    await asyncio.gather(*(browser.fetch(unescape(address), encoding="gzip") for address in assets))
    async with connect(
        server.websocket_url,
        additional_headers={"Cookie": browser.cookie},
        proxy=None,
        max_size=None,
        max_queue=None,
    ) as socket:
        await socket.send(json.dumps({"method": "init", "data": {}}))
        tab = Tab(browser, socket)
        await tab.call("open", "reliability", {})
        await tab.wait_for(lambda html: EXAMPLES[0].file in html)
        yield tab


def own_study(seed: int) -> tuple[bytes, dict[str, float]]:
    """Thirty subjects and three raters, with their ICCs worked out here from the mean squares."""
    rng, n, k = np.random.default_rng(seed), 30, 3
    scores = (50 + rng.normal(0, 10, (n, 1)) + [0, 3, 6] + rng.normal(0, rng.uniform(3, 9), (n, k))).round(1)
    subjects, raters = k * scores.mean(1).var(ddof=1), n * scores.mean(0).var(ddof=1)
    error = (scores.var() * n * k - subjects * (n - 1) - raters * (k - 1)) / ((n - 1) * (k - 1))
    signal = (subjects - error) / k
    noises = {"A": error + (raters - error) / n, "C": error}
    forms = {
        f"ICC({kind},{unit})": signal / (signal + noise / count)
        for kind, noise in noises.items()
        for unit, count in (("1", 1), ("k", k))
    }
    table = pd.DataFrame(scores, columns=["Rater A", "Rater B", "Rater C"])
    table.insert(0, "Patient", [f"P{number}" for number in range(n)])
    return table.to_csv(index=False).encode(), forms


def crowd_study(subjects: int = 20_000, raters: int = 2_000, each: int = 5) -> bytes:
    """A sparse design with many raters, which REML is slow to fit."""
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(subjects), each)
    rater = np.concatenate([rng.choice(raters, each, replace=False) for _ in range(subjects)])
    score = rng.normal(50, 10, subjects)[subject] + rng.normal(0, 4, raters)[rater]
    score += rng.normal(0, 5, score.size)
    table = pd.DataFrame({"subject": subject, "rater": [f"R{one}" for one in rater], "score": score.round(1)})
    return table.to_csv(index=False).encode()


async def analyse(server: ServerProcess, seed: int, waits: Waits, changes: int = 0, pace: float = 0) -> None:
    """One user's visit. At a `pace` of 0 they never stop to think."""
    (table, forms), name = own_study(seed), f"study-{seed}.csv"
    rng = np.random.default_rng(seed)

    async def pause(*limits: float) -> float:
        await asyncio.sleep(pace * rng.uniform(*limits))
        return time.perf_counter()

    start = await pause(0, ARRIVAL_SECONDS)
    async with opened(server) as tab:
        waits.arrival.append(time.perf_counter() - start)
        start = await pause(*CHOOSING_SECONDS)
        await tab.upload(name, table)
        await tab.expect(name, "ICC(A,1)", forms["ICC(A,1)"])
        waits.upload.append(time.perf_counter() - start)
        for change in range(changes):
            form, start = FORMS[change % len(FORMS)], await pause(*THINKING_SECONDS)
            await tab.call("reliability-set", *ANSWERS[change % len(ANSWERS)])
            await tab.expect(name, form, forms[form])
            waits.change.append(time.perf_counter() - start)


async def keep_fitting(server: ServerProcess, table: bytes, starts: list[float]) -> None:
    async with opened(server) as tab:
        while True:
            starts.append(time.perf_counter())
            name = f"crowd-{len(starts)}.csv"
            await tab.upload(name, table)
            await tab.wait_for(lambda html, name=name: name in html)  # type: ignore[misc]


async def costs(server: ServerProcess, users: int = 10) -> None:
    """Processor time, which other work on the machine hardly changes. It also warms the server."""

    def spent() -> np.ndarray:
        workers = sum(sum(process.cpu_times()[:4]) for process in server.descendants())
        return np.array(
            [sum(psutil.Process(server.process.pid).cpu_times()[:2]), workers, time.process_time()]
        )

    async def arrive(_seed: int) -> None:
        async with opened(server):
            pass

    async def cost_of(visit: Callable[[int], Awaitable[None]]) -> np.ndarray:
        before = spent()
        for seed in range(users):
            await visit(seed)
        return 1000 * (spent() - before) / users

    await analyse(server, 0, Waits(), len(ANSWERS))
    arrival = await cost_of(arrive)
    upload = await cost_of(lambda seed: analyse(server, seed, Waits()))
    changes = await cost_of(lambda seed: analyse(server, seed, Waits(), CHANGES))
    each = {"arrival": arrival, "upload": upload - arrival, "change": (changes - upload) / CHANGES}
    for name, cost in each.items():
        print("One {}: {:.0f} ms in the server, {:.0f} in workers, {:.0f} in the client".format(name, *cost))


async def rush_hour(server: ServerProcess, users: int) -> bool:
    starts: list[float] = []
    waits = Waits()
    async with asyncio.TaskGroup() as group:
        fitting = group.create_task(keep_fitting(server, crowd_study(), starts))
        await asyncio.wait(
            [group.create_task(analyse(server, seed, waits, CHANGES, pace=1)) for seed in range(1, users + 1)]
        )
        fitting.cancel()
    longest_fit = np.diff([*starts, time.perf_counter()]).max()
    print(f"{users} users: no error, and each saw their own ICC and nobody else's file")
    print(f"Long fits beside them, back to back: {len(starts)}, the longest {longest_fit:.0f} s")
    is_met = True
    for name, seconds in vars(waits).items():
        median, high, slowest = np.percentile(seconds, [50, 95, 100])
        is_met &= bool(high < TARGET_SECONDS)
        print(
            f"{len(seconds)} {name}s: median {median:.2f} s, 95th percentile {high:.2f} s, "
            f"slowest {slowest:.2f} s{'' if high < TARGET_SECONDS else ': MISSED'}"
        )
    print(f"Load on the machine by then: {psutil.getloadavg()[0]:.1f}")
    return is_met


async def many_visits(server: ServerProcess, visits: int) -> bool:
    async def come_and_go(count: int) -> tuple[float, float]:
        for first in range(0, count, VISITORS_AT_ONCE):
            seeds = range(first, min(first + VISITORS_AT_ONCE, count))
            await asyncio.gather(*(analyse(server, seed, Waits()) for seed in seeds))
        await asyncio.sleep(QUIET_SECONDS)
        return _megabytes([psutil.Process(server.process.pid)]), _megabytes(server.descendants())

    warm, after = await come_and_go(2 * VISITORS_AT_ONCE), await come_and_go(visits)
    print(f"Server memory: {warm[0]:.0f} MB warm, {after[0]:.0f} MB after {visits} visits")
    print(f"Worker memory: {warm[1]:.0f} MB warm, {after[1]:.0f} MB after (shared pages count in each)")
    print(f"Uploads left on disk: {len(server.uploads())}")
    return after[0] < 1.2 * warm[0] and not server.uploads()


def _megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=200, help="0 leaves the class out")
    parser.add_argument("--visits", type=int, default=500, help="0 leaves the check of memory out")
    args = parser.parse_args()

    async def measure(server: ServerProcess) -> bool:
        async with asyncio.timeout(1200):
            await costs(server)
            parts = ((rush_hour, args.users), (many_visits, args.visits))
            return all([await part(server, count) for part, count in parts if count > 0])

    print(f"{psutil.cpu_count()} processors, clients included; load {psutil.getloadavg()[0]:.1f} at start")
    with tempfile.TemporaryDirectory() as folder, running_server(Path(folder), password=PASSWORD) as server:
        is_met = asyncio.run(measure(server))
        errors = server.log.count(" ERROR ")
    print(f"Errors in the server's log: {errors}")
    return 0 if is_met and not errors else 1


if __name__ == "__main__":
    sys.exit(main())
