"""How laboratories write their results: names, limits, qualifiers and controls."""
