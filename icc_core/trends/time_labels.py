"""Headings and labels that say when a visit was: Baseline, Month 6, eGFR_12m, V2, Feb 2017."""

import calendar
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from icc_core.messages import listed
from icc_core.tables.roles import words, words_of_time
from icc_core.tables.roles.words import label_key, vocabulary
from icc_core.tables.structure.findings import accepting
from icc_core.tables.structure.table import Table
from icc_core.trends.visits import DAYS_PER_YEAR, PER_YEAR
from icc_core.values import Floats

START, COUNT, DATE, UNSTATED = "start", "visit", "date", "unstated"
EVEN_VISITS = "even-visits"

_WORDS = {
    word + plural: unit
    for unit, spellings in (words_of_time.UNITS | {"minute": vocabulary("minute min")}).items()
    for word, plural in product(spellings, ("", "s"))
    if unit != COUNT
} | dict.fromkeys(("mth", "mths", "mnth", "mnths"), "month")
_WORDS |= {"pod": "day", "pow": "week", "pom": "month", "poy": "year"}  # postoperative
_LETTERS = {"y": "year", "m": "month", "w": "week", "d": "day", "h": "hour"}
_COUNTS = dict.fromkeys(words_of_time.UNITS[COUNT] | {"v"}, COUNT)
_BEFORE = vocabulary("pre preop preoperative pretest pretreatment before prior")
_START = _BEFORE | vocabulary("""baseline base bl bsl start initial entry enrolment enrollment inclusion basal
    randomisation randomization ausgangswert""")
_AFTER = vocabulary("post postop after from since")
_SOME_TIME = _AFTER | vocabulary("final last end endpoint exit discharge screening followup follow fu mid")
_FILLER = vocabulary("at of t time point up op operative treatment study line")
_TIME_WORDS = _START | _SOME_TIME | _FILLER | set(_COUNTS)
_PIECE = re.compile(r"(?:(?<![^\s(])-)?\d+(?:[.,]\d+)?|[^\W\d_]+")
_SINCE = _AFTER | {"on"}
_NUMBER_WORDS = {
    word: str(number)
    for series in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    )
    for number, word in enumerate(series.split(), 1)
} | {"eighteen": "18"}
# A visit's window, REDCap's arm and the ending of an ordinal say nothing of the time.
_ASIDE = re.compile(r"\(?(?:±|\+/-) ?\d+ ?[a-z]*\)?|_arm_\d+$|(?<=\d)(?:st|nd|rd|th)(?![a-z])", re.IGNORECASE)
# In clinical notes 3/12 is three months, 6/52 six weeks and 2/7 two days.
_SHORTHAND = re.compile(r"(?<![\d/])(\d+)/(12|52|7)(?![\d/])")
_JOINT = re.compile(r"(?<![a-z])([a-z]+)([-_ ]?)\d")
_PARTS_OF = {"12": "months", "52": "weeks", "7": "days"}
_LAST_SHORT_YEAR = 68  # 69 is 1969, as in POSIX
MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
_YEAR = r"(?P<year>(?:19|20|21)\d\d)"
_NAME = rf"(?P<name>{'|'.join(MONTHS)})[a-z]*"
_CALENDAR = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/_m](?P<month>\d\d?)(?:-(?P<day>\d\d))?",
        rf"(?P<month>\d\d?)[-/_]{_YEAR}",
        rf"{_NAME}[-., ]*{_YEAR}",
        rf"{_YEAR}[-., ]*{_NAME}",
        rf"{_NAME}(?:-| ?')(?P<year>\d\d)",  # as a spreadsheet shows a month
        rf"{_YEAR}[- ]?q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[- /]?{_YEAR}",
    )
]


@dataclass(frozen=True)
class When:
    time: float
    unit: str  # one of PER_YEAR or of the kinds above, or "" for a bare number
    stem: tuple[str, ...] = ()  # the rest of the label, such as what was measured
    visit: float = math.nan  # its number, where the label gives one
    may_be_minutes: bool = False  # its unit is a bare "m"


def unit_in(heading: str) -> str:
    """The unit of a column of times.

    >>> [unit_in(one) for one in ("time_mths", "Time (d)", "Visit month", "Visit", "Time (m)")]
    ['month', 'day', 'month', 'visit', '']
    """
    tokens = words.tokens(heading)
    spelt = next((_WORDS[token] for token in tokens if token in _WORDS), "")
    letter = _LETTERS.get(tokens[-1], "") if len(tokens) > 1 and tokens[-1] != "m" else ""
    return spelt or letter or words_of_time.time_unit(heading)


