"""Signed events for the servers that ask for them, as Standard Webhooks describes."""
