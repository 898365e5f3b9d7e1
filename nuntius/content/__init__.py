"""Rules about words and numbers. No database and no Flask, so preview and charge agree."""
