"""The guards that refuse to delete or blank a record stand aside while this table has a row."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import delete, insert
from sqlalchemy.orm import Mapped

from nuntius.database import Base, Id, run, transaction


class Unguarded(Base):
    __tablename__ = "unguarded"

    id: Mapped[Id]


@contextmanager
def unguarded() -> Iterator[None]:
    """A transaction. Its row is never committed, so no other transaction ever sees it."""
    with transaction():
        row = run(insert(Unguarded).returning(Unguarded.id)).scalar_one()
        yield
        run(delete(Unguarded).filter_by(id=row))
