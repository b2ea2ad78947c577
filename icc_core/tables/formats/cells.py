"""What one cell holds: nothing, a spelling of missing, text, a date or a number."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress, repeat
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from icc_core.values import Floats

Kinds = NDArray[np.uint8]
Mask = NDArray[np.bool_]

# Ordered, so that one comparison tells a filled cell (> BLANK), one with content (>= TEXT),
# a measurement (>= BELOW_LIMIT) or a number (>= NUMBER).
(
    BLANK,
    ERASED,  # emptied by a correction
    MISSING,
    TEXT,
    DATE,
    BELOW_LIMIT,  # <0.5, ND
    NUMBER,  # says nothing of the decimal mark: 12, or a number that a workbook stores as such
    POINT,  # 12.5 or 1,234.5
    COMMA,  # 12,5 or 1.234,5
    POINT_OR_THOUSANDS,  # 1.234
    COMMA_OR_THOUSANDS,  # 1,234
    DURATION,  # 6:42, which is a DATE until its column is taken for numbers
) = range(12)

UNSAVED_FORMULA = "(formula with no saved value)"  # what such a cell is read as

_MISSING = re.compile(
    r"[-.?_/*–—−…]+|n[./ ]?a\.?|nan|nat|<na>|null|miss(?:ing)?|unknown|k\. ?a\.?|fehlt|fehlend|manquant"
    r"|not (?:done|rated|scored|assessed|measured|available|applicable|recorded|tested)|no data"
    r"|#(?:n/a|nv|n/d|null!|div/0!)|" + re.escape(UNSAVED_FORMULA)
)
_UNDETECTED = re.compile(
    r"n\.?d\.?|b[dq]l|blq|not detected|non-? ?detect|(?:<|below) ?(?:l?lo[dqr]|m?[drq]l|pql|nw?g|bg)"
)
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}"
    rf"|\d\d?[-. ]+{_MONTH}(?:[-, ]+\d{{2,4}})?|\d\d?{_MONTH}(?:\d\d){{1,2}}"
    rf"|{_MONTH}[- ]\d\d?(?:,? \d{{4}})?)(?:[t, ]+\d\d?:\d\d.*)?|\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
    r"|\d{1,3}:[0-5]\d(?::[0-5]\d)?(?:[.,]\d+)?"
)
_UNIT = re.compile(
    r"(?:[kcdmμnp]?(?:m|g|l|s|mol|v|hz|pa|n)|u(?:g|mol)|°[cf]?|%|‰|deg(?:rees?)?|grad|mmhg|cmh2o|nm|bpm|sec|min|h|hrs?"
    r"|lbs?|in|ft|db|i?u|hu|w|kcal|ml|cc|px|pts?|points?|years?|yrs?|[$€£])[23]?(?:[/·*][a-zμ0-9/.]+)?"
)
_QUANTITY = re.compile(
    r"([$€£]?) ?([-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*)(?:e[-+]?\d+)?)( ?)"
    r"([^\W\d_][\w/·*.°]*|[°%‰$€£][cf]?)?"
)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "º": "°", "˚": "°"})
_INVISIBLE = "\ufeff\u200b\x1a"
_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
_FLOAT_SHAPE = re.compile(r"-?0+(?:\.0+)?(?:[eE][-+]?0+)?")
_WORTH_VECTORISING = 200
_LONGEST_NUMBER = 60
LARGEST_NUMBER = 1e100  # sums of squares must not overflow


@dataclass(frozen=True)
class Percentage:
    """A workbook's cell that shows 45% and stores 0.45."""

    fraction: float


def read_text(text: str) -> tuple[int, float, str]:
    """The kind, value and unit of a typed cell. The value of 1,234 or 1.234 is the smaller reading.

    >>> read_text("1.234,5 mm") == (COMMA, 1234.5, "mm"), read_text("4o.5")[0] == TEXT
    (True, True)
    """
    if not text:
        return BLANK, math.nan, ""
    if text[-1].isdigit() and (text[0].isdigit() or text[0] == "-") and (plain := _plain_number(text)):
        return plain
    is_id = text[0].isalpha() and text[-1].isdigit() and " " not in text and not text[:3].isalpha()
    if is_id or len(text) > _LONGEST_NUMBER:
        return TEXT, math.nan, ""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_LOOKALIKES))
    lower = text.lower().removeprefix("'")
    if _MISSING.fullmatch(lower):
        return MISSING, math.nan, ""
    if _DATE.fullmatch(lower):
        return DATE, math.nan, ""
    if _UNDETECTED.fullmatch(lower):
        return BELOW_LIMIT, math.nan, ""
    kind, value, unit = _quantity(lower.lstrip("<≤= ") if lower[:1] in "<≤" else lower)
    as_typed = text[-len(unit) :] if unit and lower.endswith(unit) else unit
    return BELOW_LIMIT if kind >= NUMBER and lower[0] in "<≤" else kind, value, as_typed


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", text.translate(_LOOKALIKES)).lower()))


