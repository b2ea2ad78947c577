"""A seed fixes the reader, the kind of heading and the whole table."""

from random import Random

from benchmarks.roles import matrix, panel, ratings, repeats, visits
from benchmarks.roles.case import Case, Draft, Reader, write_csv
from benchmarks.roles.headings import KINDS, Headings
from icc_core import ReadOptions, Source

READERS = (ratings.READER, repeats.READER, matrix.READER, visits.READER, panel.READER)


def reader_of(seed: int) -> Reader:
    return READERS[seed % len(READERS)]


def generate(seed: int) -> Case:
    random, reader = Random(seed), reader_of(seed)
    kind = KINDS[seed // len(READERS) % len(KINDS)]
    draft = Draft(random, Headings(random, kind))
    reader.draw(draft)
    true_options = ReadOptions(
        roles={column.heading: column.role for column in draft.columns},
        accept=draft.accept,
        transpose=draft.transposed or None,
    )
    return Case(
        seed=seed,
        reader=reader,
        heading_kind=kind,
        layout=draft.layout,
        columns=tuple(draft.columns),
        hiding=frozenset(draft.headings.hiding),
        source=Source(f"table-{seed}.csv", write_csv(draft)),
        true_options=true_options,
    )