def says_when(heading: str) -> bool:
    """
    >>> [says_when(one) for one in ("Days post-op", "AgeAtScan", "Time (min)", "Hours of sleep", "Tmax")]
    [True, True, True, False, False]
    """
    first, second, *rest = *words.tokens(heading), "", ""
    is_clock = first in _WORDS or first in words_of_time.ELAPSED | words_of_time.AGE
    is_unit_alone = not any(rest) and (not second or second in _WORDS or second in _LETTERS)
    return (
        words_of_time.names_time(heading)
        or (is_clock and (is_unit_alone or second in _SINCE))
        or (first in words_of_time.AGE and second == "at")
        or (first, second) == ("disease", "duration")
    )


def full_years(short: Floats) -> Floats:
    return short + np.where(short > _LAST_SHORT_YEAR, 1900, 2000)


def calendar_years(year: Floats, month: Floats, day: Floats) -> Floats:
    """Years since 1970, and NaN where there is no such day."""
    known = np.isin(month, range(1, 13)) & np.isfinite(year + day)
    months = np.where(known, (year - 1970) * 12 + month - 1, 0).astype(int).astype("datetime64[M]")
    first, last = (one.astype("datetime64[D]").astype(float) for one in (months, months + 1))
    return np.where(known & (day >= 1) & (day <= last - first), (first + day - 1) / DAYS_PER_YEAR, np.nan)


def on_calendar(label: str) -> When | None:
    for match in filter(None, (pattern.fullmatch(label.lower()) for pattern in _CALENDAR)):
        parts = match.groupdict()
        month = parts.get("month") or MONTHS.get(parts.get("name", "")) or 3 * int(parts["quarter"]) - 1
        year, *rest = np.array([[parts["year"]], [month], [parts.get("day") or 15]], float)
        time = float(calendar_years(full_years(year) if len(parts["year"]) == 2 else year, *rest)[0])
        return When(time, DATE if math.isfinite(time) else UNSTATED)
    return None


def read_label(label: str) -> When | None:
    """
    >>> [(one.time, one.unit) for one in map(read_label, ("Visit 2 (Month 6)", "FEV1_12wk", "2 d pre-op"))]
    [(6.0, 'month'), (12.0, 'week'), (-2.0, 'day')]
    >>> read_label("10m walk at baseline").stem, read_label("Final").unit, read_label("Weight")
    (('10', 'm', 'walk'), 'unstated', None)
    """
    if dated := on_calendar(label.strip()):
        return dated
    pieces = _pieces(label)
    visit = _take(pieces, _COUNTS, also_before=False)
    said = set(pieces)
    is_start = bool(said & _START) and not said & _AFTER
    spelt = _take_sum(pieces) or _take(pieces, _WORDS)
    found = spelt or (None if is_start and not said & _BEFORE else _take(pieces, _LETTERS))
    if found:
        found = (-abs(found[0]) if said & _BEFORE else found[0]), found[1]
    elif is_start:
        found = 0.0, START
    elif visit:
        found = visit
    elif numbers := [at for at, piece in enumerate(pieces) if piece[-1].isdigit()]:
        is_named = said & _SOME_TIME and numbers[-1] < len(pieces) - 1  # "FEV1 final"
        found = (math.nan, UNSTATED) if is_named else (_number(pieces.pop(numbers[-1])), "")
    elif said & _SOME_TIME:
        found = math.nan, UNSTATED
    else:
        return None
    stem = tuple(piece for piece in pieces if piece not in _TIME_WORDS)
    stem = () if found[1] == START and set(stem) <= {"0", *_LETTERS} else stem  # "Baseline (M0)"
    number = visit[0] if visit else math.nan
    return When(found[0] + 0.0, found[1], stem, number, found[1] == "month" and not spelt)


def _pieces(label: str) -> list[str]:
    """Its words and numbers. A number word counts only beside a unit, as in "Six months"."""
    plain = re.sub(r"(\d*) ?½", lambda match: f" {match[1] or 0}.5", _ASIDE.sub(" ", label[:200]))
    plain = _SHORTHAND.sub(lambda match: f"{match[1]} {_PARTS_OF[match[2]]}", plain)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).replace("−", "-")
    pieces = [words.plain_word(piece) for piece in _PIECE.findall(spaced)]
    if any(piece[-1].isdigit() for piece in pieces) or not set(pieces) & {*_WORDS, *_COUNTS}:
        return pieces
    return [_NUMBER_WORDS.get(piece, piece) for piece in pieces]


def _number(piece: str) -> float:
    return float(piece.replace(",", "."))


def _take_sum(pieces: list[str]) -> tuple[float, str] | None:
    """As `_take`, for "1 year 6 months". "Week 2 day 1" may count from 0 or from 1."""
    for at in range(len(pieces) - 3):
        large, unit, small, part = pieces[at : at + 4]
        unit, part = (_WORDS.get(word) or _LETTERS.get(word, "") for word in (unit, part))
        if large.isdigit() and small.isdigit() and unit and part and PER_YEAR[unit] < PER_YEAR[part]:
            del pieces[at : at + 4]
            return int(large) * PER_YEAR[part] / PER_YEAR[unit] + int(small), part
    return None


