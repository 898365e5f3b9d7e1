"""E-mail: accepting it, the mailers that carry it, and what providers report of it."""
