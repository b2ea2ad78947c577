"""The machine's own Firefox, over WebDriver BiDi. Playwright drives only a build of its own."""

import json
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.driving import SETTLED
from tests.support.servers import free_port, is_listening, wait_until


@contextmanager
def running_firefox(program, folder):
    """Its downloads go to `folder`."""
    port, profile = free_port(), folder / "profile"
    profile.mkdir()
    settings = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", str(port)]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: is_listening(port))
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


class Firefox:
    def __init__(self, socket):
        self._socket = socket
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        self.command("browsingContext.setViewport", viewport={"width": 1280, "height": 900})

    def _send(self, method, **parameters):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        reply = json.loads(self._socket.recv(60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def command(self, method, **parameters):
        return self._send(method, context=self._tab, **parameters)

    def evaluate(self, expression):
        reply = self._send(
            "script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return reply["result"]

    def in_view(self, selector, text=""):
        """Wait for such an element on a settled page, and bring it to the middle of the window."""
        find = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find(one => one.checkVisibility() && one.textContent.includes({json.dumps(text)}))"""
        wait_until(lambda: self.evaluate(f"({SETTLED})() && !!{find}")["value"])
        self.evaluate(f"{find}.scrollIntoView({{block: 'center', behavior: 'instant'}})")
        return {"sharedId": self.evaluate(find)["sharedId"]}

    def click(self, selector, text):
        origin = {"type": "element", "element": self.in_view(selector, text)}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        moves = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses]
        self.command("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}])
