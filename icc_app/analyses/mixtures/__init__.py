"""The report of a mixture analysis: a module for each question, and a summary of them all."""
