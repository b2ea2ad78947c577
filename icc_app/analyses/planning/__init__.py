"""Sample size for a reliability study."""
