"""What a panel of correlated exposures does to a health outcome."""
