"""What became of a text: the reports that providers send, and the look-ups that ask them."""
