"""A folder for each analysis: its spec, settings, report sections, and any page of its own."""
