"""The one sending policy, for every channel. `sending.py` has the whole of a send, step by step."""
