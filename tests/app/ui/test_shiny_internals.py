"""What the app assumes of Shiny beyond its documentation, checked against the installed Shiny."""

import ast
import io
import json
import re
import subprocess
import sys
import tomllib
from contextlib import redirect_stderr, suppress
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType

import pytest
import shiny
import uvicorn
from packaging.requirements import Requirement
from shiny import module, reactive, ui
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from icc_app.ui import shiny_internals as internals
from tests.support.paths import ROOT
from tests.support.threads import run_async
from tests.support.tiny_app import ProtocolClient, bare_app, connected, tiny_pages


def session_of(page):
    return internals.session_id_in_greeting(json.dumps(page.heard[0]))


# The app


def test_shiny_itself_asks_uvicorn_for_the_same_event_loop(monkeypatch):
    class Asked(Exception):
        pass

    def configure(_config, *_, **options):
        raise Asked(options["loop"])

    monkeypatch.setattr(uvicorn.Config, "__init__", configure)
    with pytest.raises(Asked, match=f"^{internals.EVENT_LOOP}$"):
        shiny.run_app(bare_app(), dev_mode=False)


def inline_scripts(app):
    """The code in the page that a browser would run. The list of dependencies is only data."""
    scripts = re.findall("<script([^>]*)>(.*?)</script>", TestClient(app).get("/").text, re.DOTALL)
    return [code for attributes, code in scripts if code and "html-dependencies" not in attributes]


def test_the_only_inline_script_turns_on_spinners():
    [script] = inline_scripts(bare_app())
    assert "shinyBusySpinners" in script


def test_the_page_is_served_without_its_inline_script():
    app = bare_app()
    internals.remove_inline_scripts(app)
    assert inline_scripts(app) == []


def test_the_end_of_the_lifespan_shuts_shiny_down():
    app, events = bare_app(), []
    app.on_shutdown(lambda: events.append("stopped"))

    async def live():
        async with internals.lifespan(app):
            events.append("running")

    run_async(live())
    assert events == ["running", "stopped"]


# Modules


def test_the_current_module_is_the_prefix_of_its_ids():
    assert module.ui(module.ui(internals.current_module))("outer", "inner") == "outer-inner"


def test_an_id_within_a_module_is_not_prefixed_again():
    def resolved():
        return module.resolve_id(internals.id_within(module.resolve_id("data"), "file"))

    assert module.ui(resolved)("page") == "page-data-file"


def test_a_modules_handler_is_called_as_module_hyphen_handler():
    def serve(_):
        with internals.module_session("page"), internals.module_session("data") as session:
            session.set_message_handler("double", lambda number: 2 * number)

    with connected(bare_app(serve)) as (_, page):
        assert page.call("page-data-double", 4) == 8


def test_an_error_is_printed_to_standard_error_while_it_is_being_handled():
    handled = []

    class Watched(io.StringIO):
        def write(self, text):
            handled.append(type(sys.exception()))
            return len(text)

    app = bare_app(
        lambda session: session.set_message_handler("fail", lambda: reactive.effect(lambda: 1 / 0) and None)
    )
    with redirect_stderr(Watched()), connected(app) as (_, page):
        page.call("fail")
        with suppress(WebSocketDisconnect):
            page.call("no_such_handler")
        assert set(handled) == {ZeroDivisionError}


# Websocket messages


def test_the_first_message_holds_the_id_that_a_modules_session_has():
    ids = []

    def serve(_):
        with internals.module_session("page") as session:
            ids.append(internals.session_id(session))

    with connected(bare_app(serve)) as (_, page):
        assert ids == [session_of(page)]


def test_an_update_with_nothing_in_it_is_exactly_the_known_text():
    with TestClient(bare_app()) as client, client.websocket_connect("/websocket/") as socket:
        texts = []

        def receive():
            texts.append(socket.receive_text())
            return texts[-1]

        ProtocolClient(socket.send_text, receive).call("no_such_handler")
    assert internals.EMPTY_UPDATE in texts


