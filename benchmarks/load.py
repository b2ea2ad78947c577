"""A lab's load on one server, on loopback: `python -m benchmarks.load`. It takes about four minutes.

Fifty users each upload their own synthetic ratings and keep changing answers, while another runs a
long fit. Then 500 visitors come and go. The clients speak Shiny's protocol and draw nothing, so an
update is timed from the click being sent to the report with the right ICC arriving.
"""

import argparse
import asyncio
import json
import re
import ssl
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import pandas as pd
import psutil
from websockets.asyncio.client import ClientConnection, connect

from tests.support.servers import ServerProcess, cookie_header, running_server

PASSWORD = "benchmark only"
PATIENCE_SECONDS = 120
ARRIVAL_SECONDS = 10
THINKING_SECONDS = (2, 6)
CHANGES = 12
VISITORS_AT_ONCE = 10
QUIET_SECONDS = 5
ANSWERS = [("unit", "average"), ("type", "consistency"), ("unit", "single"), ("type", "agreement")]
FORMS = ["ICC(A,k)", "ICC(C,k)", "ICC(C,1)", "ICC(A,1)"]  # after each of those answers
HEADLINE = re.compile(r'headline-label">(ICC\(.,.\)).*?headline-value">\s*<strong>(.*?)<', re.DOTALL)
_UNUSED_TLS = ssl.create_default_context()  # or each client would spend 20 ms loading certificates


class Tab:
    """One browser tab on the rater reliability page."""

    def __init__(self, client: httpx.AsyncClient, socket: ClientConnection) -> None:
        self._client, self._socket = client, socket
        self.slots = {"reliability-results": "", "reliability-status": ""}

    async def call(self, method: str, *args: object) -> Any:
        await self._socket.send(json.dumps({"method": method, "args": args, "tag": 1}))
        while "response" not in (message := await self._receive()):
            pass
        assert "error" not in message["response"], message
        return message["response"]["value"]

    async def upload(self, name: str, table: pd.DataFrame) -> None:
        content = table.to_csv(index=False).encode()
        job = await self.call("uploadInit", [{"name": name, "size": len(content), "type": "text/csv"}])
        (await self._client.post(job["uploadUrl"], content=content)).raise_for_status()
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
        message = json.loads(await self._socket.recv())
        self.slots |= {name: html or "" for name, html in message.get("values", {}).items()}
        assert not message.get("errors"), message["errors"]
        assert "callout error" not in self.slots["reliability-status"], self.slots["reliability-status"]
        return message


def _headline(html: str) -> tuple[str, str]:
    found = HEADLINE.search(html)
    return (found[1], found[2]) if found else ("", "")


@asynccontextmanager
async def opened(server: ServerProcess) -> AsyncIterator[Tab]:
    # A browser retries on a connection that the server has just closed as idle; httpx does not.
    no_reuse = httpx.Limits(max_keepalive_connections=0)
    async with httpx.AsyncClient(
        base_url=server.url, timeout=PATIENCE_SECONDS, trust_env=False, verify=_UNUSED_TLS, limits=no_reuse
    ) as client:
        (await client.post("sign-in", data={"password": PASSWORD}, follow_redirects=True)).raise_for_status()
        async with connect(
            server.websocket_url,
            additional_headers=cookie_header(client),
            proxy=None,
            max_size=None,
            max_queue=None,
        ) as socket:
            await socket.send(json.dumps({"method": "init", "data": {}}))
            tab = Tab(client, socket)
            await tab.call("open", "reliability", {})
            yield tab


def own_study(seed: int) -> tuple[pd.DataFrame, dict[str, float]]:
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
    return table, forms


