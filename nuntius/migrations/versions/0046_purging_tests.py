"""The purge may delete a twin's ledger lines and block history. Live ones stay for good."""

import sqlalchemy as sa
from alembic import op

revision = "0046"
down_revision = "0045"

WHY = "a record cannot be deleted"


def upgrade() -> None:
    op.add_column(
        "balances", sa.Column("is_purged", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    postgresql = op.get_bind().dialect.name == "postgresql"
    unguarded = "unguarded()" if postgresql else "EXISTS (SELECT 1 FROM unguarded)"
    action = (
        f"EXECUTE FUNCTION refuse('{WHY}')"
        if postgresql
        else f"BEGIN SELECT RAISE(ABORT, '{WHY}'); END"
    )
    for table in ("ledger", "block_history"):
        op.execute(f"DROP TRIGGER {table}_kept" + (f" ON {table}" if postgresql else ""))
        op.execute(
            f"CREATE TRIGGER {table}_kept BEFORE DELETE ON {table} FOR EACH ROW"
            f" WHEN (coalesce(OLD.organisation_id, 0) >= 0 OR NOT {unguarded}) {action}"
        )
