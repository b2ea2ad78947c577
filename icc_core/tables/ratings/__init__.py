"""The layouts of ratings: subjects, raters, trials and clusters."""
