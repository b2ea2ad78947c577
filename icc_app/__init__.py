"""Everything that a person sees. The statistics are in icc_core."""
