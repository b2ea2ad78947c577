"""Each of these files gives the right answer, or a refusal that names the cause."""

import json

import pytest

from icc_app.cli import main
from tests.support.paths import DATA

EXPECTED = json.loads((DATA / "layouts/expected.json").read_text(encoding="utf-8"))


def assert_holds(found, wanted):
    if isinstance(wanted, dict):
        for key, part in wanted.items():
            assert_holds(found[key], part)
    else:
        assert found == pytest.approx(wanted, abs=EXPECTED["tolerance"])


@pytest.mark.parametrize("case", EXPECTED["cases"], ids=lambda case: case["file"])
def test_a_file_is_read_rightly_or_refused(case, capsys):
    path = str(DATA / "layouts" / case["file"])
    status = main(["icc", path, *case["options"], "--json"])
    output, message = capsys.readouterr()
    if status == 0:
        assert_holds(json.loads(output), case["result"])
    else:
        assert status == 2
        for word in case["refusal"]:
            assert word.lower() in message.replace(path, "").lower()
