"""Variance components by ANOVA and by REML."""
