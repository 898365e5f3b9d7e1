"""Sender names: asking providers to register them, and choosing one for a text."""
