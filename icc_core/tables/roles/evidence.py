"""What a rule can say about whether a column plays a role."""

from dataclasses import dataclass
from enum import Enum, IntEnum


class Kind(Enum):
    NAME = "name"  # the heading, alone or beside the other headings
    STRUCTURE = "structure"  # how the cells are arranged
    NUMBERS = "numbers"  # their scale, agreement and arithmetic


class Strength(IntEnum):
    WEAK = 1
    STRONG = 2
    DECISIVE = 4  # could hardly be chance; a name counts as strong at most


@dataclass(frozen=True)
class Evidence:
    supports: bool
    kind: Kind
    strength: Strength
    reason: str  # shown to people, and completes "This column ..."
    instead: str = ""  # the role that evidence against points to, if any


def supporting(kind: Kind, strength: Strength, reason: str) -> Evidence:
    return Evidence(True, kind, strength, reason)


def opposing(kind: Kind, strength: Strength, reason: str, instead: str = "") -> Evidence:
    return Evidence(False, kind, strength, reason, instead)
