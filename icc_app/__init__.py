"""Everything that a person sees. The statistics are in icc_core."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from icc_app.document import Document
    from icc_core.results import Result

__all__ = ["report"]

# A subpackage takes over its name when it is first imported, so that must happen before the function is made.
import_module("icc_app.report")


def report(result: "Result", **settings: Any) -> "Document":
    """Write up a result as the app's page does.

    Parameters
    ----------
    result : Result
        What an analysis in `icc_core` returned, such as `icc`, `fit_trends` or `plan_study`.
    **settings
        The page's choices of wording and view, such as ``instrument``, ``score_unit`` or ``guideline``.
        Whatever the result has settled cannot be changed here.

    Returns
    -------
    Document
        It has the Plotly ``figures``, and can ``save`` itself as HTML or Excel.

    Examples
    --------
    >>> from icc_core import icc
    >>> written = report(icc([[9, 8], [6, 5], [8, 8], [3, 4], [5, 5]]), instrument="pain")
    >>> written.title, written.figures[0].layout.title.text
    ('Inter-rater reliability of pain', 'Where the ICC falls')
    """
    from icc_app.document import document

    return document(result, settings)
