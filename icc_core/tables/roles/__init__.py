"""What a column looks like, what its name tends to mean, and the part that it plays."""
