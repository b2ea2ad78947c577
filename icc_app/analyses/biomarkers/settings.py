"""What a person can choose in each part of the biomarker analysis."""

from dataclasses import dataclass
from typing import Literal

from icc_app.report.settings import setting
from icc_core.biomarkers.result import DEFAULT_TARGET
from icc_core.biomarkers.synthetic import Study, repeat_range
from icc_core.reliability.bands import GUIDELINES

_LOD = (
    "Detection limit",
    "Needed for ND and <LOD. One number for all, or NAME=NUMBER for each chemical.",
)
_CONFIDENCE = ("Confidence level", "0.95 gives 95% intervals.")
_UNIT = ("Unit of the values", "Such as µg/L, if the file does not say.")


@dataclass(frozen=True)
class RepeatSettings:
    lod: tuple[str, ...] = setting((), *_LOD, placeholder="From the file")
    log: bool = setting(True, "Analyse logarithms", "Right for nearly all concentrations.")
    target: float = setting(DEFAULT_TARGET, "Target reliability", "For the mean of a person's samples.")
    confidence: float = setting(0.95, *_CONFIDENCE)
    guideline: Literal["koo-li", "cicchetti"] = setting(
        "koo-li", "Guideline", choices={key: guideline.name for key, guideline in GUIDELINES.items()}
    )
    chemical: str = setting("", "Chemical in detail", "Which of a panel to open.")
    measured: str = setting("", "What was measured", "Such as urinary bisphenol A.")
    value_unit: str = setting("", *_UNIT)


@dataclass(frozen=True)
class SpotSettings:
    icc: float | None = setting(None, "ICC", "Of log values, from a study with repeat samples.")
    icc_low: float | None = setting(None, "Its lower confidence limit")
    icc_high: float | None = setting(None, "Its upper confidence limit")
    health_limit: float | None = setting(None, "Health limit", "In the unit of the values.")
    gm: float | None = setting(None, "Geometric mean", "With the GSD, this takes the place of a file.")
    gsd: float | None = setting(None, "Geometric SD", "Such as 2.8.")
    people: int | None = setting(
        None, "People surveyed", "So that the intervals allow for the survey's size."
    )
    chemical: str = setting("", "Chemical", "Which of a panel to use.")
    lod: tuple[str, ...] = setting((), *_LOD, placeholder="From the file")
    spot_value: float | None = setting(None, "Look up one spot value", "Gives that person's long-term level.")
    confidence: float = setting(0.95, "Confidence level", "Of the ICC's limits, and of every interval.")
    value_unit: str = setting("", *_UNIT)

    @property
    def is_summary(self) -> bool:
        return self.gm is not None or self.gsd is not None


@dataclass(frozen=True)
class SyntheticSettings:
    subjects: int = setting(Study.subjects, "People")
    repeats: str = setting("3", "Samples from each", "A number, or a range such as 3-10.")
    gm: float = setting(Study.gm, "Geometric mean")
    gsd: float = setting(Study.gsd, "Geometric SD")
    icc: float = setting(Study.icc, "True ICC")
    missing: float = setting(Study.missing, "Share missing", "0.1 loses a random 10% of the samples.")
    seed: int = setting(2, "Seed", "The same seed gives the same data.")
    compare: bool = setting(False, "Compare the three estimators", "On 225 standard designs.")
    runs: int = setting(40, "Studies of each design", "In the comparison.")
    comparison_seed: int = setting(1, "Seed of the comparison")

    def study(self) -> Study:
        return Study(self.subjects, repeat_range(self.repeats), self.gm, self.gsd, self.icc, self.missing)
