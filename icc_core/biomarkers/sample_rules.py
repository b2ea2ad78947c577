"""Evidence on the columns that describe a sample: its visit, chemical, limit, flag, unit and covariates."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from icc_core.biomarkers.columns import VERY_CLOSE
from icc_core.tables.formats.cells import is_unit
from icc_core.tables.laboratory.limits import is_named_as_limit
from icc_core.tables.laboratory.names import Name, read_name
from icc_core.tables.roles import words, words_of_exposures, words_of_samples, words_of_time
from icc_core.tables.roles.evidence import Kind, Strength, opposing, supporting
from icc_core.tables.roles.profile import ColumnProfile
from icc_core.tables.roles.resolver import Candidates, Found, Rule, Verdict, weigh
from icc_core.tables.roles.within import BEYOND_CHANCE, MOST, NEARLY_ALL, Subjects, chance_of_levels
from icc_core.values import Floats

_AGES, _BMI, _GRAVITIES = (0, 120), (10, 80), ((1, 1.1), (1000, 1100))
_ADULT = (18, 90)  # the usual ages and BMIs
_CR, _CHROMIUM = frozenset({"cr"}), (0, 10)  # its usual levels, in µg/L
_ELEMENTS = frozenset({*words_of_exposures.ELEMENTS, *words_of_exposures.ELEMENTS.values()})
_LINKING_WORD = 2  # letters
_STEADY = 0.3  # a person's usual step, in standard deviations of the column
_MOST_KINDS = 6
_LABELS_READ = 50
_FEWEST_STEPS = 8  # fewer may all rise by chance
_TIME = words_of_samples.OCCASION | words_of_time.TIME | {"collection"}
_NOT_CHEMICALS = words_of_samples.NOT_CONCENTRATION | words.RATER


def judged(columns: Sequence[ColumnProfile], rule: Rule) -> dict[ColumnProfile, Verdict]:
    """Verdicts on only those columns that the rule speaks of."""
    found = list(rule(Candidates([*columns], [*columns])))
    return {column: weigh([one for at, one in found if at is column]) for column in dict(found)}


def name_in(column: ColumnProfile) -> Name:
    return read_name(column.heading)


def known_values(column: ColumnProfile) -> Floats:
    return column.values[np.isfinite(column.values)]


def is_binary(column: ColumnProfile) -> bool:
    return bool(np.isin(known_values(column), (0, 1)).all())


def _mostly(column: ColumnProfile, is_such: Callable[[str], object]) -> bool:
    labels = column.labels.names[:_LABELS_READ]
    return not column.is_numeric and 2 * sum(bool(is_such(label)) for label in labels) > len(labels)


def _names_flag(column: ColumnProfile) -> bool:
    name = name_in(column).whole
    is_marked = 0 in column.values or "<" in name
    return words.mentions(name, words_of_samples.FLAG) or (is_named_as_limit(column) and is_marked)


def flags(candidates: Candidates) -> Found:
    for column in candidates.remaining:
        is_named = _names_flag(column) or (is_named_as_limit(column) and not column.is_numeric)
        if is_named and is_binary(column):
            yield (
                column,
                supporting(Kind.STRUCTURE, Strength.STRONG, "holds marks, under a name for detection"),
            )


def limits(candidates: Candidates) -> Found:
    for column in candidates.remaining:
        if is_named_as_limit(column) and not _names_flag(column):
            yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a limit")
            is_needed = any(one.has_undetected for one in candidates.remaining)
            if is_needed or 2 * column.repeats >= column.distinct:
                yield column, supporting(Kind.NUMBERS, Strength.WEAK, "holds limits")


def units(candidates: Candidates) -> Found:
    for column in candidates.remaining:
        holds_units = _mostly(column, words_of_samples.CONCENTRATION_UNIT.fullmatch)
        if holds_units or (column.means(words.UNIT) and not column.is_numeric):
            yield column, supporting(Kind.STRUCTURE, Strength.STRONG, "holds units")
            if not (
                holds_units or column.distinct < 2 or _mostly(column, lambda one: is_unit(one) or "/" in one)
            ):
                yield (
                    column,
                    opposing(Kind.STRUCTURE, Strength.STRONG, "is named like a unit, but holds none"),
                )


def covariates(
    names: frozenset[str], bears_out: Callable[[ColumnProfile], bool], candidates: Candidates
) -> Found:
    for column in candidates.remaining:
        name = name_in(column)
        if "creatinine" in names and _may_be_creatinine(column):
            yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a usual covariate")
            yield column, opposing(Kind.NAME, Strength.WEAK, "may be creatinine, or chromium")
        elif names_covariate(name, names):
            yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a usual covariate")
            if bears_out(column):
                yield column, supporting(Kind.NUMBERS, Strength.WEAK, "is a usual covariate")
            else:
                yield column, opposing(Kind.NUMBERS, Strength.STRONG, "does not hold what its name suggests")


def names_covariate(name: Name, names: frozenset[str]) -> bool:
    unit = words_of_samples.concentration_key(name.unit)
    if "creatinine" in names and unit in words_of_samples.CREATININE_UNITS:
        names |= _CR
    return _says_only(name.stem, names) or not names.isdisjoint((_initials(name.stem), "".join(name.key)))


def _says_only(stem: str, names: frozenset[str]) -> bool:
    return words.mentions(stem, names) and words.means(stem, names | words_of_samples.BESIDE_COVARIATE)


def _may_be_creatinine(column: ColumnProfile) -> bool:
    """A "Cr" with no unit, unless it is as low as chromium is and stands among other elements."""
    name = name_in(column)
    if name.unit or not _says_only(name.stem, _CR) or column.has_undetected or not column.is_numeric:
        return False
    return not (
        any(words.mentions(other, _ELEMENTS) for other in column.table.names) and _lies_in(column, _CHROMIUM)
    )


def _initials(name: str) -> str:
    """Of a name that spells out an abbreviation, such as BMI."""
    initials = "".join(token[0] for token in words.tokens(name) if len(token) > _LINKING_WORD)
    return initials if len(initials) > 2 else ""


def unnamed_covariates(people: Subjects, candidates: Candidates) -> Found:
    """What reads like sex, age or BMI under a name that says nothing is a question."""
    for column in candidates.remaining:
        if column.distinct < 2 or column.mentions(_NOT_CHEMICALS) or words.names_subjects(column.title):
            continue
        is_adult = (
            people.recur and column.is_numeric and column.distinct > _MOST_KINDS and _lies_in(column, _ADULT)
        )
        if (is_adult or words_of_time.are_sexes(column.labels.names)) and not people.varies(column):
            yield column, supporting(Kind.NUMBERS, Strength.STRONG, "describes the person")
            yield column, opposing(Kind.NAME, Strength.WEAK, "may be an age, sex or BMI to adjust for")


def _lies_in(column: ColumnProfile, bounds: tuple[float, float]) -> bool:
    known = known_values(column)
    return bool(((known >= bounds[0]) & (known <= bounds[1])).sum() >= MOST * len(known))


def _is_steady(people: Subjects, column: ColumnProfile) -> bool:
    """From row to row of a person, and from column to column of a series."""
    table, key = column.table, name_in(column).key
    series = [
        ColumnProfile(table, at).values for at, one in enumerate(table.headings) if read_name(one).key == key
    ]
    # Everyone grows older between visits, so only what departs from the common change counts.
    changes = pd.DataFrame(np.diff(series, axis=0).T)
    across = (changes - changes.mean()).to_numpy(float)
    steps = np.abs(np.append(people.steps(column.values), across[np.isfinite(across)]))
    return not steps.any() or bool(steps.mean() < _STEADY * known_values(column).std())


def holds_ages(people: Subjects, column: ColumnProfile) -> bool:
    return people.rises(column) or (_lies_in(column, _AGES) and _is_steady(people, column))


def holds_bmi(people: Subjects, column: ColumnProfile) -> bool:
    return holds_kinds(people, column) or (_lies_in(column, _BMI) and _is_steady(people, column))


def holds_gravity(people: Subjects, column: ColumnProfile) -> bool:
    return any(_lies_in(column, bounds) for bounds in _GRAVITIES)


def holds_kinds(people: Subjects, column: ColumnProfile) -> bool:
    return column.distinct <= _MOST_KINDS or (not column.is_numeric and column.repeats > column.distinct)


def holds_habit(people: Subjects, column: ColumnProfile) -> bool:
    return column.can_label or _is_steady(people, column)


def holds_dilution(people: Subjects, column: ColumnProfile) -> bool:
    return column.is_numeric and _lies_in(column, (0, np.inf))


def visits(people: Subjects, candidates: Candidates) -> Found:
    for column in candidates.remaining:
        if column.table.date_share(column.index) > 0.5:
            yield column, supporting(Kind.STRUCTURE, Strength.STRONG, "holds dates")
        elif people.recur and not _may_be_chemical(column) and _tells_visits(people, column, candidates):
            yield column, supporting(Kind.STRUCTURE, Strength.STRONG, "tells the samples apart")


def replicates(people: Subjects, candidates: Candidates) -> Found:
    """With no visit beside it, a "Replicate" counts a person's samples."""
    names = words_of_samples.REPLICATE
    for column in candidates.remaining:
        is_named = column.mentions(names) and column.means(names | words_of_samples.IN_LABORATORY)
        is_named |= column.means(words_of_samples.PORTION) and people.varies(column)
        if column.can_label and column.distinct <= _MOST_KINDS and (is_named or _marks_duplicates(column)):
            others = [one for one in candidates.remaining if one is not column]
            is_plain = column.mentions(words_of_samples.DUPLICATE | words_of_samples.IN_LABORATORY)
            if is_plain or any(visits(people, Candidates(others, others))):
                yield column, supporting(Kind.STRUCTURE, Strength.STRONG, "numbers the results of a sample")


