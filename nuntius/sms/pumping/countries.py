"""The countries that an organisation texts, and those that staff have stopped for it.

Its history holds only the texts that it pays for. Anyone who can reach its sign-in form chooses
where a code goes, so codes never make a country its own, or one that it has texted.
"""

from collections.abc import Mapping

from sqlalchemy import ForeignKey, func, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import settings
from nuntius.callers import Client
from nuntius.credit.counters import MonthlyCount
from nuntius.database import Base, Prepared, bindparams, db, run, transaction
from nuntius.database.sums import Sums
from nuntius.fields import Country, Input
from nuntius.identity import organisations, twins
from nuntius.identity.organisations import NewOrganisation, Organisation
from nuntius.sms.pumping import alarms

STOPPED = "notify.stopped_countries"


class TextedCountry(Base):
    __tablename__ = "texted_countries"

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    country: Mapped[str] = mapped_column(primary_key=True)
    texts: Mapped[int]


class NamedCountry(Input):
    country: Country


_SUMS = Sums(TextedCountry)
_HISTORY = Prepared(
    select(TextedCountry.country, TextedCountry.texts)
    .filter_by(**bindparams("organisation_id"))
    .order_by(TextedCountry.texts.desc(), TextedCountry.country)
)
_MOST_USUAL = (
    select(Organisation.country)
    .where(Organisation.country.is_not(None), twins.is_live(Organisation.id))
    .group_by(Organisation.country)
    .order_by(func.count().desc(), Organisation.country)
    .limit(1)
)


def count(client: Client, texts_by_country: Mapping[str, int]) -> None:
    """Count texts abroad. Leaving out the client's own country spares most texts a write."""
    abroad = texts_by_country.keys() - {client.country}
    _SUMS.add({(client.id, country): {"texts": texts_by_country[country]} for country in abroad})


@transaction()
def change_details(organisation: Organisation, new: NewOrganisation, actor: str) -> None:
    """Change an organisation. If its country changes, add the old one's texts to its history."""
    if organisation.country not in {None, new.country}:
        ever = select(func.sum(MonthlyCount.texts)).filter_by(organisation_id=organisation.id)
        left_out = int(run(ever).scalar() or 0) - sum(history(organisation.id).values())
        if left_out > 0:
            _SUMS.add({(organisation.id, organisation.country): {"texts": left_out}})
    organisations.change(organisation, new, actor)


def history(organisation_id: int) -> dict[str, int]:
    """Texts by country, the most texted first."""
    return dict(_HISTORY.run({"organisation_id": organisation_id}))


def own(organisation_id: int, named: str | None) -> str | None:
    """The country that it names, or else the one it texts most, or else most clients' country."""
    live_id = twins.live_organisation(organisation_id)
    return named or next(iter(history(live_id)), None) or run(_MOST_USUAL).scalar()


def has_texted(organisation_id: int, country: str) -> bool:
    return country in history(organisation_id)


@transaction()
def stop(organisation: Organisation, country: str, actor: str) -> None:
    _set_stopped(organisation, country, True, actor)
    alarms.dismiss(organisation, country, actor)


@transaction()
def allow(organisation: Organisation, country: str, actor: str) -> None:
    _set_stopped(organisation, country, False, actor)


def _set_stopped(organisation: Organisation, country: str, stopped: bool, actor: str) -> None:
    # Locked, so that two countries stopped at once are both kept.
    db.session.refresh(organisation, with_for_update={"key_share": True})
    before = set(settings.current(organisation.id).stopped_countries)
    after = before | {country} if stopped else before - {country}
    if after != before:
        settings.change(STOPPED, sorted(after), organisation, actor)