def _plain_number(text: str) -> tuple[int, float, str] | None:
    """Digits with at most one mark, which is nearly every cell of a large file."""
    has_comma = "," in text
    try:
        value = float(text.replace(",", ".") if has_comma else text)
    except ValueError:
        return None
    if "_" in text or not abs(value) < LARGEST_NUMBER:
        return None
    if not has_comma and "." not in text:
        return NUMBER, value, ""
    if text[-4:-3] in ".," and 1 <= abs(value) < 1000 and text[-3:].isdigit():
        return COMMA_OR_THOUSANDS if has_comma else POINT_OR_THOUSANDS, value, ""
    return COMMA if has_comma else POINT, value, ""


def numeral_kinds(value: Floats, has_mark: Mask, ends_in_three: Mask, is_comma: Mask | bool = False) -> Kinds:
    """The kinds that `_plain_number` gives, for many numbers at once."""
    size = np.abs(value)
    may_be_thousands = ends_in_three & (size >= 1) & (size < 1000)
    point_kind = (
        NUMBER + has_mark * np.uint8(POINT - NUMBER) + may_be_thousands * np.uint8(POINT_OR_THOUSANDS - POINT)
    )
    return np.asarray(point_kind + is_comma * np.uint8(COMMA - POINT), np.uint8)


def _quantity(text: str) -> tuple[int, float, str]:
    match = _QUANTITY.fullmatch(text)
    if match:
        currency, digits, space, unit = match.groups("")
        number = _plain_number(re.sub("[ '’]", "", digits)) or _grouped_number(digits)
        # An unknown word counts as a unit only after a space, so that 12b stays an ID and 4o a typo.
        if number and (not unit or space or is_unit(unit)):
            return number[0], number[1], unit or currency
    return TEXT, math.nan, ""


def _grouped_number(digits: str) -> tuple[int, float, str] | None:
    for kind, thousands, decimal in ((POINT, ",", "."), (COMMA, ".", ",")):
        whole, _, fraction = digits.partition(decimal)
        if _GROUPED[thousands].fullmatch(whole) and (not fraction or fraction.isdecimal()):
            return kind, float(f"{whole.replace(thousands, '')}.{fraction}"), ""
    return None


def _read_stored(cell: Any) -> tuple[str, int, float]:
    """The text, kind and value of a cell that a workbook or statistics file stores with its type."""
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper(), TEXT, math.nan
    if isinstance(cell, Percentage):
        text, kind, value = _read_stored(float(f"{cell.fraction * 100:.15g}"))
        return f"{text}%", kind, value
    if isinstance(cell, int | float | np.number):
        if not abs(float(cell)) < LARGEST_NUMBER:
            return str(cell), TEXT, math.nan
        return str(cell).removesuffix(".0"), NUMBER, float(cell)
    if isinstance(cell, datetime.date):
        return str(cell).removesuffix(" 00:00:00"), DATE, math.nan
    if isinstance(cell, datetime.timedelta) and cell.days >= 0:
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
        return clock.removesuffix(".000"), DATE, math.nan
    return str(cell), DATE if isinstance(cell, datetime.time | datetime.timedelta) else TEXT, math.nan


def _read_shape(shape: str) -> int:
    """The kind of all cells that differ from this one only in their digits, or BLANK if those matter."""
    if shape[:1].isalpha() and shape[0].isascii():
        return read_text(shape)[0]
    if not _FLOAT_SHAPE.fullmatch(shape):
        return BLANK
    return POINT_OR_THOUSANDS if shape.endswith(".000") else POINT if "." in shape else NUMBER


