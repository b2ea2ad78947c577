"""Where the stylesheets, scripts and examples are."""

from importlib.util import find_spec
from pathlib import Path

from icc_core.version import __version__

_PACKAGE = Path(__file__).parent

# A wheel carries www inside the package; a checkout keeps it at the top.
WWW = _PACKAGE / "www" if (_PACKAGE / "www").is_dir() else _PACKAGE.parent / "www"
EXAMPLES = _PACKAGE / "examples"

# Each is served as one file. A script may use those before it.
BUNDLES = {
    "intraclass.css": ("report.css", "app.css", "plan.css", "guide.css"),
    "intraclass.js": (
        *("figure.js", "table.js", "slots.js", "storage.js", "places.js", "app.js"),
        *("files.js", "grid.js", "sign-out.js", "guide.js"),
    ),
}


def asset_link(name: str) -> str:
    """The address of a file in www. The version keeps browsers from using an older release's copy."""
    return f"www/{name}?v={__version__}"


def plotly_script() -> Path:
    """Plotly's own bundle, found without importing Plotly."""
    spec = find_spec("plotly")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
