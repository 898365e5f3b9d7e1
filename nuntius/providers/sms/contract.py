"""What every text driver takes and gives. A provider's own words stop at its driver."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, Protocol, runtime_checkable

# Part of this contract too, so that a text driver needs no other.
from nuntius.content.money import Money as Money
from nuntius.providers.contract import Accepted as Accepted
from nuntius.providers.contract import Answer as Answer
from nuntius.providers.contract import BadCallback as BadCallback
from nuntius.providers.contract import BadSignature as BadSignature
from nuntius.providers.contract import Field as Field
from nuntius.providers.contract import NoAnswer as NoAnswer
from nuntius.providers.contract import NoRoute as NoRoute
from nuntius.providers.contract import NotTaken as NotTaken
from nuntius.providers.contract import OptedOutOf as OptedOutOf
from nuntius.providers.contract import Refused as Refused
from nuntius.providers.contract import Session as Session
from nuntius.providers.contract import SessionStatus as SessionStatus
from nuntius.providers.contract import StaleSignature as StaleSignature
from nuntius.providers.contract import Unknown as Unknown
from nuntius.providers.contract import Unreachable as Unreachable
from nuntius.providers.contract import UnreadableAnswer as UnreadableAnswer
from nuntius.providers.settings import DriverSettings as DriverSettings

Outcome = Literal["delivered", "undelivered", "failed"]
Feature = Literal["callback", "signature", "look_up"]
# How a provider tells of outcomes: a driver's `reports_by`, which is "callback" if it has none.
ReportsBy = Literal["callback", "secret_address", "look_up", "session"]
# With "secret_address", Nuntius makes a secret and adds it to the credentials under this name.
CALLBACK_SECRET = "callback_secret"


@dataclass(frozen=True)
class Account:
    """Our account with one provider."""

    credentials: Mapping[str, str] = field(repr=False)
    data_dir: Path
    base_url: str | None = None  # in place of the provider's own scheme and host


@dataclass(frozen=True)
class OutgoingText:
    reference: str  # our own ID, for providers whose callback address can carry one
    to: str = field(repr=False)  # E.164
    sender: str
    body: str = field(repr=False)
    callback_url: str  # has no query string
    valid_for: int | None = None  # seconds after which the text is no use


@dataclass(frozen=True)
class Report:
    """What a provider says has become of a text. Never holds the text's words."""

    provider_id: str
    word: str  # the provider's own status
    outcome: Outcome | None = None  # None: still on its way, or a word we do not know
    expired: bool = False
    error_code: str | None = None
    to: str | None = field(default=None, repr=False)  # E.164
    reference: str | None = None
    believed: bool = True  # False: anyone could have sent it, so it only prompts a look-up
    cost: Money | None = None  # of the whole text, if the provider says
    opted_out: OptedOutOf | None = None  # with "failed": the person has opted out at the provider


class ReplyPart(NamedTuple):
    reference: int  # the same on every part of one reply
    total: int
    number: int  # from 1


@dataclass(frozen=True, repr=False)
class Reply:
    """A text from a person, or one part of a long one."""

    sender: str  # E.164, unless the provider gave it in another form
    to: str  # the number or short code that it was sent to
    body: str
    part: ReplyPart | None = None
    provider_id: str | None = None  # the same each time that the provider gives it
    # Set if the provider recognised the keyword, acted on it and answered the person itself.
    taken_as: Literal["stop", "start"] | None = None
    content: str = "text"  # or the provider's word for what it holds, such as "media"
    sent_at: datetime | None = None  # so that a START that is retried cannot undo a later STOP


@dataclass(frozen=True, repr=False)
class OptOut:
    """The provider's word that a person wants no more texts from one of our senders."""

    person: str  # E.164
    sender: str  # the name, number or short code


@dataclass(frozen=True)
class Balance:
    amount: Decimal
    unit: str  # "texts", or a currency code


