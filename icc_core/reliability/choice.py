"""The choice of ICC form, and the names that the forms go by."""

from dataclasses import dataclass
from typing import Literal, get_args

from icc_core.messages import InputError

IccModel = Literal["one-way", "two-way-random", "two-way-mixed"]
Unit = Literal["single", "average"]
Type = Literal["agreement", "consistency"]
Claim = Literal["these-raters", "other-raters"]

CLAIMS: tuple[Claim, ...] = get_args(Claim)


@dataclass(frozen=True)
class Choice:
    """One of McGraw and Wong's ten forms, and the raters that its interval is to hold for."""

    model: IccModel = "two-way-random"
    unit: Unit = "single"
    type: Type = "agreement"
    claim: Claim = "these-raters"

    def __post_init__(self) -> None:
        for name, kind in (("model", IccModel), ("unit", Unit), ("type", Type), ("claim", Claim)):
            if getattr(self, name) not in get_args(kind):
                raise InputError(f"The {name} must be one of: {', '.join(get_args(kind))}.")
        if self.model == "one-way" and self.type == "consistency":
            raise InputError(
                "A one-way model cannot tell a rater's leniency from error, so it has no consistency form. "
                "Choose agreement, or a two-way model."
            )
        if self.model == "two-way-mixed" and self.claim == "other-raters":
            raise InputError(
                "A mixed model takes these raters to be the only ones of interest, so it supports no claim "
                "about others. Choose the two-way random model, or the claim about these raters."
            )

    @property
    def key(self) -> str:
        """
        >>> Choice("one-way", "average").key
        'ICC(1,k)'
        """
        family = "1" if self.model == "one-way" else "A" if self.type == "agreement" else "C"
        return f"ICC({family},{'1' if self.unit == 'single' else 'k'})"


TEN_FORMS = tuple(
    Choice(model, unit, kind)
    for model in get_args(IccModel)
    for kind in get_args(Type)
    for unit in get_args(Unit)
    if (model, kind) != ("one-way", "consistency")
)
