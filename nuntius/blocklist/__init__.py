"""Who is not written to: the block list and its history."""
