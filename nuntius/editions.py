"""Routes, prices and costs are needed for every text, so each process keeps them in memory.

It keeps them under their edition, which is a random word that changes whenever any of them does.
A change therefore takes effect at once in every process, for the cost of reading that one word.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import func, select
from sqlalchemy.orm import Mapped

from nuntius.database import Base, Id, db, run, transaction, upsert
from nuntius.database.read_cache import CachedRead


class Edition(Base):
    """One row."""

    __tablename__ = "edition"

    id: Mapped[Id]
    word: Mapped[str]


# A subquery for the current edition. It is empty until a route, price or cost exists.
CURRENT = func.coalesce(select(Edition.word).filter_by(id=1).scalar_subquery(), "")
_CURRENT = CachedRead(select(CURRENT))


def current() -> str:
    return str(_CURRENT.run({})[0][0])


@contextmanager
def changing() -> Iterator[None]:
    """A transaction that changes routes, prices or costs. Only one runs at a time."""
    with transaction():
        _begin_another()
        yield
        db.session.flush()
        _begin_another()  # anything cached under the first new edition may be half changed


def _begin_another() -> None:
    word = {"word": secrets.token_hex(16)}
    run(
        upsert(Edition).values(id=1, **word).on_conflict_do_update(index_elements=["id"], set_=word)
    )