def _marks_duplicates(column: ColumnProfile) -> bool:
    """A sample type of "Sample" or "Duplicate"."""
    return any(words.means(label, words_of_samples.DUPLICATE) for label in column.labels.names)


def _may_be_chemical(column: ColumnProfile) -> bool:
    return column.has_undetected or _is_chemical(column.title) or _mostly(column, _is_chemical)


def _tells_visits(people: Subjects, column: ColumnProfile, candidates: Candidates) -> bool:
    if _mostly(column, _is_occasion) and people.varies(column):
        return True
    is_orderly = people.rises(column) and np.count_nonzero(people.steps(column.values)) >= _FEWEST_STEPS
    if is_orderly and column.mentions(_TIME):
        return True
    if not column.can_label or (column.is_numeric and not column.repeats):
        return False
    if words_of_time.names_time(column.title) and not column.mentions(words_of_time.AGE):
        return True
    is_named = column.means(_TIME - words_of_time.AGE) and not column.means(words_of_samples.VALUE)
    is_counted = (is_orderly or people.counts_rows(column)) and people.ties(column) < 1 - NEARLY_ALL
    # A "Test", or a nameless 1 and 2, may as well stand for chemicals.
    return (is_named or is_counted) and not _sets_levels(column, candidates)


def _sets_levels(column: ColumnProfile, candidates: Candidates) -> bool:
    """Whether there are few labels, and the measurements differ by label."""
    measured = [one for one in candidates.remaining if one.is_numeric and one.distinct > column.distinct]
    measured = [one for one in measured if not (one.is_counter or one.mentions(_NOT_CHEMICALS))]
    if len(measured) != 1 or column.repeats < column.distinct:
        return False
    return chance_of_levels(measured[0].values, column.labels.codes) < BEYOND_CHANCE


