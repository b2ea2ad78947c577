"""An ICC for each of many features, such as genes or radiomic measures."""
