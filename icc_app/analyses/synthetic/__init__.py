"""Synthetic biomarker studies."""
