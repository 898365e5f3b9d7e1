"""The mail drivers, and the readers of their providers' reports."""
