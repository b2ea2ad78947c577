"""ICC forms, their intervals, measurement error, diagnostics and planning."""
