"""The report on a rater reliability study."""
