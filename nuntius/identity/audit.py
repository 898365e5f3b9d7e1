"""Who changed what, and when. The database refuses to edit or delete a line."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import JSON, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Id, db
from nuntius.paging import Page, page_of


class AuditEntry(Base):
    __tablename__ = "audit_log"

    id: Mapped[Id]
    at: Mapped[datetime]
    actor: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str] = mapped_column(index=True)
    before: Mapped[Any] = mapped_column(JSON(none_as_null=True), nullable=True)
    after: Mapped[Any] = mapped_column(JSON(none_as_null=True), nullable=True)


def record(
    actor: str,
    action: str,
    subject: str,
    *,
    before: Mapping[str, object] | None = None,
    after: Mapping[str, object] | None = None,
) -> None:
    """Call it inside the change's own transaction, and pass no secret."""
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


def latest(count: int, subject: str | None = None) -> Sequence[AuditEntry]:
    query = select(AuditEntry).order_by(AuditEntry.id.desc()).limit(count)
    if subject is not None:
        query = query.where(AuditEntry.subject == subject)
    return db.session.scalars(query).all()


def page(subject: str, cursor: str | None) -> Page[AuditEntry]:
    """An empty subject means every one."""
    about = select(AuditEntry).filter_by(subject=subject) if subject else select(AuditEntry)
    return page_of(about, AuditEntry.id, cursor, newest_first=True)
