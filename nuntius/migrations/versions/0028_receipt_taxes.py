"""The taxes on a receipt. Receipts that were issued earlier show none."""

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"


def upgrade() -> None:
    op.add_column(
        "payments", sa.Column("tax_lines", sa.JSON(), nullable=False, server_default="[]")
    )
    why = "a receipt cannot change"
    action = f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
    if op.get_bind().dialect.name == "postgresql":
        action = f"EXECUTE FUNCTION refuse('{why}')"
    # As text, since PostgreSQL cannot compare JSON.
    op.execute(
        "CREATE TRIGGER payments_tax_lines BEFORE UPDATE ON payments FOR EACH ROW WHEN"
        " (OLD.receipt_number IS NOT NULL"
        f" AND CAST(OLD.tax_lines AS TEXT) <> CAST(NEW.tax_lines AS TEXT)) {action}"
    )
