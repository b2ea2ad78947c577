"""Results that a laboratory writes in words of its own, or with a qualifier.

Read as missing, they would take the lowest values out of the study.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from icc_core.messages import counted, listed
from icc_core.tables.formats.cells import BELOW_LIMIT, BLANK, MISSING, TEXT, Mask, read_text
from icc_core.tables.laboratory.lower_tail import is_cut_off
from icc_core.tables.structure.findings import accepting, answer
from icc_core.tables.structure.table import Table

_NUMBER = re.compile(r"\d*[.,]?\d+(?:e[-+]?\d+)?")
# With each number as #: words and perhaps a limit, or a limit with the qualifier U, for undetected.
_MAY_BE_UNDETECTED = re.compile(r"<?\s*#\s*(?:uj?|nd)|(?![>≥#])[^#]+(?:#[^#]*)?")
# Detected, though perhaps under the limit of quantification.
_ESTIMATED = re.compile(r"#\s*[(\[]?j[-+]?[)\]]?")
_FEWEST_ALIKE = 3  # cells; fewer are slips, to be retyped
_MOST_ASKED = 5


def read_wordings(table: Table, columns: Sequence[int]) -> None:
    """Rereads estimated results, and words that were confirmed as below detection. Asks about each other."""
    lexicon, codes = table.body.lexicon, table.body.codes[:, list(columns)]
    entries = np.unique(codes[(lexicon.kind[codes] == TEXT) | lexicon.has_unit[codes]])
    alike: dict[str, dict[int, str]] = defaultdict(dict)
    for entry, text in zip(entries.tolist(), lexicon.texts(entries).tolist(), strict=True):
        wording = _NUMBER.sub("#", text.lower())
        is_read = lexicon.kind[entry] == BELOW_LIMIT and not wording.endswith(("u", "uj", "nd"))
        if (_MAY_BE_UNDETECTED.fullmatch(wording) or _ESTIMATED.fullmatch(wording)) and not is_read:
            alike[wording][entry] = text
    if not alike:
        return
    counts = np.bincount(codes.ravel())
    kind, value, has_unit = lexicon.kind.copy(), lexicon.value.copy(), lexicon.has_unit.copy()
    open_wordings = []
    for wording, texts in alike.items():
        count, code = counts[list(texts)].sum(), f"undetected:{wording}"
        if _ESTIMATED.fullmatch(wording):
            for entry, text in texts.items():
                kind[entry], value[entry], _ = read_text(_NUMBER.findall(text.lower())[0])
            has_unit[list(texts)] = False
            table.findings.note("estimated", "Results marked J, for estimated, were read as their numbers.")
        elif code in table.options.accept:
            for entry, text in texts.items():
                limit = _NUMBER.search(text.lower())
                kind[entry], has_unit[entry] = BELOW_LIMIT, False
                value[entry] = read_text(limit[0])[1] if limit else np.nan
        elif count >= _FEWEST_ALIKE and not _is_the_unit(codes, lexicon.kind, texts):
            open_wordings.append((count, code, texts))
    for _, code, texts in sorted(open_wordings, key=lambda one: -one[0])[:_MOST_ASKED]:
        _ask_about_wording(table, columns, code, texts)
    table.stop_if_blocked()
    reread = replace(lexicon, kind=kind, value=value, has_unit=has_unit)
    table.body = replace(table.body, lexicon=reread)


def _is_the_unit(codes: np.ndarray, kinds: np.ndarray, texts: dict[int, str]) -> bool:
    """Whether the columns that have this wording have no other number, as with an enzyme in U."""
    has_it = np.isin(codes, list(texts))
    return not ((kinds[codes] > BELOW_LIMIT) & ~has_it)[:, has_it.any(axis=0)].any()


def _ask_about_wording(table: Table, columns: Sequence[int], code: str, texts: dict[int, str]) -> None:
    cells = table.body.codes[:, list(columns)]
    rows, places = np.nonzero(np.isin(cells, list(texts)))
    names = [table.names[columns[place]] for place in places.tolist()]
    written = [texts[entry] for entry in cells[rows, places].tolist()]
    missing = dict.fromkeys(f"{name}={text}" for name, text in zip(names, written, strict=True))
    answers = [
        accepting("Below detection", code),
        answer("Not measured: read them as missing", missing=tuple(missing)),
    ]
    # "QNS" or "haemolysed" falls anywhere, and then the likelier answer is the other.
    numbers, place = table.body.take(columns=list(columns)), np.bincount(places).argmax()
    measured = numbers.values[
        (numbers.kinds[:, place] > BELOW_LIMIT) & ~np.isin(cells[:, place], list(texts)), place
    ]
    is_likely = "<" in code or "#" in code or is_cut_off(measured, int((places == place).sum()))
    table.findings.ask(
        code,
        f'What does "{written[0]}" mean in {listed(list(dict.fromkeys(names)), 4)} '
        f"({counted(len(rows), 'cell')})?",
        *(answers if is_likely else reversed(answers)),
    )


def unexplained_gaps(table: Table, column: int) -> Mask:
    """Blanks, dashes and NA, but not what the user has said to mean missing."""
    kinds, stated = table.body.kinds[:, column], {text.strip().lower() for text in table.options.missing}
    is_spelt = kinds == MISSING
    is_spelt[is_spelt] = [
        text.lower() not in stated for text in table.body.take(is_spelt, [column]).column_text(0)
    ]
    return np.asarray((kinds == BLANK) | is_spelt)
