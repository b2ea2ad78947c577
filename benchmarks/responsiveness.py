"""How soon the server is ready, and how soon a changed answer shows, beside a bare Shiny app."""

import statistics
import tempfile
import time
import urllib.request
from pathlib import Path

from playwright.sync_api import sync_playwright

from icc_app.assets import EXAMPLES
from tests.support.driving import AppPage, launch_chromium, serving
from tests.support.servers import SERVE, starting_server, wait_until

STARTS, CHANGES = 5, 20

BARE_APP = """
import sys
from shiny import App, ui
App(ui.page_fluid("ready"), None).run(port=int(sys.argv[-1]), log_level="error")
"""

# From the change of an answer until the new form is in the headline and the browser has painted it.
TIME_ONE_CHANGE = """value => new Promise(done => {
    const control = document.querySelector('[data-page-body=reliability] [name=type]');
    const start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event('change', {bubbles: true}));
    const look = () => document.querySelector('.results .headline-label').textContent.includes(value)
        ? requestAnimationFrame(() => done(performance.now() - start))
        : requestAnimationFrame(look);
    look();
})"""


def serves_its_page(server):
    try:
        urllib.request.urlopen(server.url).close()
    except OSError:
        return False
    return True


def seconds_until_served(command):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with starting_server(Path(folder), command) as server:
            wait_until(lambda: serves_its_page(server))
            return time.perf_counter() - start


def main():
    ours, bare = (
        statistics.median(seconds_until_served(command) for _ in range(STARTS))
        for command in (SERVE, ("-c", BARE_APP))
    )
    print(f"Ready in {ours:.2f} s, {ours / bare:.1f} times a bare Shiny app ({bare:.2f} s)")
    with serving() as address, sync_playwright() as playwright:
        app = AppPage(launch_chromium(playwright).new_page(), address).open()
        for example in ("synthetic-knee-flexion.csv", "synthetic-tumour-readers.csv"):
            app.step("Your data").upload(EXAMPLES / example).step("Results")
            changes = ["consistency", "agreement"] * (CHANGES // 2)
            times = [app.settle().page.evaluate(TIME_ONE_CHANGE, change) for change in changes]
            print(f"{example}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
