"""What depends on where a text goes: its route, its price and its cost."""
