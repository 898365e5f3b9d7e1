"""Statements that run straight on the driver mean what they mean to SQLAlchemy."""

from datetime import UTC, date, datetime, timedelta, timezone
from functools import partial

import pytest
from sqlalchemy import JSON, Index, MetaData, bindparam, delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from nuntius.database import (
    Base,
    Id,
    Prepared,
    after_commit,
    among,
    bindparams,
    db,
    insert_many,
    run,
    transaction,
    upsert,
)
from nuntius.database.faults import isolating_faults
from nuntius.database.read_cache import CachedRead, read_afresh, reusing

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
NOON_IN_LAGOS = NOON.astimezone(timezone(timedelta(hours=1)))
LABELS = ["22:00", "100% :off", "it's a \\"]


class Scratch(DeclarativeBase):
    metadata = MetaData()
    type_annotation_map = Base.type_annotation_map


class Note(Scratch):
    __tablename__ = "notes"
    __table_args__ = (Index("uq_notes_label", "label", unique=True),)

    id: Mapped[Id]
    label: Mapped[str]
    at: Mapped[datetime | None]
    day: Mapped[date | None]
    is_read: Mapped[bool | None]
    weight: Mapped[float | None]
    tags: Mapped[list[str] | None] = mapped_column(JSON)


@pytest.fixture(autouse=True)
def _notes(service):
    with service.app.app_context():
        Scratch.metadata.create_all(db.session.connection())
        insert_many(Note, [{"label": label, "at": NOON} for label in LABELS])
        yield


def prepared(statement, values):
    return Prepared(statement).run(values)


def ordinary(statement, values):
    return [tuple(row) for row in run(statement, values)]


def test_a_list_of_any_length_can_be_wanted_or_left_out():
    cases = [
        (Note.id, [], []),
        (Note.id, {3, 1, 2**40}, [1, 3]),
        (Note.label, LABELS[1:], [2, 3]),
        (Note.at, [NOON_IN_LAGOS], [1, 2, 3]),
    ]
    ids = select(Note.id).order_by(Note.id)

    for execute in (prepared, ordinary):
        for column, listed, found in cases:
            wanted, values = among(column, "listed"), {"listed": listed}
            others = [(id_,) for id_ in (1, 2, 3) if id_ not in found]

            assert execute(ids.where(wanted), values) == [(id_,) for id_ in found]
            assert execute(ids.where(~wanted), values) == others


def test_a_constant_is_never_taken_for_a_parameter():
    for id_, label in enumerate(LABELS, start=1):
        assert prepared(select(Note.id).where(Note.label == label), {}) == [(id_,)]
    odd = select(Note.id).where(Note.id % 2 == bindparam("rest"), Note.label.like("%:%"))

    assert prepared(odd, {"rest": 1}) == [(1,)]
    assert prepared(select(func.count()).where(Note.id.in_([1, 2]), Note.at == NOON), {}) == [(2,)]


def test_values_come_back_as_they_went_in():
    note = {"at": NOON_IN_LAGOS, "day": NOON.date(), "is_read": True, "weight": 0.5, "tags": ["a"]}
    write = update(Note).where(Note.id == bindparam("id")).values(bindparams(*note))
    columns = [getattr(Note, name) for name in note]

    [row] = prepared(write.returning(*columns), {**note, "id": 1, "label": "Ignored"})

    assert row == tuple(note.values())
    assert (row[0].tzinfo, type(row[2])) == (UTC, bool)
    read = select(Note.label, Note.at, Note.at, Note.day.is_(None)).where(Note.id == 1)
    assert prepared(read.with_for_update(key_share=True), {}) == [("22:00", NOON, NOON, False)]


def test_a_time_that_meets_no_column_is_still_compared_as_a_time():
    query = select(func.count()).where(Note.at == func.coalesce(bindparam("at"), Note.at))

    assert prepared(query, {"at": NOON_IN_LAGOS}) == [(3,)]


def test_a_column_can_be_set_to_a_constant_and_compared_with_a_value_of_its_name():
    rename = update(Note).where(Note.label == bindparam("label")).values(label="New")

    assert prepared(rename.returning(Note.id, Note.label), {"label": "22:00"}) == [(1, "New")]


def test_an_upsert_adds_changes_or_leaves_a_row():
    new = upsert(Note).values(bindparams("label", "weight"))
    leave = new.on_conflict_do_nothing(index_elements=[Note.label]).returning(Note.weight)
    add = new.on_conflict_do_update(
        index_elements=[Note.label], set_={"weight": Note.weight + new.excluded.weight}
    ).returning(Note.weight)

    for execute in (prepared, ordinary):
        values = {"label": execute.__name__, "weight": 2}

        assert [execute(each, values) for each in (leave, leave, add)] == [[(2,)], [], [(4,)]]


@pytest.mark.parametrize("how_many", [1, 2, 60])
def test_rows_are_stored_alike_however_many_are_inserted_together(how_many):
    awkward = '"\\\t é😀 null'
    far_east = NOON.astimezone(timezone(timedelta(hours=23)))  # past what PostgreSQL would read
    plain = {"at": far_east.replace(microsecond=1), "day": NOON.date(), "is_read": False}

    for note in (plain, plain | {"tags": [awkward]}, dict.fromkeys(plain)):
        run(delete(Note))
        rows = [{"label": f"{awkward}{number}", **note} for number in range(how_many)]
        insert_many(Note, rows)

        stored = select(*(getattr(Note, name) for name in rows[0])).order_by(Note.id)
        assert ordinary(stored, {}) == [tuple(row.values()) for row in rows]


def test_a_failure_is_raised_as_sqlalchemy_raises_it_and_undoes_the_transaction():
    add = Prepared(insert(Note).values(bindparams("label")))

    with pytest.raises(IntegrityError), transaction():
        add.run_each({"label": label} for label in ("New", "22:00"))

    assert add.run({"label": "New"}) == []


def test_work_that_is_undone_leaves_no_row_and_nothing_to_do_after_the_commit():
    announced = []

    def add(labels):
        for label in labels:
            after_commit(partial(announced.append, label))
            insert_many(Note, [{"label": label}])
        return []

    with transaction():
        refused = isolating_faults(add, ["a", "b", LABELS[0], "c"], lambda label: [label])

    assert (refused, announced) == ([LABELS[0]], ["a", "b", "c"])
    assert run(select(Note.label).order_by(Note.id)).scalars().all() == [*LABELS, *announced]


def test_a_cached_read_is_reused_only_where_that_is_asked_for():
    count = CachedRead(select(func.count(Note.id)))

    with reusing({}):
        assert count.run({}) == [(3,)]
        run(delete(Note).where(Note.id == 1))
        assert count.run({}) == [(3,)]
        read_afresh()
        assert count.run({}) == [(2,)]
        run(delete(Note))

    assert count.run({}) == [(0,)]
