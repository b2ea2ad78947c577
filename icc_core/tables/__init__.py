"""The data step: bytes to a grid of cells, to a proposed layout, to validated data."""
