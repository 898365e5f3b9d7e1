"""An upload as it would be sent: each row's text or why it is left out, and the cost."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple

from nuntius.blocklist import preference_links
from nuntius.blocklist.entries import BLOCKED_NUMBER, OPTED_OUT, Blocked
from nuntius.client.checks import segments
from nuntius.client.checks.fields import MOST_RECIPIENTS
from nuntius.client.checks.texts import WordingRequest
from nuntius.content.recipient_lists import RecipientList
from nuntius.content.sheets import Row
from nuntius.content.tables import OVERFLOW
from nuntius.credit.charging import Estimate
from nuntius.errors import Invalid
from nuntius.identity.products import NO_PRODUCT
from nuntius.outbox.lines import BULK
from nuntius.outbox.lines import Line as Queue
from nuntius.sms.bulk import bulk_sends, repeats, uploads
from nuntius.sms.bulk.bulk_sends import BulkDraft, BulkText, Drafter
from nuntius.sms.bulk.uploads import Upload
from nuntius.sms.destinations import choosing, routes
from nuntius.sms.wording.drafts import Character, Draft

Cause = Literal["faulty", "blocked", "opted_out", "sent", "waiting"]

WHY_LEFT_OUT = "Why it was left out"
_EXPLAINED: dict[Cause, str] = {
    "blocked": BLOCKED_NUMBER.detail,
    "opted_out": OPTED_OUT.detail,
    "sent": "This very text was sent to this number in the last day.",
    "waiting": "This very text is waiting to go to this number.",
}


@dataclass(frozen=True)
class Choices:
    """What staff have answered on the preview."""

    column: int | None = None  # of numbers
    keep_braces: bool = False  # that name no column
    send_repeats: bool = False


@dataclass(frozen=True)
class Line:
    row: Row
    text: BulkText | None
    left_out: Cause | None = None
    problems: dict[int | None, str] = field(default_factory=dict)  # by column; None for the row


class Share(NamedTuple):
    """A send's texts to one country at one price."""

    country: str
    price: int  # of a segment
    texts: int
    segments: int

    @property
    def credits(self) -> int:
        return self.price * self.segments


class LinkCost(NamedTuple):
    """What giving each person a `{preferences_url}` of their own does to a send."""

    texts: int  # that it makes longer by a segment or more
    credits: int
    group_size: int  # how many texts would have shared a request without it


