"""What a product does to its own customers' accounts, with no help from staff."""
