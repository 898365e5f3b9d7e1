"""An iCalendar file (RFC 5546) that adds, changes or cancels one person's calendar entry."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from nuntius.content.addresses import Mailbox

Status = Literal["TENTATIVE", "CONFIRMED", "CANCELLED"]

FILENAME = "invite.ics"
LONGEST_LINE = 300
LONGEST_DESCRIPTION = 4000


def _one_line(text: str) -> str:
    return _readable(" ".join(text[:LONGEST_LINE].split()))


def _lines(text: str) -> str:
    return "\n".join(map(_readable, text[:LONGEST_DESCRIPTION].strip().splitlines()))


def _readable(line: str) -> str:
    """The format has no way to escape a control character."""
    return "".join(it for it in line if it >= " " and it != "\x7f")


class Entry(BaseModel, frozen=True):
    """One version of it. A calendar keeps the highest `sequence` that it has seen for a `uid`."""

    uid: str
    sequence: int
    status: Status
    changed_at: datetime
    starts_at: datetime
    ends_at: datetime | None
    summary: Annotated[str, AfterValidator(_one_line)]
    location: Annotated[str, AfterValidator(_one_line)] = ""
    description: Annotated[str, AfterValidator(_lines)] = ""

    @property
    def method(self) -> str:
        return "CANCEL" if self.status == "CANCELLED" else "REQUEST"

    @property
    def content_type(self) -> str:
        return f"text/calendar; method={self.method}; charset=utf-8"

    def file_for(self, attendee: Mailbox, organiser: Mailbox) -> bytes:
        """It names nobody else, and asks for no reply, since nobody would read one."""
        from icalendar import Calendar, Event  # large, and seldom needed

        event = Event()
        properties = {
            "uid": self.uid,
            "sequence": self.sequence,
            "status": self.status,
            "dtstamp": self.changed_at,
            "dtstart": self.starts_at,
            "dtend": self.ends_at if self.ends_at != self.starts_at else None,
            "summary": self.summary,
            "location": self.location,
            "description": self.description,
            "organizer": _address(organiser),
            "attendee": _address(attendee, PARTSTAT="ACCEPTED", RSVP="FALSE"),
        }
        for name, value in properties.items():
            if value:
                event.add(name, value)
        calendar = Calendar(prodid="-//Nuntius//EN", version="2.0", method=self.method)
        calendar.add_component(event)
        return bytes(calendar.to_ical())


def _address(mailbox: Mailbox, **parameters: str) -> str:
    from icalendar import vCalAddress

    named = {"CN": _one_line(mailbox.name)} if mailbox.name else {}
    return vCalAddress(f"mailto:{mailbox.address}", params=named | parameters)
