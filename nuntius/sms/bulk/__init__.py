"""Bulk sends: one wording to a list of people, from the upload to the last text."""
