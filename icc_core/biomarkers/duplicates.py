"""Laboratory duplicates: several results for one sample, in rows or in columns.

Counted as samples, they make people look steadier than they are. Each sample gets the mean of its results.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import fdtr

from icc_core.biomarkers.columns import APART, COLUMNS_ARE_DUPLICATES, TWINS, VERY_CLOSE
from icc_core.biomarkers.detection import Results
from icc_core.biomarkers.doubts import recurring
from icc_core.biomarkers.layout import REPLICATE, VISIT
from icc_core.messages import InputError, counted
from icc_core.tables.formats.cells import Mask
from icc_core.tables.roles import words, words_of_samples
from icc_core.tables.roles.assignment import CHOSEN, Roles
from icc_core.tables.structure.findings import accepting
from icc_core.tables.structure.questions import Answer
from icc_core.tables.structure.table import Table
from icc_core.tables.values.labels import Labels, joint_codes
from icc_core.values import Codes
from icc_core.variance.cells import group_means, group_squares

AVERAGED = "duplicates-averaged"
_DISTINCT, _DUPLICATES = "rows:distinct", "rows:duplicates"
_AS_DISTINCT = accepting("Every value is a different sample", _DISTINCT)
_EITHER = accepting("The same sample: use the mean of its results", _DUPLICATES), _AS_DISTINCT
# The variance among duplicates, over that among a person's samples. Different samples would give 1 or more.
_CLOSE = 0.5
_BY_CHANCE = 1e-5  # a p-value


@dataclass(frozen=True, eq=False)
class Assays:
    """Every chemical's results, and whose they are."""

    table: Table
    roles: Roles
    person: Labels
    chemical: Labels
    used: Mask
    results: Sequence[Results]
    first_column: Mapping[int, int]  # for each value column, the first that is of the same sample

    def of_repeats(self, is_wide: bool) -> list[Results]:
        """One result for each sample, unless that takes a question."""
        if _DISTINCT in self.table.options.accept and not self._is_chosen:
            return list(self.results)
        samples = self._of_wide_rows() if is_wide else self._of_long_rows()
        is_answered = not {_DUPLICATES, COLUMNS_ARE_DUPLICATES, TWINS}.isdisjoint(self.table.options.accept)
        others = [column for column, first in self.first_column.items() if column != first]
        if others and not (is_answered or self._are_close(samples)):
            first, second = (self.table.names[at] for at in (self.first_column[others[0]], others[0]))
            text = (
                f'"{first}" and "{second}" are named like laboratory duplicates, but differ about as much as '
                "a person's samples do. What are they?"
            )
            self.table.findings.ask("rows", text, *_EITHER)
        return self._averaged(samples)

    def of_survey(self) -> list[Results]:
        twice = np.flatnonzero(self._twins(self._replicates))
        if len(twice):
            raise InputError(
                f'"{self._name(twice[0])}" recurs in {self.table.body.row_name(twice[0])}, but a survey has '
                "one value each. Keep one visit (--where COLUMN=VALUE), or use Repeat measurements. If these "
                'are results of one sample, give the column that numbers them the role "Laboratory '
                'duplicate" (--replicate COLUMN).'
            )
        return self._averaged(self.samples([]))

    @property
    def _replicates(self) -> list[Codes]:
        return [self.table.labels(column).codes for column in self.roles.columns(REPLICATE)]

    @property
    def _is_chosen(self) -> bool:
        return any(self.roles.of(column)[1] == CHOSEN for column in self.roles.columns(REPLICATE))

    @property
    def _apart(self) -> Codes:
        return np.arange(self.table.row_count)

    def _name(self, row: int) -> str:
        return self.person.names[self.person.codes[row]]

    def _twins(self, columns: Sequence[Codes]) -> Mask:
        return recurring([self.person.codes, self.chemical.codes, *columns], self.used & self.person.present)

    def samples(self, visits: Sequence[int]) -> Codes:
        """A code for each row's sample. A row that lacks its visit is a sample by itself."""
        labels = [self.person, *map(self.table.filled_labels, visits)]
        alone = np.where(np.all([one.present for one in labels], axis=0), -1, self._apart)
        return joint_codes([alone, *(one.codes for one in labels)])

    def _says_when(self, column: int) -> bool:
        name = self.table.names[column]
        is_time = self.table.date_share(column) > 0.5 or words.mentions(name, words_of_samples.WHEN)
        return is_time and not words.mentions(name, words_of_samples.IN_LABORATORY)

    def _of_wide_rows(self) -> Codes:
        samples = self.samples(list(filter(self._says_when, self.roles.columns(VISIT))))
        if not self._twins([]).any():
            return self._apart
        answers = (
            accepting("A person's rows are the same samples: use their means", _DUPLICATES),
            accepting("A row's columns are the same sample: use their mean", COLUMNS_ARE_DUPLICATES),
            _AS_DISTINCT,
            accepting("Analyse each column by itself", APART),
        )
        what = "The columns are repeats, yet an earlier row's person recurs"
        return self._settled(samples, self._twins([]), what, answers)

    def _of_long_rows(self) -> Codes:
        visits = self.roles.columns(VISIT)
        if all(words.means(self.table.names[column], words_of_samples.REPLICATE) for column in visits):
            self._ask_which_samples(visits)
            self.table.stop_if_blocked()
            return self._of_unmarked_rows(self._apart)
        for key in self._keys(visits):
            samples = self.samples(key)
            if self._twins([samples]).any() and self._are_close(samples, if_unknown=False):
                return self._of_recurring_visits(samples)
        return self._of_unmarked_rows(self.samples(visits))

    def _of_recurring_visits(self, samples: Codes) -> Codes:
        if not (twins := self._twins([samples])).any():
            return self._apart
        return self._settled(samples, twins, "The person and visit of an earlier row recur", _EITHER)

    def _of_unmarked_rows(self, otherwise: Codes) -> Codes:
        """With no mark, duplicates still show: they stand together, or a whole run is repeated."""
        rows = pd.Series(self._apart).groupby(joint_codes([self.person.codes, self.chemical.codes]))
        place, count = rows.cumcount().to_numpy(), rows.transform("size").to_numpy()
        for size in (3, 2):
            for within in (place // size, place % -(-count // size)):
                samples = joint_codes([self.person.codes, within])
                if (found := self._closeness(samples)) and found[0] <= VERY_CLOSE and found[1] < _BY_CHANCE:
                    what = "A result nearly repeats an earlier one of the same person"
                    return self._settled(samples, self._twins([samples]), what, _EITHER)
        return self._of_recurring_visits(otherwise)

    def _keys(self, visits: list[int]) -> Iterator[list[int]]:
        """The columns that may name a sample, finest first. A tube's ID or a run may split duplicates."""
        yield visits
        if times := list(filter(self._says_when, visits)):
            yield times
        else:
            yield from ([column] for column in visits)

    def _ask_which_samples(self, visits: Sequence[int]) -> None:
        """Replicates 1, 2, 1, 2 with no visit: nothing says which belong together."""
        marks = [
            column for column in self.roles.columns(REPLICATE) if np.ptp(self.table.labels(column).codes)
        ]
        if marks or (visits and self._twins([self.samples(visits)]).any()):
            text = (
                f'"{self.table.names[[*marks, *visits][0]]}" marks laboratory duplicates, but no column says '
                'which sample each is of. Add one, with the role "Visit" (--visit COLUMN), or keep one '
                "result of each sample (--where COLUMN=VALUE)."
            )
            if self._is_chosen:
                raise InputError(text)
            self.table.findings.ask("rows", text, _AS_DISTINCT)

    def _settled(self, samples: Codes, twins: Mask, what: str, answers: Sequence[Answer]) -> Codes:
        """It takes a column that numbers them, and values that bear it out, to go ahead unasked."""
        is_numbered = self._replicates and not self._twins([samples, *self._replicates]).any()
        if _DUPLICATES in self.table.options.accept or (
            is_numbered and (self._is_chosen or self._are_close(samples))
        ):
            return samples
        row = int(np.argmax(twins))
        self.table.findings.ask(
            "rows",
            f"{what} in {counted(int(twins.sum()), 'row')}, from {self.table.body.row_name(row)} "
            f'("{self._name(row)}") on. Was a sample entered or measured twice?',
            *answers,
        )
        return self._apart

    def _of_cells(self, one: Results, samples: Codes) -> Codes:
        first = np.arange(len(self.table.names))
        first[list(self.first_column)] = list(self.first_column.values())
        return pd.factorize(joint_codes([samples[one.rows], first[one.columns]]))[0]

    def _are_close(self, samples: Codes, if_unknown: bool = True) -> bool:
        """Whether a sample's results agree far better than a person's samples do."""
        found = self._closeness(samples)
        return found[0] <= _CLOSE if found else if_unknown

    def _closeness(self, samples: Codes) -> tuple[float, float] | None:
        """The variance in a sample over that among a person's samples, in all chemicals, and its p-value."""
        squares, dfs = np.zeros(2), np.zeros(2)
        for one in (one.take(~one.below & (one.value > 0)) for one in self.results):
            if len(one.rows):
                logs, sample = np.log(one.value), self._of_cells(one, samples)
                person = pd.factorize(self.person.codes[one.rows[np.unique(sample, return_index=True)[1]]])[0]
                means = group_means(sample, logs)
                squares += group_squares(sample, logs).sum(), group_squares(person, means).sum()
                dfs += len(logs) - len(means), len(means) - person.max() - 1
        if not (dfs.all() and squares[1]):
            return None
        ratio = float(squares[0] / dfs[0] / (squares[1] / dfs[1]))
        return ratio, float(fdtr(*dfs, ratio))

    def _averaged(self, samples: Codes) -> list[Results]:
        merged = [_means(one, self._of_cells(one, samples)) for one in self.results]
        before, after = (sum(len(one.rows) for one in each) for each in (self.results, merged))
        if after < before:
            message = (
                f"Laboratory duplicates were averaged, which leaves {counted(after, 'value')} of {before:,}."
            )
            self.table.findings.note(AVERAGED, message)
        return merged


def _means(one: Results, sample: Codes) -> Results:
    """Of a sample's detected results. With none, it is below the lowest of their limits."""
    first = np.unique(sample, return_index=True)[1]
    if len(first) == len(sample):
        return one
    detected = np.bincount(sample, ~one.below)
    sums, limits = np.bincount(sample, np.where(one.below, 0, one.value)), np.full(len(first), np.nan)
    np.fmin.at(limits, sample, one.value)
    return replace(
        one,
        rows=one.rows[first],
        columns=one.columns[first],
        value=np.where(detected > 0, sums / np.maximum(detected, 1), limits),
        written_below=np.zeros(len(first), bool),
        flagged=detected == 0,
        limit=np.full(len(first), np.nan),
    )