def crowd_study(subjects: int = 20_000, raters: int = 2_000, each: int = 5) -> pd.DataFrame:
    """A sparse design with many raters, which REML is slow to fit."""
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(subjects), each)
    rater = np.concatenate([rng.choice(raters, each, replace=False) for _ in range(subjects)])
    score = rng.normal(50, 10, subjects)[subject] + rng.normal(0, 4, raters)[rater]
    score += rng.normal(0, 5, score.size)
    return pd.DataFrame({"subject": subject, "rater": [f"R{one}" for one in rater], "score": score.round(1)})


async def analyse(server: ServerProcess, seed: int, changes: int = 0) -> list[float]:
    """One user's visit, and the seconds that each of its updates took."""
    (table, forms), name = own_study(seed), f"study-{seed}.csv"
    rng, updates = np.random.default_rng(seed), []
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS) if changes else 0)
    async with opened(server) as tab:
        await tab.upload(name, table)
        await tab.expect(name, "ICC(A,1)", forms["ICC(A,1)"])
        for change in range(changes):
            await asyncio.sleep(rng.uniform(*THINKING_SECONDS))
            form, start = FORMS[change % len(FORMS)], time.perf_counter()
            await tab.call("reliability-set", *ANSWERS[change % len(ANSWERS)])
            await tab.expect(name, form, forms[form])
            updates.append(time.perf_counter() - start)
    return updates


async def keep_fitting(server: ServerProcess, table: pd.DataFrame, starts: list[float]) -> None:
    async with opened(server) as tab:
        while True:
            starts.append(time.perf_counter())
            name = f"crowd-{len(starts)}.csv"
            await tab.upload(name, table)
            await tab.wait_for(lambda html, name=name: name in html)  # type: ignore[misc]


async def rush_hour(server: ServerProcess, users: int) -> bool:
    alone = np.median(await analyse(server, 0, changes=len(ANSWERS)))
    starts: list[float] = []
    async with asyncio.TaskGroup() as group:
        fitting = group.create_task(keep_fitting(server, crowd_study(), starts))
        visits = [group.create_task(analyse(server, seed, CHANGES)) for seed in range(1, users + 1)]
        await asyncio.wait(visits)
        fitting.cancel()
    updates = [seconds for visit in visits for seconds in visit.result()]
    median, high, slowest = np.percentile(updates, [50, 95, 100])
    longest_fit = np.diff([*starts, time.perf_counter()]).max()
    print(f"{users} users, {len(updates)} updates: no error, and each showed that user's own ICC")
    print(f"Long fits beside them, back to back: {len(starts)}, the longest {longest_fit:.0f} s")
    print(f"Update: median {median:.2f} s, 95th percentile {high:.2f} s, slowest {slowest:.2f} s")
    print(f"Update for a lone user: {alone:.3f} s; the median under load is {median / alone:.1f} times that")
    print(f"Load on the machine by then: {psutil.getloadavg()[0]:.1f}")
    return bool(high < 1)


async def many_visits(server: ServerProcess, visits: int) -> bool:
    async def come_and_go(count: int) -> tuple[float, float]:
        for first in range(0, count, VISITORS_AT_ONCE):
            seeds = range(first, min(first + VISITORS_AT_ONCE, count))
            await asyncio.gather(*(analyse(server, seed) for seed in seeds))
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
    parser.add_argument("--users", type=int, default=50, choices=range(1, 100), metavar="1..99")
    parser.add_argument("--visits", type=int, default=500, choices=range(1, 5001), metavar="1..5000")
    args = parser.parse_args()

    async def measure(server: ServerProcess) -> bool:
        async with asyncio.timeout(1200):
            return all([await rush_hour(server, args.users), await many_visits(server, args.visits)])

    print(f"{psutil.cpu_count()} processors, clients included; load {psutil.getloadavg()[0]:.1f} at start")
    with tempfile.TemporaryDirectory() as folder, running_server(Path(folder), password=PASSWORD) as server:
        is_met = asyncio.run(measure(server))
        errors = server.log.count(" ERROR ")
    print(f"Errors in the server's log: {errors}")
    return 0 if is_met and not errors else 1


if __name__ == "__main__":
    sys.exit(main())
