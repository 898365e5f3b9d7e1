"""Text drivers."""