def test_an_idle_session_is_spared_the_flush():
    app, texts = bare_app(), []
    internals.spare_idle_sessions(app)
    with TestClient(app) as client, client.websocket_connect("/websocket/") as socket:
        page = ProtocolClient(socket.send_text, lambda: texts.append(socket.receive_text()) or texts[-1])
        page.call("no_such_handler")
        page.call("no_such_handler")
    assert internals.EMPTY_UPDATE not in texts


def test_a_warning_message_is_what_notification_show_sends():
    def serve(_):
        ui.notification_show("Full", id="full", type="warning", duration=20)

    with connected(bare_app(serve)) as (_, page):
        [sent] = [message["notification"] for message in page.heard if "notification" in message]
    ours = internals.warning_message("Full", "full", 20)["notification"]
    assert sent["type"] == ours["type"]
    assert ours["message"].items() <= sent["message"].items()
    assert sent["message"].keys() - ours["message"].keys() == {"action", "closeButton"}


# Addresses and uploads


def test_an_uploads_address_names_its_session():
    with connected(tiny_pages()) as (_, page):
        assert internals.session_id_in_path("/" + page.start_upload()["uploadUrl"]) == session_of(page)


def test_a_downloads_address_names_its_session():
    def serve(session):
        session.set_message_handler("link", lambda: session.dynamic_route("a", lambda _: PlainTextResponse()))

    with connected(bare_app(serve)) as (_, page):
        assert internals.session_id_in_path("/" + page.call("link")) == session_of(page)


def test_shiny_has_no_route_but_the_page_the_websocket_sessions_and_static_files():
    paths = {route.path for route in bare_app().starlette_app.routes}
    assert {path for path in paths if internals.session_id_in_path(path) is None} == {"/", "/websocket/", ""}


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_only_the_upload_method_stores_a_file_and_it_goes_in_the_chosen_folder(tmp_path):
    with internals.uploads_stored_in(tmp_path), connected(tiny_pages()) as (client, page):
        address = page.start_upload()["uploadUrl"]
        for method in ("GET", "PUT", "PATCH"):
            client.request(method, address, content=b"1,2")
        assert files_in(tmp_path) == []
        client.request(internals.UPLOAD_METHOD, address, content=b"1,2")
        assert [path.read_bytes() for path in files_in(tmp_path)] == [b"1,2"]


def test_an_uploads_folder_is_known_by_its_name(tmp_path):
    with internals.uploads_stored_in(tmp_path), connected(tiny_pages()) as (client, page):
        page.upload(client, b"1,2")
        [upload] = files_in(tmp_path)
        assert [folder for folder in upload.parents if internals.is_upload_folder(folder)] == [upload.parent]


def test_shinys_own_file_input_has_the_same_progress_bar():
    html = str(ui.input_file("file", "File"))
    classes, inner = re.search(
        f'id="{internals.upload_progress_id("file")}" class="(.*?)">\\s*<div class="(.*?)"', html
    ).groups()
    assert set(internals.UPLOAD_PROGRESS_CLASS.split()) <= set(classes.split())
    assert inner == internals.UPLOAD_BAR_CLASS


# Shiny's script, as www/ uses it. The browser tests show the behaviour; these name what has gone.


@pytest.fixture(scope="module")
def client_scripts():
    client = TestClient(bare_app())
    return "".join(client.get(src).text for src in re.findall('<script src="(.*?)"', client.get("/").text))


CLIENT_ASSUMPTIONS = {
    "jQuery is a global": r"\.jQuery ?= ?\w+\.\$ ?=",
    "the app says whether it is connected": r"\bisConnected\(\) ?\{",
    "an event marks a new session": r'trigger\("shiny:sessioninitialized"\)',
    "an event marks a lost connection": r'type: ?"shiny:disconnected"',
    "every file input is bound": r"""find\('input\[type="file"\]'\)""",
    "a change starts the upload": r'"change\.fileInputBinding"',
    "the progress bar is found from the id": r'"_progress\.shiny-file-input-progress \.progress-bar"',
    "a running upload is marked active": r'\$container\(\)\.toggleClass\("active"',
    "a failed upload is marked as a danger": r'toggleClass\("progress-bar-danger"',
    "the app can be told to reconnect": r"\breconnect\(\) ?\{",
}


