"""Labels as codes."""

from dataclasses import dataclass

from icc_core.values import Codes


@dataclass(frozen=True, eq=False)
class Factor:
    """A label for each value. Codes run from 0, and every name is in use."""

    codes: Codes
    names: tuple[str, ...]