@dataclass(frozen=True)
class Verdict:
    left_out: Sequence[Line]
    draft: BulkDraft
    estimate: Estimate
    fingerprint: str  # changes with any number, word or price

    @property
    def causes(self) -> Counter[Cause]:
        return Counter(line.left_out for line in self.left_out if line.left_out)

    @property
    def segments(self) -> int:
        return sum(text.segments for text in self.draft.texts)

    @property
    def by_price(self) -> list[Share]:
        """The send's texts by country and price, with the costliest share first."""
        sizes: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        for text in self.draft.texts:
            sizes[text.country, text.credits // text.segments].append(text.segments)
        shares = (Share(*where, len(each), sum(each)) for where, each in sizes.items())
        return sorted(shares, key=lambda share: (-share.credits, share))

    @property
    def costly_characters(self) -> list[Character]:
        """The characters that cut a segment to 70 characters, in texts of more than one segment."""
        long = "".join(text.text for text in self.draft.texts if text.segments > 1)
        return Draft("".join(segments.measure(long).forced_by)).costly_characters()


class Preview:
    def __init__(
        self, upload: Upload, actor: str, choices: Choices, send_at: datetime | None = None
    ) -> None:
        self.author = uploads.by_staff(
            upload.organisation_id, upload.product_id, actor, own_template=upload.own_template
        )
        self.choices = choices
        self._request = WordingRequest(
            template=upload.template,
            title=upload.title,
            text=upload.text,
            kind=upload.purpose,
            urgent=upload.is_urgent,
            send_at=send_at,
        )
        wording = self._drafter().wording
        self.list = RecipientList(upload.sheet.rows, list(wording.as_typed), choices.column)
        self._has_own_links = preference_links.TOKEN in self.list.unplaced
        self._unfilled = {
            name: wording.as_typed[name]
            for name in self.list.unplaced
            if name != preference_links.TOKEN
        }
        self.stray_braces = [*self._unfilled.values(), *wording.lone_braces]
        self.faults = list(self.list.faults)  # of the list as a whole
        if upload.template:  # in a template, braces are always meant as tokens
            self.faults += [
                f"The template has {{{token}}}, and no column is headed “{token}”."
                for token in wording.tokens
                if token in self._unfilled
            ]
        if not self.list.rows:
            self.faults.append("There are no rows below the headings.")
        if len(self.list.rows) > MOST_RECIPIENTS:
            self.faults.append(
                f"It has {len(self.list.rows):,} rows, and {MOST_RECIPIENTS:,} is the most."
                " Split it, and send each part."
            )

    @property
    def has_braces_to_confirm(self) -> bool:
        return bool(self.stray_braces) and not self.choices.keep_braces

    @property
    def can_be_judged(self) -> bool:
        is_clear = self.list.number_column is not None and not self.has_braces_to_confirm
        return is_clear and not self.faults

    def sender_of(self, text: BulkText) -> str | None:
        return choosing.sender_for(self._queue_of(text))

    def would_fail(self, texts: Sequence[BulkText]) -> int:
        """How many have no route, or no sender name on their route."""
        queues = Counter(map(self._queue_of, texts))
        return sum(count for queue, count in queues.items() if not choosing.sender_for(queue))

    def link_cost(self, texts: Sequence[BulkText]) -> LinkCost | None:
        """None if the wording has no such link."""
        if not self._has_own_links:
            return None
        bare = [preference_links.without_links(text.text) for text in texts]
        size_of = {words: max(1, segments.measure(words).segments) for words in set(bare)}
        added = [
            (text.segments - size_of[words]) * (text.credits // text.segments)
            for text, words in zip(texts, bare, strict=True)
            if text.segments > size_of[words]
        ]
        group_size = 1
        if len(size_of) == 1 and len(texts) > 1:
            on_routes = choosing.accounts_for(list(set(map(self._queue_of, texts))))
            group_size = max((it[0].group_size for it in on_routes.values() if it), default=1)
        return LinkCost(len(added), sum(added), group_size)

    def _queue_of(self, text: BulkText) -> Queue:
        client = self.author.client
        queue = Queue(client.id, client.product_id or NO_PRODUCT, BULK)
        return routes.of_edition(client.edition).line_for(queue, text.recipient, text.country)

    def lines(self, rows: Sequence[Row]) -> list[Line]:
        return self._lines(self._drafter(), rows)

    def verdict(self) -> Verdict:
        """The slow part: every row."""
        drafter, client = self._drafter(), self.author.client
        lines = self._lines(drafter, self.list.rows)
        going = [line.text for line in lines if line.text and not line.left_out]
        texts = list(dict.fromkeys(going))
        draft = replace(drafter.draft(), texts=texts, duplicates=len(going) - len(texts))
        fingerprint = hashlib.sha256(json.dumps([client.id, texts]).encode()).hexdigest()
        left_out = [line for line in lines if line.left_out]
        return Verdict(left_out, draft, bulk_sends.estimate(client, draft), fingerprint)

    def table_of(self, left_out: Sequence[Line]) -> list[Row]:
        """The rows as they were given, each with its reason, to be corrected and uploaded again."""
        if not left_out:
            return []
        given = self.list.header.cells if self.list.header else self._made_up_headings()
        # A table that came from here has old reasons in its first column.
        start = int(given[0] == WHY_LEFT_OUT)
        return [Row(0, [WHY_LEFT_OUT, *given[start:]])] + [
            Row(line.row.number, [self._reason(line), *line.row.cells[start:]]) for line in left_out
        ]

    def _made_up_headings(self) -> list[str]:
        columns = range(len(self.list.headings))
        return ["Phone" if at == self.list.number_column else f"Column {at + 1}" for at in columns]

    def _reason(self, line: Line) -> str:
        return " ".join(
            why if column is None else f"{self.list.headings[column][:60] or 'Phone'}: {why}"
            for column, why in line.problems.items()
        )

    def _drafter(self) -> Drafter:
        return Drafter(self.author, self._request)

    def _lines(self, drafter: Drafter, rows: Sequence[Row]) -> list[Line]:
        lines = [self._line(drafter, row) for row in rows]
        numbers = {line.text.recipient for line in lines if line.text}
        blocks, client = Blocked("sms", numbers), self.author.client
        earlier = {} if self.choices.send_repeats else repeats.to(client.id, numbers)
        for place, line in enumerate(lines):
            if line.text is None:
                continue
            cause: Cause | None = earlier.get((line.text.recipient, line.text.text))
            if stop := blocks.stop(line.text.recipient, client.id, self._request.kind):
                cause = "opted_out" if stop == OPTED_OUT else "blocked"
            if cause:
                problems = {self.list.number_column: _EXPLAINED[cause]}
                lines[place] = Line(line.row, line.text, cause, problems)
        return lines

    def _line(self, drafter: Drafter, row: Row) -> Line:
        numbers = self.list.number_column
        assert numbers is not None
        if self.list.overflows(row):
            return Line(row, None, "faulty", {None: OVERFLOW})
        text, problems = None, dict[int | None, str]()
        try:
            text = drafter.add(row.cell(numbers), self._unfilled | self.list.values_of(row))
        except Invalid as error:
            problems = {numbers if place == "to" else None: why for place, why in error.problems}
        problems.update(self.list.unusable_cells(row).items())
        return Line(row, None, "faulty", problems) if problems else Line(row, text)
