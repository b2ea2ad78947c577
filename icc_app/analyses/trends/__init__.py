"""The report of a trend analysis."""
