"""What only a real server shows: its log, its sockets, and what it leaves behind."""

import socket
import tempfile
from contextlib import contextmanager
from functools import partial

import httpx
import pytest
from starlette.testclient import TestClient
from websockets.sync.client import connect

from icc_app.cli import main
from icc_app.hosting import workers
from icc_app.hosting.scratch import clear_leftovers
from tests.support.servers import cookie_header, has_ended, running_server, wait_until
from tests.support.tiny_app import ProtocolClient, create

TINY = ("-m", "shiny", "run", "--factory", "tests.support.tiny_app:create")
CELL = "Jane Roe"


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("tiny"), (*TINY, "--host", "0.0.0.0")) as server:
        yield server


@contextmanager
def opened(server, **socket_options):
    with httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False) as client:
        client.get(f"?token={server.token}" if "token=" in server.log else "").raise_for_status()
        with connect(
            server.websocket_url, additional_headers=cookie_header(client), proxy=None, **socket_options
        ) as websocket:
            yield client, ProtocolClient(websocket.send, partial(websocket.recv, 30))


def test_shiny_run_on_every_address_requires_sign_in(shared_server):
    assert httpx.get(shared_server.url, trust_env=False).headers["location"] == "sign-in"


def test_the_log_and_the_page_get_no_cell_file_name_session_or_token(shared_server):
    with opened(shared_server) as (client, page):
        page.upload(client, CELL.encode(), name=f"{CELL}.csv")
        download = page.call("download")
        client.get(download)
        assert CELL not in page.call("broken_handler", CELL)
        page.send(method="update", data={"for_output": CELL})
        broken = client.get(page.call("broken_download", CELL))
        assert broken.status_code == 500
        assert CELL not in broken.text + str(page.heard)
        page.send(method="update", data={"for_effect": CELL})
        wait_until(lambda: "KeyError at support/tiny_app.py:" in shared_server.log)
    with opened(shared_server) as (_, page):
        page.send(method=CELL)
        wait_until(lambda: "ProtocolError at" in shared_server.log)
    log = shared_server.log
    assert log.count("ValueError at support/tiny_app.py:") == 2
    assert "Jane" not in log
    assert download.split("/")[1] not in log
    assert log.count(shared_server.token) == 1  # the link at start


def test_a_browser_that_stops_reading_stalls_nobody(shared_server):
    asleep = opened(shared_server, compression=None, max_queue=1, close_timeout=0)
    with asleep as (_, sleeper), opened(shared_server) as (_, awake):
        sleeper.send(method="flood", args=[30], tag=1)
        for _ in range(20):
            assert awake.call("download").startswith("session/")


def test_a_killed_server_leaves_no_worker_and_its_uploads_go_at_the_next_start(tmp_path, monkeypatch):
    with running_server(tmp_path, TINY) as server, opened(server) as (client, page):
        assert "Only this computer" in server.log
        page.upload(client, CELL.encode())
        page.call("fit")
        clear_leftovers(tmp_path)
        assert len(server.uploads()) == 1
        descendants = server.descendants()
        server.process.kill()
        wait_until(lambda: all(has_ended(process.pid) for process in descendants), 10)
    assert descendants and server.uploads()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(workers, "QUICK_PLACES", 0)
    with TestClient(create()):
        assert not server.uploads()


def test_a_busy_port_gets_a_clear_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 2
    assert f"Port {port} is already in use" in capsys.readouterr().err
