"""An upload as it would be sent: each row's text or problems, and the cost. Nothing is kept."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from nuntius.blocklist.entries import Blocked
from nuntius.content import segments
from nuntius.content.recipient_lists import RecipientList
from nuntius.content.sheets import Row
from nuntius.credit.charging import Estimate
from nuntius.errors import Invalid
from nuntius.sms.bulk import bulk_sends, uploads
from nuntius.sms.bulk.bulk_sends import BulkDraft, BulkText, Drafter
from nuntius.sms.bulk.uploads import Upload
from nuntius.sms.requests import MOST_RECIPIENTS, WordingRequest
from nuntius.sms.senders import sender_requests
from nuntius.sms.wording.drafts import Character, Draft

_OVERFLOW = "It has more cells than there are headings. Put quotes around a cell with a comma."


@dataclass(frozen=True)
class Line:
    row: Row
    text: BulkText | None
    problems: dict[int | None, str] = field(default_factory=dict)  # by column; None for the row


@dataclass(frozen=True)
class Verdict:
    faulty: Sequence[Line]
    draft: BulkDraft
    estimate: Estimate
    blocked: int
    fingerprint: str  # changes with any number or word

    @property
    def segments(self) -> int:
        return sum(text.segments for text in self.draft.texts)

    @property
    def costly_characters(self) -> list[Character]:
        """Those that leave room for only 70 in a segment, in texts that need more than one."""
        long = "".join(text.text for text in self.draft.texts if text.segments > 1)
        return Draft("".join(segments.measure(long).forced_by)).costly_characters()


class Preview:
    def __init__(
        self,
        upload: Upload,
        sheet: Sequence[Row],
        actor: str,
        column: int | None,
        send_at: datetime | None = None,
    ) -> None:
        self.author = uploads.by_staff(upload.organisation_id, upload.product_id, actor)
        self._wording = WordingRequest(
            template=upload.template, title=upload.title, text=upload.text, send_at=send_at
        )
        self.list = RecipientList(sheet, self._drafter().tokens, column)
        self.faults = list(self.list.faults)  # of the list as a whole
        if not self.list.rows:
            self.faults.append("There are no rows below the headings.")
        if len(self.list.rows) > MOST_RECIPIENTS:
            self.faults.append(
                f"It has {len(self.list.rows):,} rows, and {MOST_RECIPIENTS:,} is the most."
                " Split it, and send each part."
            )

    @property
    def can_be_judged(self) -> bool:
        return not self.faults and self.list.number_column is not None

    @property
    def sends_as(self) -> str | None:
        client = self.author.client
        return sender_requests.standing(
            client.id, has_product=client.product_id is not None
        ).sends_as

    def lines(self, rows: Sequence[Row]) -> list[Line]:
        drafter = self._drafter()
        return [self._line(drafter, row) for row in rows]

    def verdict(self) -> Verdict:
        """The slow part: every row."""
        drafter, client = self._drafter(), self.author.client
        faulty = [line for row in self.list.rows if (line := self._line(drafter, row)).problems]
        draft = drafter.draft()
        blocks = Blocked("sms", {text.recipient for text in draft.texts})
        blocked = sum(blocks.cause(text.recipient) is not None for text in draft.texts)
        fingerprint = hashlib.sha256(json.dumps([client.id, draft.texts]).encode()).hexdigest()
        return Verdict(faulty, draft, bulk_sends.estimate(client, draft), blocked, fingerprint)

    def _drafter(self) -> Drafter:
        return Drafter(self.author, self._wording)

    def _line(self, drafter: Drafter, row: Row) -> Line:
        numbers = self.list.number_column
        assert numbers is not None
        if self.list.overflows(row):
            return Line(row, None, {None: _OVERFLOW})
        try:
            return Line(row, drafter.add(row.cell(numbers), self.list.values_of(row)))
        except Invalid as error:
            columns = {f"values.{token}": at for token, at in self.list.token_columns.items()}
            columns["to"] = numbers
            return Line(row, None, {columns.get(place): said for place, said in error.problems})
