"""Codes from an authenticator app (RFC 6238), and recovery codes for when the phone is lost."""

import hmac
import secrets
from contextlib import suppress

import pyotp
from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, db, transaction
from nuntius.errors import Conflict, Invalid
from nuntius.identity import audit, guesses, people, sessions
from nuntius.identity.people import Person
from nuntius.identity.servers import hash_of
from nuntius.vault import Unreadable, vault

RECOVERY_CODES = 10
MOST_WRONG_IN_A_ROW = 20  # a limit by the minute alone would let six digits be guessed in weeks


class SecondFactor(Base):
    __tablename__ = "second_factors"

    person_id: Mapped[int] = mapped_column(ForeignKey(Person.id), primary_key=True)
    sealed_secret: Mapped[str]
    last_step: Mapped[int]  # of the newest code taken, so that none works twice
    wrong_in_a_row: Mapped[int]
    recovery_hashes: Mapped[list[str]] = mapped_column(JSON)


def of(person: Person) -> SecondFactor | None:
    return db.session.get(SecondFactor, person.id)


def new_secret() -> str:
    return pyotp.random_base32()


def setup_address(person: Person, secret: str) -> str:
    return pyotp.TOTP(secret).provisioning_uri(person.email, issuer_name="Nuntius")


@transaction()
def turn_on(person: Person, secret: str, typed: str) -> list[str]:
    """Ends every session. Returns the recovery codes, this once."""
    people.lock(person)
    if of(person):
        raise Conflict("Two-step sign-in is already on.")
    step = _step_of(secret, _bare(typed))
    if step is None:
        raise Invalid(("code", "That is not the code the app shows. Check the phone's clock."))
    codes = [secrets.token_hex(8) for _ in range(RECOVERY_CODES)]
    db.session.add(
        SecondFactor(
            person_id=person.id,
            sealed_secret=vault().seal(secret),
            last_step=step,
            wrong_in_a_row=0,
            recovery_hashes=[hash_of(code) for code in codes],
        )
    )
    sessions.end_all(person)
    audit.record(person.actor, "second_factor.on", person.email)
    return ["-".join(code[at : at + 4] for at in range(0, len(code), 4)) for code in codes]


@transaction()
def turn_off(person: Person, actor: str) -> None:
    people.lock(person)
    if factor := of(person):
        db.session.delete(factor)
        audit.record(actor, "second_factor.off", person.email)


def check(person: Person, typed: str) -> None:
    """Take a code from the app, or a recovery code. Each works once."""
    guesses.spend("code", person.email)
    with transaction():
        people.lock(person)
        factor, code = of(person), _bare(typed)
        if factor is None:
            return
        if _take_recovery_code(person, factor, code) or _take_app_code(factor, code):
            factor.wrong_in_a_row = 0
            return
        factor.wrong_in_a_row += 1
    if factor.wrong_in_a_row >= MOST_WRONG_IN_A_ROW:
        raise Invalid(("code", "Too many wrong codes were tried. Use a recovery code."))
    raise Invalid(("code", "That code is wrong, or has been used."))


def _take_recovery_code(person: Person, factor: SecondFactor, code: str) -> bool:
    left = [each for each in factor.recovery_hashes if each != hash_of(code)]
    if left == factor.recovery_hashes:
        return False
    factor.recovery_hashes = left
    audit.record(person.actor, "second_factor.recovered", person.email, after={"left": len(left)})
    return True


def _take_app_code(factor: SecondFactor, code: str) -> bool:
    if factor.wrong_in_a_row >= MOST_WRONG_IN_A_ROW:
        return False
    with suppress(Unreadable):  # recovery codes outlast a lost secret key
        step = _step_of(vault().open(factor.sealed_secret), code)
        if step is not None and step > factor.last_step:
            factor.last_step = step
            return True
    return False


def _step_of(secret: str, code: str) -> int | None:
    """The step before and the step after are taken too, for a clock that drifts."""
    app = pyotp.TOTP(secret)
    now = app.timecode(clock.now())
    for step in (now + 1, now, now - 1):
        if hmac.compare_digest(app.generate_otp(step).encode(), code.encode()):
            return step
    return None


def _bare(typed: str) -> str:
    return "".join(typed.lower().replace("-", " ").split())
