"""The report on many features."""
