"""Headers of two rows, and what in a heading is a unit."""

import pytest

from icc_core import Source
from icc_core.tables.structure.opening import open_table


def headings(header):
    count = header.splitlines()[-1].count(",")
    rows = (f"P{row}," + ",".join(f"{row + 20}.{at}" for at in range(count)) for row in range(8))
    table = open_table(Source("visits.csv", "\n".join([header, *rows]).encode()), None)
    assert table.row_count == 8
    return table.headings


@pytest.mark.parametrize("corner", [("ID", ""), ("", "ID"), ("ID", "ID")])
@pytest.mark.parametrize("upper", [("Baseline", "Month 3"), ("0", "3"), ("2019", "2020")])
@pytest.mark.parametrize("lower", [("OD", "OS"), ("1", "2"), ("kg", "mmHg")])
def test_merged_cells_name_the_columns_below_them(corner, upper, lower):
    header = f"{corner[0]},{upper[0]},,{upper[1]},\n{corner[1]},{','.join(lower * 2)}"
    expected = ["ID", *(f"{above} {below}" for above in upper for below in lower)]
    assert [one.written for one in headings(header)] == expected


@pytest.mark.parametrize(
    ("header", "units"),
    [
        ("ID,IOP (M0),IOP (M3),IOP (M6)", ["", "", ""]),
        ("ID,IOP (V2),IOP (V3)", ["", ""]),
        ("ID,IOP,IOP\n,M2,M3", ["", ""]),
        ("ID,Area (m2),Volume (m3)", ["m2", "m3"]),
        ("ID,Area (m2),Area (cm2)", ["m2", "cm2"]),
        ("ID,Weight,Weight\n,kg,lb", ["kg", "lb"]),
    ],
)
def test_a_visit_is_no_unit(header, units):
    assert [one.unit for one in headings(header)[1:]] == units
