"""Each result described once, as prose, tables and figures, for the page and every export."""