@dataclass(frozen=True)
class Callback:
    """A request that claims to come from the provider."""

    url: str  # our public address for it, with the query string as it arrived
    headers: Mapping[str, str]  # names in lower case
    body: bytes = field(repr=False)


class Acknowledgement(NamedTuple):
    """A driver's `acknowledgement`, if its provider wants a certain answer to a reply."""

    body: str
    media_type: str


class TextDriver(Protocol):
    """One instance is called from many threads at once."""

    fields: ClassVar[tuple[Field, ...]]

    def __init__(self, account: Account) -> None: ...

    def send(self, text: OutgoingText) -> Answer:
        """Make one attempt. Every failure is an answer, not an exception."""

    def look_up(self, provider_id: str) -> Report | None:
        """Ask about a text: None if the provider has no such ID. Raises NoAnswer."""

    def balance(self) -> Balance | None:
        """None if the provider keeps no balance. Raises NoAnswer."""

    def read_callback(self, callback: Callback) -> Report | Reply | OptOut | None:
        """Verify, then parse: None for events we do not use. Raises BadSignature, BadCallback.

        A driver that gives replies sets `takes_replies = True`, and gives only verified ones.
        """


@runtime_checkable
class GroupingDriver(Protocol):
    """What a driver adds if its provider takes many recipients in one request."""

    def send_group(self, texts: Sequence[OutgoingText]) -> list[Answer] | Answer:
        """Send texts with one sender and wording: an answer for each, or one for the request."""


# Commits what a session has heard, and says of each whether it is stored. It never raises.
Store = Callable[[Sequence[Report | Reply]], Sequence[bool]]


class TextSession(Session, Protocol):
    def send(self, text: OutgoingText, admit: Callable[[], None]) -> Answer:
        """As `TextDriver.send`, from many threads. Call `admit` just before writing each part.

        Give `part_ids`: the text is delivered once as many have been as it has segments.
        """


class SessionDriver(ABC):
    """In place of `TextDriver`, for a provider that is spoken to over a link that stays open."""

    reports_by: ClassVar[ReportsBy] = "session"
    takes_replies: ClassVar[bool] = True
    settings: ClassVar[type[DriverSettings]]
    fields: ClassVar[tuple[Field, ...]]

    @abstractmethod
    def __init__(self, account: Account) -> None: ...

    @property
    @abstractmethod
    def in_flight(self) -> int:
        """How many texts at once keep it busy."""

    @abstractmethod
    def session(self, store: Store) -> TextSession:
        """Not yet open. It acknowledges nothing to the provider until `store` has stored it."""

    @abstractmethod
    def test(self) -> None:
        """Try the settings on a link of its own, which acknowledges nothing. Raises NoAnswer."""

    def look_up(self, provider_id: str) -> Report | None:
        return None

    def balance(self) -> Balance | None:
        return None

    def read_callback(self, callback: Callback) -> Report | None:
        raise BadSignature


@dataclass(frozen=True)
class NameStatus:
    """What a provider has decided about a sender name."""

    word: str  # the provider's own status
    decision: Literal["registered", "refused"] | None = None  # None: undecided, or a new word


@runtime_checkable
class NamingDriver(Protocol):
    """What a driver adds if its provider takes requests for sender names. Both raise NoAnswer."""

    def name_status(self, name: str) -> NameStatus | None:
        """None if the provider has never been asked for the name."""

    def request_name(self, name: str, purpose: str) -> None: ...


@dataclass(frozen=True)
class TrialHints:
    """What a trial cannot find out for itself. Each sentence is shown to staff as it is."""

    lacks: Mapping[Feature, str] = field(default_factory=dict)  # why that step is skipped
    fixes: Mapping[Feature, str] = field(default_factory=dict)  # what to do if that step fails
    asks_for_callback: bool = True  # False: the provider would not call this address


@runtime_checkable
class HintingDriver(Protocol):
    """What a driver adds if its provider lacks something, or needs setting up in its own way."""

    def trial_hints(self, callback_url: str) -> TrialHints: ...
