"""Long-term levels of a biomarker, from one sample for each person."""
