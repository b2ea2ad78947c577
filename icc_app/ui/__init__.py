"""The Shiny pages: one for each analysis, and the parts that they share."""
