"""The Guide: what an ICC is, with ratings to play with."""
