"""Trials: one real text through one account, followed step by step to show that it works."""
