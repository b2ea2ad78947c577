"""After a browser test, the main thread holds the event loop of Playwright, and can start no other."""

import asyncio
from concurrent.futures import ThreadPoolExecutor


def in_own_thread(function, *args):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *args).result()


def run_async(coroutine):
    return in_own_thread(asyncio.run, coroutine)
