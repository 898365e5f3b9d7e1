"""The demo: a month of history and drivers that send nothing, in a data folder of their own."""
