"""Creatinine and specific gravity that a long panel lists among its chemicals, as covariates of the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from icc_core.biomarkers.detection import Results
from icc_core.biomarkers.duplicates import Assays
from icc_core.biomarkers.layout import VISIT
from icc_core.biomarkers.sample_rules import names_covariate
from icc_core.biomarkers.samples import Covariate
from icc_core.tables.laboratory.names import read_name
from icc_core.tables.roles.words_of_samples import CREATININE, GRAVITY
from icc_core.tables.structure.header import ColumnHeading
from icc_core.tables.values.labels import joint_codes
from icc_core.values import Codes


@dataclass(frozen=True, eq=False)
class Dilution:
    results: Results
    logged: bool
    sample: Codes  # of each row
    first_column: Codes  # of each column's sample

    def keys(self, one: Results) -> Codes:
        return self.sample[one.rows] * len(self.first_column) + self.first_column[one.columns]

    def beside(self, chemical: Results) -> Covariate:
        own = self.results
        values = np.where(own.below, np.nan, np.log2(own.value) if self.logged else own.value)
        lined_up = pd.Series(values, self.keys(own)).reindex(self.keys(chemical))
        return Covariate(own.name, lined_up.to_numpy(), logged=self.logged)


def find_dilutions(assays: Assays, results: Sequence[Results]) -> list[Dilution]:
    """Those that can be matched to the other chemicals' samples."""
    named = {one: names for one in results if (names := _names_of_dilution(assays, one))}
    chemicals, dilutions = [one for one in results if one not in named], []
    first_column = np.array([assays.first_column.get(at, at) for at in range(len(assays.table.names))])

    def matches(dilution: Dilution) -> int:
        own = dilution.keys(dilution.results)
        is_one_each = len(np.unique(own)) == len(own)
        return is_one_each * sum(int(np.isin(dilution.keys(one), own).sum()) for one in chemicals)

    for one, names in named.items():
        ways = (Dilution(one, names is CREATININE, sample, first_column) for sample in _samples(assays))
        if (best := max(ways, key=matches, default=None)) and matches(best):
            dilutions.append(best)
            message = f'"{one.name}" measures dilution, and is also a covariate of the other chemicals.'
            assays.table.findings.note("dilution-rows", message)
    return dilutions


def dilution_covariates(chemical: Results, dilutions: Sequence[Dilution]) -> list[Covariate]:
    is_dilution = any(one.results is chemical for one in dilutions)
    return [] if is_dilution else [one.beside(chemical) for one in dilutions]


def _names_of_dilution(assays: Assays, one: Results) -> frozenset[str] | None:
    if not len(one.rows) or (one.value <= 0).any():
        return None
    label = assays.chemical.names[assays.chemical.codes[one.rows[0]]]
    name = read_name(ColumnHeading(label, (label,)))
    name = replace(name, unit=name.unit or one.unit)
    return next((names for names in (CREATININE, GRAVITY) if label and names_covariate(name, names)), None)


def _samples(assays: Assays) -> Iterator[Codes]:
    """Ways to tell which rows are of one sample. A date of analysis may differ from chemical to chemical."""
    person, visits = assays.person.codes, assays.roles.columns(VISIT)
    if visits:
        yield assays.samples(visits)
        yield from (assays.samples([visit]) for visit in visits)
        return
    rows = pd.Series(person).groupby(joint_codes([person, assays.chemical.codes]))
    turn = rows.cumcount()
    # The order of a person's rows tells only if it goes sample by sample, or chemical by chemical.
    by_sample = not (turn.groupby(person).diff() < 0).any()
    by_chemical = not (pd.Series(assays.chemical.codes).groupby(person).diff().ne(0) & (turn > 0)).any()
    if by_sample or by_chemical:
        yield joint_codes([person, turn.to_numpy(), rows.transform("size").to_numpy()])
