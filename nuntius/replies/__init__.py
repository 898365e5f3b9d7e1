"""What people send back: whose it is, and what Nuntius does about it."""
