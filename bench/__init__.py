"""`make bench`: each figure beside its floor, peer or target, measured in the same run."""
