"""What the database itself refuses, whatever the code does.

SQLite drops a table's triggers when the table is rebuilt, so a migration that rebuilds one of
these must create them again.
"""

from alembic import op

revision = "0002"
down_revision = "0001"

FIXED_IN_A_TEXT = (
    *("public_id", "organisation_id", "server_id", "product_id", "batch_id", "kind", "resend_of"),
    *("recipient", "text", "segments", "month", "paid_from"),
)
ILLEGAL_MOVE = """
    OLD.state <> NEW.state AND NOT (
        (OLD.state = 'queued' AND NEW.state IN ('sent', 'failed', 'unknown'))
        OR (OLD.state = 'sent' AND NEW.state IN ('delivered', 'undelivered', 'failed'))
        OR (OLD.state = 'unknown' AND NEW.state IN ('sent', 'delivered', 'undelivered', 'failed'))
    )
"""
FINAL = "OLD.state IN ('delivered', 'undelivered', 'failed')"


def upgrade() -> None:
    postgresql = op.get_bind().dialect.name == "postgresql"
    if postgresql:
        op.execute("""
            CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN RAISE integrity_constraint_violation USING MESSAGE = TG_ARGV[0]; END $$
        """)
    differs = "IS DISTINCT FROM" if postgresql else "IS NOT"

    def refuse(name: str, event: str, table: str, why: str, when: str = "1 = 1") -> None:
        action = (
            f"EXECUTE FUNCTION refuse('{why}')"
            if postgresql
            else f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
        )
        op.execute(
            f"CREATE TRIGGER {name} BEFORE {event} ON {table} FOR EACH ROW WHEN ({when}) {action}"
        )

    refuse(
        "messages_fixed",
        f"UPDATE OF {', '.join(FIXED_IN_A_TEXT)}",
        "messages",
        "the words, recipient and charge of a text cannot change",
        " OR ".join(f"OLD.{column} {differs} NEW.{column}" for column in FIXED_IN_A_TEXT),
    )
    refuse(
        "messages_states",
        "UPDATE OF state, reason",
        "messages",
        "a state cannot step back, and an outcome is final",
        f"({ILLEGAL_MOVE}) OR ({FINAL} AND OLD.reason {differs} NEW.reason)",
    )
    for table in ("ledger", "audit_log"):
        refuse(f"{table}_unedited", "UPDATE", table, "a line cannot be edited")
    for table in ("messages", "ledger", "audit_log"):
        refuse(f"{table}_kept", "DELETE", table, "a record cannot be deleted")
        if postgresql:
            op.execute(
                f"CREATE TRIGGER {table}_not_emptied BEFORE TRUNCATE ON {table}"
                " EXECUTE FUNCTION refuse('a record cannot be deleted')"
            )