@pytest.mark.parametrize("assumption", CLIENT_ASSUMPTIONS)
def test_in_shinys_script(assumption, client_scripts):
    is_found = re.search(CLIENT_ASSUMPTIONS[assumption], client_scripts) is not None
    assert is_found, assumption


# The boundary

PUBLIC_MODULES = {"shiny", "shiny.module", "shiny.reactive", "shiny.session", "shiny.types", "shiny.ui"}
EXPORTED_BUT_UNDOCUMENTED = {"ResolvedId", "current_namespace"}
INTERNAL_TEXT = re.compile(r"fileupload-|/session/|sessionId|inputMessages|shiny-[a-z]")


@pytest.fixture(scope="module")
def private_names():
    """Shiny's private functions and attributes, and one attribute that only looks public."""
    source = "".join(path.read_text("utf-8") for path in Path(shiny.__file__).parent.rglob("*.py"))
    return {"starlette_app", *re.findall(r"(?:def |self\.)(_[a-z]\w*)", source)}


def internals_used(source, private_names):
    nodes = list(ast.walk(ast.parse(source)))
    imported, found = {}, []

    def is_public(owner, name):
        return owner.__name__ in PUBLIC_MODULES and name in set(owner.__all__) - EXPORTED_BUT_UNDOCUMENTED

    for node in nodes:
        if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "shiny":
            owner = import_module(node.module)
            found += [alias.name for alias in node.names if not is_public(owner, alias.name)]
            imported |= {alias.asname or alias.name: getattr(owner, alias.name) for alias in node.names}
        elif isinstance(node, ast.Import):  # `import shiny` would hide its uses from this check
            found += [alias.name for alias in node.names if alias.name.split(".")[0] == "shiny"]
    for node in nodes:
        match node:
            case ast.Attribute(value=ast.Name(id=name)) if isinstance(imported.get(name), ModuleType):
                found += [] if is_public(imported[name], node.attr) else [node.attr]
            case ast.Attribute() if node.attr in private_names and ast.unparse(node.value) != "self":
                found.append(node.attr)
            case ast.Subscript(value=ast.Attribute(attr="ui")):
                found.append("ui")
            case ast.ClassDef() if any(re.match(r"\w+", ast.unparse(b))[0] in imported for b in node.bases):
                found.append(node.name)
            case ast.Constant(value=str(text)):
                found += INTERNAL_TEXT.findall(text)
    return found


def test_no_other_module_touches_a_private_name_of_shiny(private_names):
    others = set((ROOT / "icc_app").rglob("*.py")) - {ROOT / "icc_app/ui/shiny_internals.py"}
    used = {path: internals_used(path.read_text("utf-8"), private_names) for path in others}
    assert {path: names for path, names in used.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from shiny._namespaces import Root",
        "from shiny.session import session_context",
        "from shiny import reactive; reactive._core",
        "from shiny import App\nclass Ours(App): pass",
        "session._send_message({})",
        "app.ui['html']",
        "path.startswith('/session/')",
    ],
)
def test_a_private_name_would_be_noticed(source, private_names):
    assert internals_used(source, private_names)


def test_the_command_line_and_the_worker_pool_load_without_shiny():
    code = (
        "import sys, icc_app.cli.serve, icc_app.hosting.workers; from icc_app.cli import main;"
        "assert main(['icc', 'icc_app/examples/shrout-fleiss.csv']) == 0; assert 'shiny' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True, timeout=120)


def test_the_pin_allows_the_installed_shiny_and_no_other_minor_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    [pin] = [one.specifier for one in map(Requirement, project["dependencies"]) if one.name == "shiny"]
    installed = metadata.version("shiny")
    major, minor = map(int, installed.split(".")[:2])
    assert installed in pin
    assert f"{major}.{minor + 1}" not in pin and f"{major}.{minor - 1}.99" not in pin
