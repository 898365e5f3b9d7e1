"""Telling people of an event on every channel that reaches them, each in their own language."""
