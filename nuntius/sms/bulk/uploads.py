"""A list and its wording, kept while staff look at the preview. It can be sent once."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import JSON, ForeignKey, Select, delete, false, select, update
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius import clock
from nuntius.callers import client_of
from nuntius.client.checks.texts import WordingRequest
from nuntius.content.sheets import Row, Sheet
from nuntius.database import Base, Id, db, run, transaction
from nuntius.errors import NotFound
from nuntius.fields import MessageKind
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.ids import new_id
from nuntius.sms.bulk import bulk_sends
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.bulk.bulk_sends import BulkDraft, Drafter
from nuntius.sms.wording.composing import ByStaff

KEPT_FOR = timedelta(days=1)


class Upload(Base):
    __tablename__ = "uploads"

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    product_id: Mapped[int | None] = mapped_column(ForeignKey(Product.id))
    template: Mapped[str | None]
    own_template: Mapped[bool] = mapped_column(server_default=false())
    title: Mapped[str | None]
    text: Mapped[str | None]
    purpose: Mapped[MessageKind] = mapped_column(server_default="transactional")
    is_urgent: Mapped[bool] = mapped_column(server_default=false())
    source: Mapped[str]  # the file's name
    # Once it is sent, only the rows that were left out, below their headings.
    rows: Mapped[list[Any]] = mapped_column(JSON)
    hidden_rows: Mapped[int] = mapped_column(server_default="0")
    hidden_columns: Mapped[int] = mapped_column(server_default="0")
    created_at: Mapped[datetime]
    batch: Mapped[str | None]  # the public ID of the send that it became

    organisation: Mapped[Organisation] = relationship()
    product: Mapped[Product | None] = relationship()

    @property
    def sheet(self) -> Sheet:
        return Sheet([Row(*row) for row in self.rows], self.hidden_rows, self.hidden_columns)


def by_staff(
    organisation_id: int, product_id: int | None, actor: str, *, own_template: bool = False
) -> ByStaff:
    """The product is the one whose allowance pays first."""
    return ByStaff(client_of(organisation_id, product_id), actor, own_template)


def keep(author: ByStaff, wording: WordingRequest, source: str, sheet: Sheet) -> Upload:
    Drafter(author, wording)  # refuses wording that cannot go in bulk
    upload = Upload(
        public_id=new_id("upl"),
        organisation_id=author.client.id,
        product_id=author.client.product_id,
        own_template=author.own_template,
        purpose=wording.kind,
        is_urgent=wording.urgent,
        source=source,
        rows=list(sheet.rows),
        hidden_rows=sheet.hidden_rows,
        hidden_columns=sheet.hidden_columns,
        created_at=clock.now(),
        **wording.model_dump(include={"template", "title", "text"}),
    )
    with transaction():
        db.session.add(upload)
    return upload


def find(public_id: str) -> Upload:
    if upload := db.session.scalar(_kept().filter_by(public_id=public_id)):
        return upload
    raise NotFound("There is no such list. A list is kept for a day.")


def sent_as(upload: Upload) -> str | None:
    """The send that the upload became. Read afresh, as a second press may just have sent it."""
    return run(select(Upload.batch).filter_by(id=upload.id)).scalar()


def with_rows_left_out(batch: str) -> Upload | None:
    """The list that a send was made from, if it is still kept and not all of it went."""
    upload = db.session.scalar(_kept().filter_by(batch=batch))
    return upload if upload and upload.rows else None


def _kept() -> Select[Upload]:
    return select(Upload).where(Upload.created_at > clock.now() - KEPT_FOR)


@transaction()
def send(upload: Upload, author: ByStaff, draft: BulkDraft, left_out: Sequence[Row]) -> Batch:
    """A second press waits for the first, and is given the same send."""
    mine = update(Upload).filter_by(id=upload.id)
    if earlier := run(mine.values(batch=Upload.batch).returning(Upload.batch)).scalar_one():
        return db.session.scalars(select(Batch).filter_by(public_id=earlier)).one()
    batch = bulk_sends.accept(author, draft)
    if batch.state != "refused":  # or the list is kept, to be sent once there is credit
        run(mine.values(batch=batch.public_id, rows=list(left_out)))
    return batch


@transaction()
def forget_old() -> None:
    run(delete(Upload).where(Upload.created_at <= clock.now() - KEPT_FOR))
