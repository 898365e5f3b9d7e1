"""A body that a notification's e-mails share, and each e-mail's own values for it."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

ERASED = """
    NEW.erased_at IS NOT NULL AND NEW.subject = '' AND NEW.body_id IS NULL AND NEW.filling IS NULL
"""


def upgrade() -> None:
    op.create_table(
        "email_bodies",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False, unique=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("wording", "format")),
        sa.Column("values_json", sa.Text(), nullable=False),
    )
    # In SQL, because Alembic would rebuild the whole table to add a foreign key on SQLite.
    op.execute(
        f"ALTER TABLE emails ADD COLUMN body_id {BIG.compile(op.get_bind().dialect)}"
        " CONSTRAINT fk_emails_body_id REFERENCES email_bodies (id)"
    )
    op.add_column("emails", sa.Column("filling", sa.Text()))
    shared = sa.text("body_id IS NOT NULL")
    op.create_index(
        "ix_emails_body_id", "emails", ["body_id"], sqlite_where=shared, postgresql_where=shared
    )
    create_guards()


def create_guards() -> None:
    postgresql = op.get_bind().dialect.name == "postgresql"
    differs, why = "IS DISTINCT FROM" if postgresql else "IS NOT", "the words cannot change"
    refuse = (
        f"EXECUTE FUNCTION refuse('{why}')"
        if postgresql
        else f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
    )
    changed = f"OLD.body_id {differs} NEW.body_id OR OLD.filling {differs} NEW.filling"
    op.execute(
        "CREATE TRIGGER emails_body_fixed BEFORE UPDATE OF body_id, filling ON emails"
        f" FOR EACH ROW WHEN (({changed}) AND NOT ({ERASED})) {refuse}"
    )
    op.execute(
        f"CREATE TRIGGER email_bodies_fixed BEFORE UPDATE ON email_bodies FOR EACH ROW {refuse}"
    )
