"""Real server processes, on loopback."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support.paths import ROOT

SERVE = ("-m", "icc_app.cli", "serve")


@dataclass(frozen=True)
class ServerProcess:
    process: subprocess.Popen
    port: int
    folder: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    @property
    def websocket_url(self):
        return f"ws://127.0.0.1:{self.port}/websocket/"

    @property
    def log(self):
        return (self.folder / f"{self.port}.log").read_text(encoding="utf-8")

    @property
    def token(self):
        return re.search(r"token=(\S+)", self.log)[1]

    def has_stopped(self):
        return self.process.poll() is not None

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def uploads(self):
        return [path for path in self.folder.glob("intraclass-uploads-*/**/*") if path.is_file()]


@contextmanager
def starting_server(folder, command=SERVE, port=None, **settings):
    """A server whose log and temporary files are in `folder`. It may not listen yet."""
    port = port or free_port()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("INTRACLASS_")}
    environment |= {f"INTRACLASS_{name.upper()}": str(value) for name, value in settings.items()}
    with (folder / f"{port}.log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, *command, "--port", str(port)],
            cwd=ROOT,
            env={**environment, "TMPDIR": str(folder)},
            stdout=log,
            stderr=log,
        )
    try:
        yield ServerProcess(process, port, folder)
    finally:
        process.terminate()
        process.wait(30)


@contextmanager
def running_server(folder, command=SERVE, port=None, **settings):
    """A `starting_server` of Intraclass, once it listens."""
    with starting_server(folder, command, port, **settings) as server:
        wait_until(lambda: server.has_stopped() or ("is running" in server.log and is_listening(server.port)))
        assert not server.has_stopped(), server.log
        yield server


def cookie_header(client):
    """For a websocket that belongs to the same visitor as an HTTP client."""
    return {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
