"""The smallest Shiny app with each kind of route, and with ways to go wrong on request."""

import asyncio
import json
from contextlib import contextmanager
from pathlib import Path

from shiny import App, reactive, render, ui
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from icc_app.hosting import workers
from icc_app.hosting.config import current
from icc_app.server import Server
from tests.support import work


def tiny_pages():
    def server(input, output, session):
        def uploaded():
            with reactive.isolate():
                return Path(input.file()[0]["datapath"]).read_text()

        def raise_quoting(text):
            raise ValueError(text)

        async def flood(megabytes):
            for _ in range(megabytes):
                await session.send_custom_message("filler", {"text": "x" * 1_000_000})

        async def start_fit():
            fitting = asyncio.Event()
            task = asyncio.create_task(workers.run(work.long_fit, lambda *_: fitting.set()))
            session.on_ended(task.cancel)
            await fitting.wait()

        handlers = {
            "download": lambda: session.dynamic_route("file", lambda _: PlainTextResponse(uploaded())),
            "broken_download": lambda text: session.dynamic_route("broken", lambda _: raise_quoting(text)),
            "broken_handler": raise_quoting,
            "flood": flood,
            "fit": start_fit,
        }
        for name, handler in handlers.items():
            session.set_message_handler(name, handler)

        @output(suspend_when_hidden=False)
        @render.text
        def broken_output():
            raise_quoting(input.for_output())

        @reactive.effect
        def broken_effect():
            raise KeyError(input.for_effect())

    return App(ui.page_fluid(ui.input_file("file", "File")), server)


def create():
    return Server(tiny_pages(), current())


class ProtocolClient:
    """The browser's side of Shiny's protocol, over any websocket."""

    def __init__(self, send, receive):
        self._send, self._receive = send, receive
        self.heard = []
        self.send(method="init", data={})

    def send(self, **message):
        self._send(json.dumps(message))

    def call(self, method, *args):
        self.send(method=method, args=args, tag=1)
        while "response" not in (message := json.loads(self._receive())):
            self.heard.append(message)
        return message["response"].get("value", message["response"].get("error"))

    def start_upload(self, name="ratings.csv"):
        return self.call("uploadInit", [{"name": name, "size": 1, "type": "text/csv"}])

    def upload(self, client, content, name="ratings.csv"):
        job = self.start_upload(name)
        client.post(job["uploadUrl"], content=content).raise_for_status()
        self.call("uploadEnd", job["jobId"], "file")


def bare_app(serve=lambda session: None):
    document = ui.page_html("<html><head>HERE</head><body></body></html>", deps_replace_pattern="HERE")
    return App(document, lambda input, output, session: serve(session))


@contextmanager
def connected(app):
    """An HTTP client, and a page that has heard all that the server says at the start."""
    with TestClient(app) as client, client.websocket_connect("/websocket/") as socket:
        page = ProtocolClient(socket.send_text, socket.receive_text)
        page.call("no_such_handler")
        yield client, page
