"""A twin's credit, which costs nothing. Its ledger is like any other, but is purged."""

from sqlalchemy import select, update

from nuntius.callers import Client
from nuntius.credit import ledger
from nuntius.credit.ledger import Balance
from nuntius.database import db, run, transaction, upsert
from nuntius.identity import twin_rows
from nuntius.identity.organisations import Organisation

OPENING_CREDIT = 1_000_000


def open_unless_there(client: Client, actor: str) -> None:
    """Make the twin and its balance on first use. If requests race, only one adds the credit."""
    if run(select(Balance.credit).filter_by(organisation_id=client.id)).first():
        return
    new = upsert(Balance).values(organisation_id=client.id, credit=0).on_conflict_do_nothing()
    with transaction():
        twin_rows.add_organisation(client.live_id, client.product_id)
        if run(new.returning(Balance.credit)).first():
            add(client, OPENING_CREDIT, actor)


@transaction()
def add(client: Client, credits: int, actor: str) -> None:
    assert client.is_test, "Live credit is bought, or given by staff."
    twin = db.session.get_one(Organisation, client.id)
    ledger.adjust_for("correction", twin, credits, "Pretend credit, for tests", actor)


@transaction()
def change(client: Client, credit: int | None, actor: str) -> None:
    """Set a test's credit, which then pays for every text. None restores the opening state."""
    its_balance = update(Balance).filter_by(organisation_id=client.id)
    locked = its_balance.values(pays_for_all=credit is not None).returning(Balance.credit)
    wanted = OPENING_CREDIT if credit is None else credit
    add(client, wanted - run(locked).scalar_one(), actor)


def pays_for_all(client: Client) -> bool:
    """Whether credit pays for even free or allowance texts, so that a test can run out of it."""
    return client.is_test and bool(
        run(select(Balance.pays_for_all).filter_by(organisation_id=client.id)).scalar()
    )
