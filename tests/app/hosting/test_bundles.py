from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from icc_app.assets import WWW
from icc_app.hosting.bundles import Bundles


def test_every_script_and_style_is_served_in_a_bundle_that_a_browser_may_keep():
    client = TestClient(Bundles(PlainTextResponse("the pages")))
    for suffix, kind in ((".js", "text/javascript"), (".css", "text/css")):
        response = client.get(f"/www/intraclass{suffix}?v=1")
        assert response.headers["content-type"].startswith(kind)
        assert [
            path.name for path in WWW.glob(f"*{suffix}") if path.read_bytes() not in response.content
        ] == []
        again = client.get(f"/www/intraclass{suffix}", headers={"If-None-Match": response.headers["etag"]})
        assert (again.status_code, again.content) == (304, b"")
    assert client.get("/www/icon.svg").text == "the pages"
