"""The two company-paid templates that ship with the product."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

WORDING = {
    "sign_in_code": (
        "{code} is your {name} sign-in code for {host}. It expires in {minutes} minutes."
    ),
    "password_reset_code": (
        "{code} is your {name} password reset code for {host}. It expires in {minutes} minutes."
    ),
}


def upgrade() -> None:
    templates = sa.table(
        "templates",
        sa.column("code", sa.Text),
        sa.column("text", sa.Text),
        sa.column("secret_tokens", sa.JSON),
        sa.column("company_paid", sa.Boolean),
        sa.column("updated_at", sa.DateTime(timezone=True)),
    )
    shared = {"secret_tokens": ["code"], "company_paid": True, "updated_at": datetime.now(UTC)}
    op.bulk_insert(
        templates, [{"code": code, "text": text, **shared} for code, text in WORDING.items()]
    )
