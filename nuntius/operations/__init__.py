"""Running the service: its processes, its timed work, and proving its books."""
