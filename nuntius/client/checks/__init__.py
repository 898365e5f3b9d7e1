"""The checks on a send that need only pydantic and the standard library.

The server runs them, and so does the fake in `testing`, which therefore fails where it would.
"""
