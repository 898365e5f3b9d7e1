"""Waking a lane as soon as it has work: by a call in one process, or over Redis."""
