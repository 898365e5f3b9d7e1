"""Purging what is old and erasing a person: the only two ways past the database's guards."""
