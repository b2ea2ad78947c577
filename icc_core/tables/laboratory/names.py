"""What a column's name says: which chemical, which repeat, and perhaps a detection limit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from icc_core.tables.formats.cells import DATE, read_text
from icc_core.tables.roles import words, words_of_samples
from icc_core.tables.structure.header import ColumnHeading
from icc_core.tables.structure.table import Table
from icc_core.tables.values.stated_limits import IN_HEADING

_FIRST_YEAR = 1900
_TOKEN = re.compile(r"(?i:follow[- _]?up)|\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_AGAIN = words.vocabulary("run rerun repeat")
_FIRST_FEW = words.vocabulary("1 2 3 4 a b c d")  # and not the 153 of a congener
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")


@dataclass(frozen=True)
class Name:
    whole: str  # without its unit or limit
    stem: str  # and without the repeat
    repeat: str  # "2" or "winter", or empty
    is_worded: bool  # "visit 2" is surely a repeat, while the number in PCB153 is not
    unit: str

    @property
    def key(self) -> tuple[str, ...]:
        return words.tokens(self.stem)


def read_name(heading: ColumnHeading) -> Name:
    """
    >>> texts = ("PCB153_visit2", "1-OHP winter (LOD 0.4)")
    >>> names = [read_name(ColumnHeading(text, (text,))) for text in texts]
    >>> [(name.stem, name.repeat) for name in names]
    [('PCB153', '2'), ('1-OHP', 'winter')]
    >>> name = read_name(ColumnHeading("lead_ugdl", ("lead_ugdl",)))
    >>> name.whole, name.unit
    ('lead', 'ugdl')
    """
    written = heading.written[:200]
    whole = _tidied(_BRACKETS.sub(lambda part: "" if _is_remark(part[0], heading) else part[0], written))
    concentration = words_of_samples.CONCENTRATION_UNIT.search(written)
    unit = heading.unit or (concentration[0] if concentration else "")
    if concentration:
        whole = _tidied(re.sub(rf"[(\[]?{re.escape(concentration[0])}[)\]]?", "", whole)) or whole
    if not whole or read_text(whole)[0] == DATE:
        return Name(whole or heading.name, "", heading.name, bool(whole), unit)
    found = list(_TOKEN.finditer(whole))
    tokens = [re.sub("[- _]", "", words.plain_word(match[0])) for match in found]

    def without(first: int, last: int, is_worded: bool) -> Name:
        stem = _tidied(f"{whole[: found[first].start()]} {whole[found[last].end() :]}".replace("( )", ""))
        return Name(whole, stem, tokens[last].lstrip("0") or "0", is_worded, unit)

    for at in reversed(range(len(tokens))):
        if at and _is_index(tokens[at]) and tokens[at - 1] in words_of_samples.NUMBERED_REPEAT:
            return without(at - 1, at, True)
        is_numbered_acronym = len(tokens[at]) == 2 and "".join(tokens[at + 1 : at + 2]).isdecimal()  # PM10
        if tokens[at] in words_of_samples.NAMED_REPEAT and not is_numbered_acronym:
            return without(at, at, True)
    return without(-1, -1, False) if tokens and _is_index(tokens[-1]) else Name(whole, whole, "", False, unit)


def name_of(table: Table, column: int) -> Name:
    return read_name(table.headings[column])


def without_replicate(name: Name) -> Name | None:
    """The name of the sample, if this one says which of the sample's results it is.

    >>> name = without_replicate(read_name(ColumnHeading("Hg_V2_rep1", ("Hg_V2_rep1",))))
    >>> name.stem, name.repeat
    ('Hg', '2')
    """
    found = list(_TOKEN.finditer(name.whole))
    for at, match in enumerate(found):
        if words.plain_word(match[0]) in words_of_samples.REPLICATE:
            last = next((one for one in found[at + 1 : at + 2] if _is_index(one[0])), match)
            rest = f"{name.whole[: match.start()]} {name.whole[last.end() :]}"
            return _renamed(name, rest.replace("( )", ""))
    return None


def without_last_index(name: Name) -> Name:
    """
    >>> name = without_last_index(read_name(ColumnHeading("Hg_V2b", ("Hg_V2b",))))
    >>> name.stem, name.repeat
    ('Hg', '2')
    """
    found = list(_TOKEN.finditer(name.whole))[-2:]
    if len(found) < 2 or found[1][0].casefold() not in _AGAIN | _FIRST_FEW:
        return name
    is_worded = found[0][0].casefold() in _AGAIN
    return _renamed(name, name.whole[: found[0 if is_worded else 1].start()].rstrip("( "))


def _renamed(name: Name, text: str) -> Name:
    rest = _tidied(text)
    return replace(read_name(ColumnHeading(rest, (rest,))), unit=name.unit)


def _is_remark(bracketed: str, heading: ColumnHeading) -> bool:
    """A unit or a limit, unlike the brackets of benzo[a]pyrene."""
    return bracketed[1:-1] == heading.unit or "/" in bracketed or bool(IN_HEADING.search(bracketed))


def _is_index(token: str) -> bool:
    return token.isdecimal() or len(token) == 1


def _tidied(text: str) -> str:
    return " ".join(part.strip("_.,:-") for part in text.split()).strip()


def is_logged(name: str) -> bool:
    return words.mentions(name, words_of_samples.LOGGED)


def are_repeats(names: Iterable[Name]) -> bool:
    """Whether names that share a stem plainly count the repeats: by words, by years, or as 1, 2, 3."""
    names = list(names)
    bare = [name.repeat for name in names if name.repeat and not name.is_worded]
    if len(names) < 2 or not all(repeat.isdecimal() for repeat in bare):
        return False
    counted = sorted(map(int, bare))
    if not counted or counted[0] > _FIRST_YEAR:
        return True
    return counted[0] <= 1 + (len(bare) < len(names)) and counted[-1] - counted[0] == len(counted) - 1
