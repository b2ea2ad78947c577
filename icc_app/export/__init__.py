"""A Report as terminal text, HTML, Word or Excel."""
