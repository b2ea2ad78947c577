"""The cells that the user has mended."""

from icc_core.messages import listed
from icc_core.tables.formats.grid import Grid
from icc_core.tables.options import ReadOptions
from icc_core.tables.structure.findings import Findings, shortened


def corrected(grid: Grid, options: ReadOptions, findings: Findings) -> Grid:
    if not options.corrections:
        return grid
    grid, before = grid.corrected(dict(options.corrections))
    changes = [
        f'{address} from "{shortened(old)}" to ' + (f'"{new}"' if new.strip() else "missing")
        for (address, new), old in zip(options.corrections.items(), before, strict=True)
    ]
    findings.note("corrections", f"Corrected {listed(changes, len(changes))}.")
    return grid