def _is_chemical(text: str) -> bool:
    return words.mentions(text, words_of_samples.CHEMICAL)


def _is_occasion(label: str) -> bool:
    return words.means(
        "".join(c for c in label if not c.isdigit()),
        words_of_samples.NUMBERED_REPEAT | words_of_samples.NAMED_REPEAT,
    )


def chemical_names(people: Subjects, candidates: Candidates) -> Found:
    """Labels that split each person's rows may name chemicals, whose values must never be pooled."""
    for column in candidates.remaining:
        is_named = column.means(words_of_samples.ANALYTE)
        if not (column.can_label and column.distinct) or column.has_undetected:
            continue
        if column.distinct == 1 and column.means(words_of_samples.MATRIX):
            continue
        splits = (
            column.labels.present.mean() > MOST and column.repeats > column.distinct and people.varies(column)
        )
        if is_named and not column.is_numeric and (splits or column.distinct == 1 or not people.recur):
            yield column, supporting(Kind.STRUCTURE, Strength.STRONG, "says what was measured")
        elif splits and _mostly(column, _is_chemical):
            yield column, supporting(Kind.STRUCTURE, Strength.STRONG, "names chemicals")
        elif is_named and not column.is_numeric:
            yield column, supporting(Kind.NAME, Strength.STRONG, "is named like a list of chemicals")
        elif splits and people.recur and _may_name_chemicals(people, column, candidates):
            yield column, supporting(Kind.STRUCTURE, Strength.STRONG, "splits each person's rows")
            if not is_named:
                yield column, opposing(Kind.NAME, Strength.WEAK, "may name chemicals, or visits")


def _may_name_chemicals(people: Subjects, column: ColumnProfile, candidates: Candidates) -> bool:
    is_named_otherwise = column.mentions(_NOT_CHEMICALS)
    if _splits_duplicates(people, column, candidates):
        return False
    if people.cross(column):
        return not is_named_otherwise or people.ties(column) > 1 - NEARLY_ALL
    is_few = not column.is_numeric or column.distinct <= _MOST_KINDS
    return is_few and not is_named_otherwise and _sets_levels(column, candidates)


def _splits_duplicates(people: Subjects, column: ColumnProfile, candidates: Candidates) -> bool:
    """Whether each person's results under one label are nearly those under the others, in the same order."""
    rows = pd.DataFrame({"person": people.codes, "label": column.labels.codes})
    samples = [people.codes, rows.groupby(["person", "label"]).cumcount()]
    measured = [one for one in candidates.remaining if one.is_numeric and one.distinct > people.count]
    logs = [pd.Series(np.log(np.where(one.values > 0, one.values, np.nan))) for one in measured]
    return any(
        one.groupby(samples).var().mean() < VERY_CLOSE * one.groupby(people.codes).var().mean()
        for one in logs
    )
