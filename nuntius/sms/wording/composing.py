"""From a request to finished words and a number. Quotes, single texts and bulk all come here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from nuntius import clock
from nuntius.blocklist import preference_links
from nuntius.blocklist.preference_links import Holder
from nuntius.callers import Acting, Client
from nuntius.client.checks import segments, texts, timing
from nuntius.client.checks.texts import MOST_CHARACTERS, QuoteRequest, WordingRequest
from nuntius.client.checks.wording import Finished, TextWording
from nuntius.content import numbers
from nuntius.content.numbers import Number
from nuntius.dispatch import quiet
from nuntius.errors import Forbidden, Invalid
from nuntius.outbox.tasks import Hold
from nuntius.sms.destinations import prices
from nuntius.sms.pumping import countries
from nuntius.sms.wording import codes, templates
from nuntius.sms.wording.links import Shortener
from nuntius.sms.wording.templates import TemplateUsed

MOST_LINKS = 100  # even as short links, far fewer fill ten segments

_TOKEN = preference_links.TOKEN
_LINK = f"{{{_TOKEN}}}"


@dataclass(frozen=True)
class ByStaff:
    """A member of staff sending for a client, with no server."""

    client: Client
    actor: str
    # Staff choose which template they mean, so a product's own cannot replace the shared one.
    own_template: bool = False


Author = Acting | ByStaff


@dataclass(frozen=True)
class Words:
    finished: Finished
    segments: int
    template: TemplateUsed


class Composer:
    """One request's wording, ready to be finished for each of its recipients."""

    def __init__(
        self,
        author: Author,
        request: WordingRequest,
        *,
        fill_text: bool = False,
        finished: Finished | None = None,
    ) -> None:
        self._client = author.client
        self._shortener = Shortener(self._client.id) if self._client.settings.short_links else None
        self.company_paid = self.has_secret = False
        self.link_holders: set[Holder] = set()  # of the preference links in all that is finished
        self.wording: TextWording | None = None
        self.template = TemplateUsed()
        self._text = finished or Finished(request.text or "")
        texts.require_one_wording(request, fill_text=fill_text)
        if request.template is not None:
            found = templates.to_send(_whose_templates(author), request.template)
            self.template, text, secret_tokens, self.company_paid = found
            self.wording, self.has_secret = TextWording(text, secret_tokens), bool(secret_tokens)
        elif fill_text:
            self.wording = TextWording(self._text.skeleton)
        # A notification's words come finished, and braces in one of its values are only text.
        places = self.wording.places if self.wording else []
        is_as_written = not (self.wording or finished)
        self._has_link = _LINK in self._text.skeleton if is_as_written else _TOKEN in places
        self._place = "text" if request.template is None else "template"
        if self.wording:
            texts.require_few_places(self.wording, self._place)
        if self.company_paid and self._client.product_id is None:
            raise Forbidden("Only a product's server may use a company-paid template.")

    @property
    def links(self) -> Mapping[str, str]:
        """The short links in all that has been finished so far."""
        return self._shortener.links if self._shortener else {}

    def finish(self, to: Number | None, values: Mapping[str, str], place: str = "") -> Finished:
        """`place` starts the key of any problem, such as `recipients.3.`."""
        finished = self._text
        if self._has_link and _TOKEN not in values:
            values = {**values, _TOKEN: self._link_for(to)}
            finished = replace(finished, skeleton=finished.skeleton.replace(_LINK, values[_TOKEN]))
        if self.wording:
            finished = self._filled(values, place)
        if self._shortener:
            finished = finished.with_links_replaced(self._shortener.shorten)
        finished = finished.evened()
        texts.require_words(finished, self._place_of_whole(place))
        return finished

    def words(self, to: Number | None, values: Mapping[str, str], place: str = "") -> Words:
        finished = self.finish(to, values, place)
        return Words(
            finished, texts.segments_of(finished, self._place_of_whole(place)), self.template
        )

    def _link_for(self, to: Number | None) -> str:
        if to is None:
            return preference_links.example()
        holder = Holder(self._client.id, self._client.product_id, phone=to.e164)
        self.link_holders.add(holder)
        return holder.url

    def _filled(self, values: Mapping[str, str], place: str) -> Finished:
        assert self.wording
        if self.company_paid:
            values = codes.checked_values(self._client, values)
        return texts.filled(self.wording, values, place, self._place_of_whole(place))

    def _place_of_whole(self, place: str) -> str:
        return f"{place}values" if place or self._place == "template" else "text"


def _whose_templates(author: Author) -> int | None:
    is_shared_only = isinstance(author, ByStaff) and not author.own_template
    return None if is_shared_only else author.client.product_id


def as_shown(client: Client, finished: Finished) -> str:
    """The text with secrets blanked. A test sees them, since it must read its code to sign in."""
    return finished.real if client.is_test else finished.blanked


def is_far_too_long(text: str) -> bool:
    """A quick answer, which saves shortening each link and counting segments."""
    return len(text) > MOST_CHARACTERS or text.count("://") > MOST_LINKS


def number_for(client: Client, typed: str, place: str = "") -> Number:
    try:
        number = numbers.normalise(typed, client.country, strict=client.settings.strict_numbers)
    except numbers.BadNumber as error:
        raise Invalid((f"{place}to", str(error))) from None
    allowed = client.settings.countries
    if allowed is not None and number.country not in allowed:
        sentence = f"Texts to {number.country} are not allowed, only to: {', '.join(allowed)}."
        raise Invalid((f"{place}to", sentence))
    if number.country in client.settings.stopped_countries:
        sentence = f"Texts to {number.country} have been stopped for this organisation."
        raise Invalid((f"{place}to", sentence))
    return number


def require_own_wording(author: Author) -> None:
    """Staff may always write their own."""
    if isinstance(author, Acting):
        author.caller.require_finished_text()


def check_sendable(author: Author, request: WordingRequest) -> datetime:
    """The checks that a send needs and a quote does not. Returns when the send is due."""
    if request.text is not None and request.template is None:
        require_own_wording(author)
    texts.require_title(request)
    return timing.due_at(request.send_at, clock.now())


def hold_for(client: Client, due_at: datetime, *, is_urgent: bool) -> Hold | None:
    """A plain text names no zone, so the organisation's is used."""
    return None if is_urgent else quiet.hold_at(due_at, client.settings, client.timezone)


@dataclass(frozen=True)
class Quote:
    to: str | None
    text: str
    encoding: str
    segments: int
    credits: int
    forced_by: tuple[str, ...]


def quote(acting: Acting, request: QuoteRequest) -> Quote:
    """With no number, the price is that of the client's own country."""
    client = acting.client
    to = None if request.to is None else number_for(client, request.to)
    finished = Composer(acting, request).finish(to, request.values)
    measured = segments.measure(finished.real)
    priced_as = to or Number("", countries.own(client.id, client.country) or "")
    credits = prices.for_client(client).credits(priced_as, measured.segments)
    size = (measured.encoding, measured.segments)
    return Quote(
        to.e164 if to else None, as_shown(client, finished), *size, credits, measured.forced_by
    )
