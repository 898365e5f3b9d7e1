"""The ways to install and run Nuntius, each tried with the real files that an operator uses."""
