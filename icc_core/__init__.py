"""The statistics behind Intraclass. Public names load on first use, so that start-up stays quick."""

from importlib import import_module
from typing import Any

from icc_core.messages import FitError, InputError
from icc_core.version import __version__

_HOMES = {
    "icc": "reliability.analysis",
    "biomarker_icc": "biomarkers.analysis",
    "fit_trends": "trends.analysis",
    "analyse_mixture": "mixtures.analysis",
    "feature_icc": "features.analysis",
}

__all__ = ["FitError", "InputError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
