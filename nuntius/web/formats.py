"""Template filters for times, in the reader's zone, and for numbers."""

from collections.abc import Callable
from datetime import date, datetime, timedelta

from markupsafe import Markup

from nuntius import clock
from nuntius.web.readers import zone

NOTHING = "–"
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def when(moment: datetime | None, seconds: bool = False) -> str:
    """Such as "5 Mar, 14:02". The year is given when it is not this one."""
    if moment is None:
        return NOTHING
    local = moment.astimezone(zone())
    return _time(local, f"{day(local)}, {local:%H:%M:%S}"[: None if seconds else -3])


def ago(moment: datetime | None) -> str:
    """Such as "3 minutes ago" or "in 2 hours"."""
    if moment is None:
        return NOTHING
    since = clock.now() - moment
    said = f"{duration(since)} ago" if since >= timedelta() else f"in {duration(-since)}"
    return _time(moment.astimezone(zone()), "just now" if abs(since).total_seconds() < 5 else said)


def _time(local: datetime, said: str) -> Markup:
    return Markup('<time datetime="{}" title="{}">{}</time>').format(
        local.isoformat(timespec="seconds"), f"{local:%A %d %B %Y, %H:%M:%S %Z}", said
    )


def day(value: date | None) -> str:
    if value is None:
        return NOTHING
    if isinstance(value, datetime):
        value = value.astimezone(zone())
    year = "" if value.year == clock.now().astimezone(zone()).year else f" {value.year}"
    return f"{value.day} {value:%b}{year}"


def full_date(moment: datetime) -> str:
    """For what is kept on paper: "5 March 2026"."""
    local = moment.astimezone(zone())
    return f"{local.day} {local:%B %Y}"


def month(value: str) -> str:
    """From "2026-03" to "March 2026"."""
    return f"{date.fromisoformat(f'{value}-01'):%B %Y}"


def duration(length: timedelta | float) -> str:
    """In its largest whole unit."""
    seconds = length.total_seconds() if isinstance(length, timedelta) else length
    unit, size = next((each for each in _UNITS if seconds >= each[1]), _UNITS[-1])
    return counted(int(seconds // size), unit)


def number(value: float | None) -> str:
    return NOTHING if value is None else f"{round(value):,}".replace("-", "−")


def signed(value: int) -> str:
    return f"+{number(value)}" if value > 0 else number(value)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{number(count)} {one if count == 1 else many or f'{one}s'}"


def file_size(size: int) -> str:
    if size < 1000:
        return counted(size, "byte")
    return f"{round(size / 1000)} kB" if size < 999_500 else f"{size / 1_000_000:.1f} MB"


def percent(part: float, whole: float = 1) -> str:
    """Never rounded to 100% while anything is missing, nor to 0% while anything is there."""
    if not whole:
        return NOTHING
    share = 100 * part / whole
    if 0 < share < 100:
        share = min(max(share, 0.1), 99.9)
    return f"{share:.1f}".removesuffix(".0") + "%"


FILTERS: dict[str, Callable[..., object]] = {
    each.__name__: each
    for each in (
        when,
        ago,
        day,
        full_date,
        month,
        duration,
        number,
        signed,
        counted,
        percent,
        file_size,
    )
}
