"""Texts: from the wording that a product asks for to the report that says what became of it."""
