"""Short links: `/l/{code}` in a text, and where each leads."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime

from sqlalchemy import ForeignKey, select
from sqlalchemy.orm import Mapped, mapped_column
from werkzeug.urls import iri_to_uri

from nuntius import clock
from nuntius.config import config
from nuntius.content import link_codes
from nuntius.database import Base, Prepared, bindparams, db, upsert
from nuntius.errors import NotFound
from nuntius.identity.organisations import Organisation
from nuntius.vault import vault

CODE_LENGTH = 10

_OUR_SHORT_PATHS = ("l", "p", "a")  # these links, preferences and answers
_IN_A_TEXT = re.compile(rf"/l/({link_codes.pattern(CODE_LENGTH)})")


class ShortLink(Base):
    __tablename__ = "short_links"

    code: Mapped[str] = mapped_column(primary_key=True)
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    url: Mapped[str]
    created_at: Mapped[datetime]


class Shortener:
    """A code is a keyed hash of its link, so a quote needs no row to show the real wording."""

    def __init__(self, organisation_id: int) -> None:
        self.links: dict[str, str] = {}  # by code
        self._organisation_id = organisation_id
        self._prefix = f"{config().base_url}/l/"
        self._short_already = tuple(f"{config().base_url}/{it}/" for it in _OUR_SHORT_PATHS)
        self._shortened: dict[str, str] = {}  # a bulk send's texts share their links

    def shorten(self, url: str) -> str:
        if url not in self._shortened:
            self._shortened[url] = self._short_form(url)
        return self._shortened[url]

    def _short_form(self, url: str) -> str:
        if url.startswith(self._short_already) or not _can_redirect_to(url):
            return url
        code = vault().link_code("short links", f"{self._organisation_id} {url}", CODE_LENGTH)
        self.links[code] = url
        return self._prefix + code


def codes_in(texts: Iterable[str]) -> set[str]:
    return {code for text in texts for code in _IN_A_TEXT.findall(text)}


def _can_redirect_to(url: str) -> bool:
    try:
        iri_to_uri(url)
    except ValueError:
        return False
    return True


_KEEP = Prepared(
    upsert(ShortLink)
    .values(bindparams("code", "organisation_id", "url", "created_at"))
    .on_conflict_do_nothing(index_elements=[ShortLink.code])
)


def keep(organisation_id: int, links: Mapping[str, str]) -> None:
    if links:
        shared = {"organisation_id": organisation_id, "created_at": clock.now()}
        _KEEP.run_each({**shared, "code": code, "url": links[code]} for code in sorted(links))


def target_of(tapped: str) -> str:
    code = link_codes.code_in(tapped, CODE_LENGTH)
    if code and (url := db.session.scalar(select(ShortLink.url).filter_by(code=code))):
        return url
    raise NotFound("There is no such link. Check that all of it was copied.")
