from importlib import import_module
from pkgutil import walk_packages

import pytest

from icc_app import analyses
from icc_app.assets import EXAMPLES
from icc_app.ui.data_step import FileKind
from icc_core.tables.source import Source

OFFERED = {
    example.file: (kind, example)
    for module in walk_packages(analyses.__path__, "icc_app.analyses.")
    for kind in vars(import_module(module.name)).values()
    if isinstance(kind, FileKind)
    for example in kind.examples
}


@pytest.mark.parametrize("name", OFFERED)
def test_every_example_is_read_with_no_question(name):
    kind, example = OFFERED[name]
    assert kind.read(Source.from_path(EXAMPLES / name), example.options).require()


def test_every_bundled_file_is_offered():
    assert {path.name for path in EXAMPLES.iterdir() if not path.name.startswith("template")} == set(OFFERED)
