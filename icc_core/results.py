"""What the result of every analysis has in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self


@dataclass(frozen=True, eq=False)
class Request:
    """What an analysis was asked, so that its result can be written up."""

    data: Any  # as the analysis's reader gives them
    choices: Mapping[str, Any]  # the keyword arguments


@dataclass(frozen=True, eq=False)
class Result:
    request: Request | None = field(default=None, kw_only=True, repr=False, compare=False)

    def answering(self, data: Any, /, **choices: Any) -> Self:
        return replace(self, request=Request(data, choices))
