"""Who changed what, and when. The database refuses to edit or delete a line."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import JSON, select
from sqlalchemy.orm import Mapped, mapped_column, query_expression

from nuntius import clock
from nuntius.database import Base, Id, db
from nuntius.identity import twins


class AuditEntry(Base):
    __tablename__ = "audit_log"

    id: Mapped[Id]
    at: Mapped[datetime]
    actor: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str] = mapped_column(index=True)
    before: Mapped[Any] = mapped_column(JSON(none_as_null=True), nullable=True)
    after: Mapped[Any] = mapped_column(JSON(none_as_null=True), nullable=True)

    what: Mapped[str] = query_expression()  # in words, where `reporting.audit_log` has read it


def record(
    actor: str,
    action: str,
    subject: str,
    *,
    before: Mapping[str, object] | None = None,
    after: Mapping[str, object] | None = None,
) -> None:
    """Call it inside the change's own transaction, and pass no secret."""
    if twins.is_twin_server(actor):  # a test changes nothing live, and this log is kept for ever
        return
    db.session.add(
        AuditEntry(
            at=clock.now(),
            actor=actor,
            action=action,
            subject=subject,
            before=to_jsonable_python(before),
            after=to_jsonable_python(after),
        )
    )


def latest(count: int, subject: str) -> Sequence[AuditEntry]:
    query = select(AuditEntry).filter_by(subject=subject).order_by(AuditEntry.id.desc())
    return db.session.scalars(query.limit(count)).all()
