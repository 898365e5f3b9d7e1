"""What staff see across every client: searches, counts, troubles, and the alerts that follow."""