def _take(pieces: list[str], units: dict[str, str], also_before: bool = True) -> tuple[float, str] | None:
    """Remove a unit and the number beside it. One that follows it comes first, as in "FEV1 month 6"."""
    for step, at in product((1, -1) if also_before else (1,), reversed(range(len(pieces)))):
        if pieces[at] in units and 0 <= at + step < len(pieces) and pieces[at + step][-1].isdigit():
            found = _number(pieces[at + step]), units[pieces[at]]
            del pieces[min(at, at + step) : max(at, at + step) + 1]
            return found
    return None


def place(
    table: Table, labels: Sequence[str], read: Sequence[When | None], stated_unit: str = ""
) -> tuple[Floats, bool, str]:
    """The labels' times on one scale, whether they are dates, and their unit. The rest are asked about."""
    others = {one.unit for one in read if one and not one.may_be_minutes} | {stated_unit}
    if others & {"hour", "minute"} and not others & {"year", "month", "week"}:  # 15 m, 30 m, 1 h
        read = [replace(one, unit="minute") if one and one.may_be_minutes else one for one in read]
    read = [None if is_unsure else one for one, is_unsure in zip(read, _may_be_minus(labels), strict=True)]
    unit = _shared_unit([one for one in read if one], stated_unit)
    given = {label_key(label): time for label, time in table.options.levels.items()}
    own = np.array([given.get(label_key(label), np.nan) for label in labels])
    is_given = np.isfinite(own)
    times = np.where(is_given, own, list(_times(read, unit)))
    steps = np.diff(np.unique(times[np.isfinite(times)]))
    are_counts = unit == COUNT or (not unit and (steps == 1).all() and np.fmin.reduce(times) in (0, 1))
    if is_given.all() or (unit == DATE and is_given.any()):
        times, unit = own, unit if unit in PER_YEAR else ""
    elif are_counts and np.isfinite(times).all() and EVEN_VISITS not in table.options.accept:
        table.findings.ask(
            EVEN_VISITS,
            f"{listed(list(labels))} number the visits. Were they evenly spaced? If not, give their times.",
            accepting("Yes: report the change per visit", EVEN_VISITS),
            categories=tuple(labels),
        )
    elif are_counts:
        times, unit = (times, COUNT) if np.isfinite(times).all() else (own, "")
    if unplaced := [label for label, time in zip(labels, times, strict=True) if np.isnan(time)]:
        scale = f", in {unit}s" if unit in PER_YEAR else ""
        text = f"When was {listed(unplaced)}? Give the time since the start{scale}."
        table.findings.ask("visit-times", text, categories=tuple(unplaced))
    elif unit != DATE:
        pairs = [f'"{labels[at]}" as {times[at]:.4g}' for at in np.argsort(times)]
        table.findings.note("visit-labels", f"Read {listed(pairs, 12)}{f' {unit}s' if unit else ''}.")
    return times, unit == DATE, "year" if unit == DATE else unit


def _may_be_minus(labels: Sequence[str]) -> list[bool]:
    """Day-7 beside Day0 and Day14 may be a week before the start, or a week after."""
    joints = [
        {match[2] for match in _JOINT.finditer(label.lower()) if match[1] in _WORDS or match[1] in _LETTERS}
        for label in labels
    ]
    is_mixed = any(found and "-" not in found for found in joints)
    return [is_mixed and "-" in found for found in joints]


def _shared_unit(read: Sequence[When], stated: str) -> str:
    """The commonest, and of equals the longer."""
    counts = Counter(one.unit for one in read)
    if real := [unit for unit in PER_YEAR if counts[unit]]:
        return stated if stated in PER_YEAR else max(real, key=counts.__getitem__)
    return next((kind for kind in (DATE, COUNT) if counts[kind]), stated if stated in PER_YEAR else "")


def _times(read: Sequence[When | None], unit: str) -> Iterator[float]:
    numbers = [one.time for one in read if one and one.unit in ("", COUNT)]
    units = {one.unit for one in read if one} & set(PER_YEAR)
    is_calendar = unit == DATE or (not unit and min(numbers, default=0) > 1000)
    for one in read:
        if one is None:
            yield math.nan
        elif one.unit == START and unit == COUNT:
            yield min(numbers) - 1 if math.isnan(one.visit) else one.visit
        elif one.unit == START:
            yield math.nan if is_calendar else 0
        elif one.unit in PER_YEAR:
            yield one.time * PER_YEAR[unit] / PER_YEAR[one.unit]
        else:
            is_on_scale = one.unit == unit or (not one.unit and unit != DATE and len(units) < 2)
            yield one.time if is_on_scale else math.nan
