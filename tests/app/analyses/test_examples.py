import pytest

from icc_app import registry
from icc_app.assets import EXAMPLES
from icc_core import Source

KINDS = filter(None, (registry.analysis(command).file for command in registry.ANALYSES))
OFFERED = {example.file: (kind, example) for kind in KINDS for example in kind.examples}


@pytest.mark.parametrize("name", OFFERED)
def test_every_example_is_read_with_no_question(name):
    kind, example = OFFERED[name]
    assert kind.read(Source.from_path(EXAMPLES / name), example.options).require()


def test_every_bundled_file_is_offered():
    assert {path.name for path in EXAMPLES.iterdir() if not path.name.startswith("template")} == set(OFFERED)
