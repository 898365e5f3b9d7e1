"""Nuntius: sent at most once, never silently lost, and paid for exactly once."""
