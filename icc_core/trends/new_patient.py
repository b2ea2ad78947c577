"""A new patient's pasted visits, and the group that each rule gives them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from icc_core.messages import InputError, Note
from icc_core.tables.formats.cells import NUMBER, read_text
from icc_core.tables.options import IGNORE, ReadOptions
from icc_core.tables.roles.assignment import Roles
from icc_core.tables.roles.presenting import build_reading
from icc_core.tables.roles.words import label_key
from icc_core.tables.source import Source
from icc_core.tables.structure.opening import open_table
from icc_core.tables.structure.reading import Reading
from icc_core.tables.structure.table import Table
from icc_core.tables.values.factor import Factor
from icc_core.trends.columns import SUBJECT, TIME, VALUE, VISIT, VISIT_ROLES, propose_for_one_subject
from icc_core.trends.discriminant import Features, Method
from icc_core.trends.entries import read_entries
from icc_core.trends.fit import TrendFit
from icc_core.trends.lines import Lines, fit_lines
from icc_core.trends.pasted_rows import as_in_sheet
from icc_core.trends.visits import PER_YEAR, SheetLayout, Visits, one_group
from icc_core.values import Floats

# In a typed line only this gap parts two cells: a date, or a number with its unit, may hold spaces too.
_BEFORE_VALUE = re.compile(r"(?<! ),? +(?=\S+(?: [^\d\s]+)?$)")
_READ = (SUBJECT, TIME, VALUE, VISIT)
_HOW = "Give a line for each visit, with the time and then the value, such as 0.5 88.2."


@dataclass(frozen=True, eq=False)
class NewPatient:
    time: Floats  # on the study's scale
    value: Floats
    line: Lines
    probabilities: dict[tuple[Method, Features], Floats]  # of each group, from equal priors
    notes: tuple[Note, ...]


def read_patient(lines: Sequence[str], options: ReadOptions, study: Visits | None = None) -> Visits:
    """Lines of a time and a value, or rows copied from the sheet of the `study`, with or without headings."""
    text = "\n".join(line.strip(" ") for line in lines).strip("\n")
    if not text.strip():
        raise InputError(f"The new patient has no visits. {_HOW}")
    layout = study.layout if study else SheetLayout()
    options = layout.options.merged(options)
    columns, rows = as_in_sheet(text, layout)
    if columns:
        text = "\n".join(map("\t".join, [[one.heading for one in columns], *rows]))
        roles = {one.name: one.role if one.role in _READ else IGNORE for one in columns}
        options = replace(options, roles=roles, header_rows=1, separator="tab", transpose=False)
    else:
        if not {"\t", ";"} & set(text):
            text = "\n".join(_BEFORE_VALUE.sub("\t", line, count=1) for line in text.splitlines())
        # A first visit such as "1 2" or "Baseline 70" would otherwise pass for headings.
        is_data = text[0].isdigit() or read_text(text.partition("\n")[0].split("\t")[-1])[0] >= NUMBER
        options = replace(options, header_rows=0) if is_data else options
    source = Source("new patient", text.encode(errors="replace"))
    reading = build_reading(open_table(source, options), _propose, _extract)
    if reading.data is None:
        raise InputError(f"The new patient's visits were not read. {_obstacle(reading)}")
    return reading.data


def _obstacle(reading: Reading[Visits]) -> str:
    """Pasted lines are mended where they stand, so the reader's options are no use here."""
    if reading.problems:
        return " ".join(f'"{cell.content}": {cell.reason}.' for cell in reading.problems[:5])
    if reading.questions:
        question = reading.questions[0]
        remedy = "Choose their date order, or write 2024-03-01." if question.code == "date-order" else _HOW
        return f"{question.text} {remedy}"
    return reading.error


def _propose(table: Table) -> Roles:
    roles = Roles(table, VISIT_ROLES)
    if len(table.names) > 2 or any(heading.written for heading in table.headings):
        roles = propose_for_one_subject(table)
    if len(table.names) == 2 and not roles.columns(VISIT):
        for role in (TIME, VALUE):
            if not roles.columns(role):
                roles.propose(roles.free[0], role, "its place")
    return roles


