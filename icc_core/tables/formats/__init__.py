"""Bytes to sheets of cells. The format is told from the content, since file names often mislead."""
