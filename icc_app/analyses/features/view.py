"""The slow part of the analysis, and what every section of its report needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from icc_app.analyses.features.settings import FeatureSettings
from icc_app.report import numbers
from icc_app.report.record import FileRecord
from icc_core.features.analysis import FORM_KEYS
from icc_core.features.matrix import Matrix
from icc_core.features.sheet import SampleSheet
from icc_core.features.study import FeatureStudy, Plan, study_features
from icc_core.features.summary import Quartiles, clears, typical
from icc_core.reliability.bands import GUIDELINES
from icc_core.values import Floats, Interval

GUIDELINE = GUIDELINES["koo-li"]


@dataclass(frozen=True)
class Files:
    matrix: FileRecord
    sheet: FileRecord | None = None
    others: tuple[FileRecord, ...] = ()

    @property
    def labels(self) -> list[str]:
        """The further matrices' names, numbered where two files have the same."""
        names = [self.matrix.name, *(file.name for file in self.others)]
        return [f"{name} ({at + 1})" if name in names[:at] else name for at, name in enumerate(names)][1:]


@dataclass(frozen=True, eq=False)
class Analysis:
    files: Files
    plan: Plan
    study: FeatureStudy
    typical: str


def analyse(
    files: Files, matrix: Matrix, sheet: SampleSheet | None, others: Sequence[Matrix], plan: Plan
) -> Analysis:
    study = study_features(
        matrix, sheet, plan, dict(zip(files.labels, others, strict=True)), files.matrix.name
    )
    return Analysis(files, plan, replace(study, request=None), typical(study.result.features))


@dataclass(frozen=True, eq=False)
class Opened:
    """The one row of the matrix that a report shows, so that the matrix itself can stay behind."""

    name: str
    given: Floats
    analysed: Floats

    @classmethod
    def of(cls, analysis: Analysis, matrix: Matrix, wanted: str) -> "Opened":
        name = wanted if wanted in analysis.study.result.features.index else analysis.typical
        return cls(name, *analysis.study.observed(matrix, name))


@dataclass(frozen=True, eq=False)
class View:
    study: FeatureStudy
    settings: FeatureSettings

    @property
    def features(self) -> pd.DataFrame:
        return self.study.result.features

    @property
    def groups(self) -> pd.DataFrame:
        return self.study.result.groups

    @property
    def key(self) -> str:
        return FORM_KEYS[self.study.result.form]

    @property
    def ci(self) -> str:
        return f"{numbers.level(self.study.result.confidence)} CI"

    @property
    def scale(self) -> str:
        """What the ICCs were taken of."""
        logs = {"counts": "log2(normalised count + 1)", "normalised": "log2(value + 1)"}
        return logs.get(self.study.values, "value")

    @cached_property
    def defined(self) -> int:
        return int(self.features["raw"].count())

    @cached_property
    def passing(self) -> pd.Series:
        return clears(self.features, self.settings.threshold)

    @cached_property
    def icc(self) -> Quartiles:
        return Quartiles.of(self.features["estimate"])

    @cached_property
    def group_icc(self) -> Quartiles:
        return Quartiles.of(self.groups["estimate"])

    @cached_property
    def cv(self) -> Quartiles:
        return Quartiles.of(self.features["cv"])


def icc_text(value: float) -> str:
    return numbers.coefficient(value, GUIDELINE.cutoffs)


def cv_text(value: float) -> str:
    return numbers.percent(value, 1)


def quartiles(spread: Quartiles) -> Interval:
    return Interval(spread.lower, spread.upper)
