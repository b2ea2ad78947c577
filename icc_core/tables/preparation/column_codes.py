"""Codes for missing that belong to one column, written COLUMN=CODE."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from icc_core.messages import InputError, counted, listed
from icc_core.tables.formats import cells
from icc_core.tables.formats.cells import Lexicon, Mask, read_text
from icc_core.tables.roles.words import label_key, tokens
from icc_core.tables.structure.table import Table


def erase_column_codes(table: Table) -> None:
    """Empty the coded cells, so that every reader finds them missing. The grid still shows the codes."""
    stated = [found for entry in table.options.missing if (found := _column_and_code(table, entry))]
    if not stated:
        return
    body = table.body
    empty = Lexicon.of([""])
    empty.kind[:] = cells.ERASED
    codes = body.codes.copy("K")
    counts: dict[str, list[str]] = {}
    for column, code in stated:
        is_coded, name = _holds(table, column, code), table.names[column]
        codes[is_coded, column] = len(body.lexicon.kind)
        if is_coded.any():
            counts.setdefault(code, []).append(f'"{name}" ({counted(int(is_coded.sum()), "cell")})')
        else:
            table.findings.warn(
                "unused-missing-code", f'No cell of "{name}" holds the missing code "{code}".'
            )
    for code, places in counts.items():
        table.findings.note("missing-values", f'Read as missing: "{code}" in {listed(places, 30)}.')
    table.rewrite(replace(body, codes=codes, lexicon=Lexicon.joined([body.lexicon, empty])))


def _column_and_code(table: Table, entry: str) -> tuple[int, str] | None:
    """None for a spelling that holds in every column."""
    splits = [(entry[:at].strip(), entry[at + 1 :].strip()) for at, mark in enumerate(entry) if mark == "="]
    if not splits or _is_a_cell(table, entry):
        return None
    name, code = next((split for split in reversed(splits) if split[0] in table.names), splits[0])
    is_comparison = name not in table.names and name.endswith(("!", "<", ">", "~"))
    if not name or not code or is_comparison or code.startswith("="):
        raise InputError(
            f'"{entry}" is not a code for missing. Write one code, such as 999, or a column and its '
            "code, such as Smoking=9."
        )
    return table.column(name), code


def _is_a_cell(table: Table, entry: str) -> bool:
    """A spelling such as "<=LOD" has already been marked missing wherever it stands."""
    lexicon = table.body.lexicon
    spellings = lexicon.text[lexicon.kind == cells.MISSING].tolist()
    return entry.strip().lower() in map(str.lower, spellings)


def _holds(table: Table, column: int, code: str) -> Mask:
    lexicon = table.body.lexicon
    entries, positions = np.unique(table.body.codes[:, column], return_inverse=True)
    kinds = lexicon.kind[entries]
    is_code = np.array([text.lower() == code.lower() for text in lexicon.texts(entries).tolist()], bool)
    kind, value, _ = read_text(code)
    if cells.NUMBER <= kind < cells.POINT_OR_THOUSANDS:
        mark = table.options.decimal or ("comma" if (kinds == cells.COMMA).any() else "point")
        thousands = cells.POINT_OR_THOUSANDS if mark == "comma" else cells.COMMA_OR_THOUSANDS
        # 99,000 is no 99.
        is_code |= (kinds >= cells.NUMBER) & (kinds != thousands) & (lexicon.value[entries] == value)
    return is_code[positions]


def codes_for(column: str, missing: Sequence[str]) -> tuple[str, ...]:
    """The codes that hold in a column, without its name.

    >>> codes_for("eGFR", ["-1", "egfr=999", "Smoking=9"])
    ('-1', '999')
    """
    entries = (entry.rpartition("=") for entry in missing)
    return tuple(
        code
        for name, equals, code in entries
        if not equals or any(key(name) == key(column) for key in (label_key, tokens))
    )
