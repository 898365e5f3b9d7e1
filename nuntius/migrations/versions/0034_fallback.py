"""Falling back from one channel to the next."""

revision = "0034"
down_revision = "0033"


def upgrade() -> None:
    pass
