"""E-mail: accepting it, the transports that carry it, and what providers report of it."""
