"""What a person can choose in an analysis of repeat measurements."""

from dataclasses import dataclass
from typing import Literal

from icc_app.report.settings import setting
from icc_core.biomarkers.result import DEFAULT_TARGET
from icc_core.reliability.bands import GUIDELINES

LOD = (
    "Detection limit",
    "Needed for ND and <LOD. One number for all, or NAME=NUMBER for each chemical.",
)
UNIT = ("Unit of the values", "Such as µg/L, if the file does not say.")


@dataclass(frozen=True)
class RepeatSettings:
    lod: tuple[str, ...] = setting((), *LOD, placeholder="From the file", refits=True)
    log: bool = setting(True, "Analyse logarithms", "Right for nearly all concentrations.", refits=True)
    target: float = setting(
        DEFAULT_TARGET, "Target reliability", "For the mean of a person's samples.", refits=True
    )
    confidence: float = setting(0.95, "Confidence level", "0.95 gives 95% intervals.", refits=True)
    guideline: Literal["koo-li", "cicchetti"] = setting(
        "koo-li", "Guideline", choices={key: guideline.name for key, guideline in GUIDELINES.items()}
    )
    chemical: str = setting("", "Chemical in detail", "Which of a panel to open.")
    measured: str = setting("", "What was measured", "Such as urinary bisphenol A.")
    value_unit: str = setting("", *UNIT)