def _extract(table: Table, roles: Roles) -> tuple[Visits, str]:
    if not (roles.columns(VISIT) or (roles.columns(TIME) and roles.columns(VALUE))):
        raise InputError(_HOW)
    unknown = [column for column in roles.free if table.number_share(column) < 0.5]
    for column in roles.columns(SUBJECT) or unknown:
        if len(table.labels(column).names) > 1:
            raise InputError(
                f'The rows differ in "{table.names[column]}". Paste one patient\'s times and values.'
            )
    if roles.columns(VISIT) and table.row_count > 1:
        raise InputError("The study has a row for each subject. Paste one patient's row.")
    found = read_entries(table, roles, is_study=False)
    table.stop_if_blocked()
    found = found.take(np.isfinite(found.time))
    table.mark_left_out(table.body, np.flatnonzero(~found.filled(table)), "no time or no value")
    if len(np.unique(found.time)) < 2:
        raise InputError(f"A slope needs visits at two or more times. {_HOW}")
    subject = Factor(np.zeros(len(found.time), np.intp), ("new patient",))
    notes = tuple(note for note in table.findings.notes if note.code != "left-out-columns")
    return Visits(
        found.time,
        found.value,
        subject,
        one_group(subject),
        found.dated,
        found.time_unit,
        "",
        found.unit,
        notes,
    ), ""


def classify_patient(fit: TrendFit, visits: Visits) -> NewPatient:
    visits = _on_study_scale(fit, visits).of_subjects(np.array([True]))
    line = fit_lines(visits.time, visits.value, visits.subject.codes)
    point = np.column_stack([line.baseline, line.slope])
    probabilities = {key: rule.probabilities(point)[0] for key, rule in fit.rules.items()}
    cautions = [
        Note(code, message, "warning") for code, message in _cautions(fit, visits, line, point).items()
    ]
    return NewPatient(visits.time, visits.value, line, probabilities, (*cautions, *visits.notes))


def _on_study_scale(fit: TrendFit, visits: Visits) -> Visits:
    study = fit.visits
    if visits.unit and study.unit and label_key(visits.unit) != label_key(study.unit):
        raise InputError(f"The new patient's values are in {visits.unit}, and the study's in {study.unit}.")
    if fit.origin == "first-visit":
        visits = visits.counted_from("first-visit")
    elif visits.dated or (visits.on_calendar and not study.on_calendar):
        if np.median(study.first_times) != 0:
            raise InputError(
                "The study's times do not start at the first visit, so give the new patient's on the study's "
                "own scale, not as dates."
            )
        visits = visits.counted_from("first-visit")
    # Plain numbers are in the unit of the study's file.
    visits = replace(visits, time_unit=visits.time_unit or fit.file_time_unit)
    if visits.time_unit != study.time_unit and not {visits.time_unit, study.time_unit} <= set(PER_YEAR):
        raise InputError(
            f"The new patient's times are in {visits.time_unit}s, and the study's may not be. State the "
            "study's unit of time, or give plain numbers on its scale."
        )
    return visits.in_unit(study.time_unit)


def _cautions(fit: TrendFit, visits: Visits, line: Lines, point: Floats) -> dict[str, str]:
    found = {}
    if line.time_squares[0] < np.median(fit.lines.time_squares[fit.lines.time_squares > 0]) / 4:
        found["new-patient-short"] = (
            "This patient's slope is less than half as precise as is typical in the study, so a rule that "
            "uses it will err more often than its table shows."
        )
    first, last = fit.visits.time.min(), fit.visits.time.max()
    if max(visits.time[-1] - last, first - visits.time[0]) > last - first:
        found["new-patient-times"] = (
            "These times reach far beyond the study's. Check that they are in the same unit."
        )
    rule = fit.rules.get(("quadratic", "both")) or fit.rules.get(("linear", "both"))
    if rule and rule.distances(point).min() > chdtri(2, 0.001):
        found["new-patient-unlike"] = (
            "This patient's baseline and slope are unlike those of any group, so the probabilities mean "
            "little. Check the values and their unit."
        )
    return found
