"""Columns to numbers, dates, labels and missing values."""
