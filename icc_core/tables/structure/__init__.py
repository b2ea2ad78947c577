"""Sheets to a table: its place, its header and its extra rows, and what came to light on the way."""
