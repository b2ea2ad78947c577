"""Where the stylesheets, scripts and examples are."""

from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries www inside the package; a checkout keeps it at the top.
WWW = _PACKAGE / "www" if (_PACKAGE / "www").is_dir() else _PACKAGE.parent / "www"
EXAMPLES = _PACKAGE / "examples"


def plotly_script() -> Path:
    """Plotly's own bundle, found without importing Plotly."""
    spec = find_spec("plotly")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
