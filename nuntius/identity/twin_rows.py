"""Making a twin organisation. `twins` says what one is."""

from nuntius import clock
from nuntius.database import db, run, upsert
from nuntius.identity import twins
from nuntius.identity.organisations import COPIED_TO_TWINS, Organisation


def add_organisation(live_id: int, product_id: int | None) -> None:
    """Add the twin unless it exists. The live row is locked, so the copy cannot be stale."""
    lock = {"read": True}
    live = db.session.get_one(Organisation, live_id, with_for_update=lock, populate_existing=True)
    twin = upsert(Organisation).values(
        id=twins.of_organisation(live_id, product_id),
        public_id=twins.public_id_of(live.public_id, product_id),
        created_at=clock.now(),
        **{name: getattr(live, name) for name in COPIED_TO_TWINS},
    )
    run(twin.on_conflict_do_nothing())