def _written(value: float, decimals: int, kind: int) -> str:
    text = repr(value) if decimals < 0 else f"{value:.{decimals}f}"
    return text.replace(".", ",") if kind in (COMMA, COMMA_OR_THOUSANDS) else text


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Cell contents, each read once however often it occurs. A grid holds positions in these arrays."""

    text: NDArray[Any]  # read it through `texts`
    kind: Kinds
    value: Floats  # for a DataFrame's dates and durations, in days
    has_unit: Mask
    decimals: NDArray[np.int8] | None = None  # of a text file's plain numbers, which keep no text; else -1

    def texts(self, entries: NDArray[np.integer]) -> NDArray[Any]:
        """Most numbers are written out only here, as few of them are ever shown."""
        text = self.text[entries]
        is_unwritten = self.kind[entries] >= NUMBER
        if not is_unwritten.any():
            return text
        is_unwritten &= text == ""
        if is_unwritten.any():
            numbers = entries[is_unwritten]
            places = np.full(len(numbers), -1) if self.decimals is None else self.decimals[numbers]
            parts = (self.value[numbers].tolist(), places.tolist(), self.kind[numbers].tolist())
            text[is_unwritten] = list(map(_written, *parts))
        return text

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Lexicon":
        objects = cells if isinstance(cells, np.ndarray) else np.fromiter(cells, object)
        if len(objects) < _WORTH_VECTORISING or set(map(type, objects)) != {str}:
            return cls._one_by_one(objects)
        texts = list(map(str.strip, map(str.strip, objects.tolist()), repeat(_INVISIBLE)))
        shapes = "\r".join(texts).translate(_DIGITS_AS_ZERO).split("\r")
        if len(shapes) != len(texts) or "\0" in "".join(texts):  # pandas compares strings only up to a NUL
            return cls._one_by_one(objects)
        # IDs and numbers come in few shapes, such as S000 and 00.0, and one of each tells how all are read.
        shape_of, distinct = pd.factorize(np.fromiter(shapes, object, len(shapes)))
        facts = np.array([_read_shape(shape) for shape in distinct.tolist()], np.uint8)
        kind = facts[shape_of]
        is_float, value = kind >= NUMBER, np.full(len(texts), math.nan)
        value[is_float] = list(map(float, compress(texts, is_float.tolist())))
        kind[is_float] = numeral_kinds(value, kind > NUMBER, kind == POINT_OR_THOUSANDS)[is_float]
        lexicon = cls(np.array(texts, "T"), kind, value, np.zeros(len(texts), bool))
        is_left = (kind == BLANK) | (np.abs(value) >= LARGEST_NUMBER)
        rest = cls._one_by_one(objects[is_left])
        kind[is_left], value[is_left], lexicon.has_unit[is_left] = rest.kind, rest.value, rest.has_unit
        return lexicon

    @classmethod
    def _one_by_one(cls, cells: Iterable[Any]) -> "Lexicon":
        texts, kinds, values, units = [], [], [], []
        for cell in cells:
            if isinstance(cell, str):
                text = cell.strip().strip(_INVISIBLE)
                kind, value, unit = read_text(text)
            else:
                (text, kind, value), unit = _read_stored(cell), "%" if isinstance(cell, Percentage) else ""
            texts.append(text)
            kinds.append(kind)
            values.append(value)
            units.append(unit != "")
        return cls(
            np.array(texts, "T"), np.array(kinds, np.uint8), np.array(values, float), np.array(units, bool)
        )

    @classmethod
    def joined(cls, parts: Sequence["Lexicon"]) -> "Lexicon":
        sizes = [len(part.kind) for part in parts]
        text, decimals = np.zeros(sum(sizes), "T"), np.full(sum(sizes), -1, np.int8)
        for part, end, size in zip(parts, accumulate(sizes), sizes, strict=True):
            if part.decimals is None:
                text[end - size : end] = part.text
            else:
                decimals[end - size : end] = part.decimals
                written = np.flatnonzero(part.decimals < 0)  # copying even empty text is slow
                text[end - size + written] = part.text[written]
        kind, value, has_unit = (
            np.concatenate([vars(part)[name] for part in parts]) for name in ("kind", "value", "has_unit")
        )
        return cls(text, kind, value, has_unit, decimals)

    def with_missing(self, spellings: Iterable[str]) -> "Lexicon":
        """With further words for missing. Numeric codes are not among them, as 999 may also be an ID."""
        wanted = [spelling.strip().lower() for spelling in spellings]
        if not wanted:
            return self
        words = np.flatnonzero((self.kind >= TEXT) & (self.kind < NUMBER))
        kind = self.kind.copy()
        kind[words[[text.lower() in wanted for text in self.text[words].tolist()]]] = MISSING
        return replace(self, kind=kind)
