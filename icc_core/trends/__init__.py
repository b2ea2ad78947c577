"""Trends: who is changing, and how fast. Start from `icc_core.trends.analysis.fit_trends`."""
