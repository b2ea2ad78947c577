"""Python's own settings, for a process whose one thread serves every page."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# A page is thousands of lasting objects, which the collector would otherwise look through over and over.
COLLECTION_THRESHOLDS = (10_000, 3, 100)
SWITCH_SECONDS = 0.001  # the threads that talk to workers wait this long for each turn


@contextmanager
def tuned_for_a_crowd() -> Iterator[None]:
    thresholds, switch_seconds = gc.get_threshold(), sys.getswitchinterval()
    gc.freeze()  # the libraries stay for good, so no collection need look through them
    gc.set_threshold(*COLLECTION_THRESHOLDS)
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(switch_seconds)
