"""What a person can choose in a reliability analysis."""

from dataclasses import dataclass
from typing import Literal

from icc_app.reports.settings import setting
from icc_core.reliability.analysis import default_choice
from icc_core.reliability.bands import GUIDELINES
from icc_core.reliability.choice import Choice, Model, Type, Unit
from icc_core.reliability.result import IccFit
from icc_core.tables.ratings import Study

MODELS = {"one-way": "One-way random", "two-way-random": "Two-way random", "two-way-mixed": "Two-way mixed"}
TYPES = {"agreement": "Absolute agreement", "consistency": "Consistency"}
UNITS = {"single": "Single rating", "average": "Mean of the ratings"}
STUDIES = {"raters": "Several raters", "trials": "One rater repeating", "occasions": "Test and retest"}


@dataclass(frozen=True)
class ReliabilitySettings:
    """The first four are the wizard's answers, and None until they are given."""

    study: Study | None = setting(None, "Kind of study", choices=STUDIES, placeholder="From the data")
    model: Model | None = setting(None, "Model", choices=MODELS, placeholder="From the data")
    unit: Unit | None = setting(None, "Unit", choices=UNITS, placeholder="Not chosen (single)")
    type: Type | None = setting(None, "Type", choices=TYPES, placeholder="Not chosen (agreement)")
    confidence: float = setting(0.95, "Confidence level", "0.95 gives 95% intervals.")
    null: float = setting(0.0, "Null value", "The F test asks whether the ICC is above this.")
    guideline: Literal["koo-li", "cicchetti"] = setting(
        "koo-li", "Guideline", choices={key: guideline.name for key, guideline in GUIDELINES.items()}
    )
    log: bool = setting(False, "Log scale", "For error that grows with the score.")
    outcome: str = setting("", "Outcome in detail", "Which of several outcomes or subgroups to open.")
    instrument: str = setting("", "What was measured", "Such as knee flexion by goniometer.")
    score_unit: str = setting("", "Unit of the scores", "Such as degrees or mm.")
    subject_noun: str = setting("", "A subject is called", "Such as patient, or child/children.")
    rater_noun: str = setting("", "A rater is called", "Such as examiner or reader.")
    first: str = setting("", "Compare", "The first of the Bland-Altman pair.", option="pair-first")
    second: str = setting("", "With", "The second of the Bland-Altman pair.", option="pair-second")

    def choice(self, fit: IccFit) -> Choice:
        return default_choice(fit, self.model, self.unit or "single", self.type or "agreement")
