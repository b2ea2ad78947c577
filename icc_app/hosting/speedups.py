"""Two costs in other people's code that would each take a large share of a busy server's time."""

import sys
import typing
from functools import cache

from shiny import reactive


@cache
def apply_speedups() -> None:
    # Shiny reads the source of the whole call stack to name each reactive value for telemetry. That takes
    # about 0.3 s for each page opened, under the lock that all users share.
    reactive.Value._try_infer_name = lambda self: None  # type: ignore[method-assign]

    # htmltools checks every tag against a Protocol, whose members Python 3.11 lists anew each time. That
    # is half the time of rendering a report. Later versions remember them in just this way.
    if sys.version_info < (3, 12):
        for name in ("_get_protocol_attrs", "_is_callable_members_only"):
            setattr(typing, name, cache(getattr(typing, name)))
