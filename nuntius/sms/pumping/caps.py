"""The hourly caps on codes. A pumped form costs the Service little, and locks nobody else out."""

from collections.abc import Callable
from functools import partial

from nuntius import clock
from nuntius.callers import Acting
from nuntius.content import numbers
from nuntius.database import after_commit, after_rollback
from nuntius.errors import TooMany
from nuntius.sms.pumping import alarms, counters, countries
from nuntius.sms.pumping.alarms import Cause
from nuntius.sms.pumping.counters import Count, Key
from nuntius.vault import vault

KEPT_PART = 5  # the last fifth of a server's ceiling is kept for quiet organisations
QUIET_BELOW = 30  # codes in the server's hour
BURST = 6  # codes in an hour to a new country: more than one person may ask for by default


def hold(acting: Acting, to: str) -> None:
    """Count a code or raise TooMany, in the transaction that keeps it.

    A refusal rolls that back, so it uses up no counter. The server's counter comes last, so that a
    flood which another cap refuses never takes the lock that other organisations' codes need.
    """
    code = _Code(acting, to)
    if code.country != countries.own(acting.client.id, acting.client.country):
        code.hold_abroad()
    code.hold_to_number()
    code.hold_to_server()


class _Code:
    def __init__(self, acting: Acting, to: str) -> None:
        self._server_id, self._client_id = acting.caller.server_id, acting.client.id
        self._settings, self._to = acting.client.settings, to
        self.country = numbers.country_of(to)

    def hold_abroad(self) -> None:
        cap = self._settings.foreign_codes_per_hour
        abroad = self._count(Key("abroad", organisation_id=self._client_id))
        limit = f"The limit on this organisation's codes to other countries is {cap:,} an hour."
        _hold(abroad, cap, limit, self._alarm("foreign_cap"))
        there = self._count(Key("country", 0, self._client_id, self.country))
        if there.codes == BURST and not countries.has_texted(self._client_id, self.country):
            after_commit(self._alarm("new_country"))

    def hold_to_number(self) -> None:
        """This cap raises no alarm, since anyone who is impatient for a code can reach it."""
        cap = self._settings.codes_per_number_hour
        # A digest, so that erasing a person has no number to find here.
        digest = vault().digests("code counts", self._to.encode())[0].hex()
        count = self._count(Key("number", self._server_id, destination=digest))
        _hold(count, cap, f"The limit on codes to one number is {cap:,} an hour.")

    def hold_to_server(self) -> None:
        ceiling = self._settings.codes_per_hour
        total = self._count(Key("server", self._server_id))
        # A share's hour ends with the server's, or a busy organisation's count could reset early.
        key = Key("share", self._server_id, self._client_id)
        share = counters.add_one(key, self.country, total.ends_at)
        limit = f"The limit on codes from one server is {ceiling:,} an hour."
        if share.codes > QUIET_BELOW:
            kept = f"The last of it is kept for organisations that have sent under {QUIET_BELOW}."
            _hold(total, ceiling - ceiling // KEPT_PART, f"{limit} {kept}", self._alarm("share"))
        _hold(total, ceiling, limit, partial(_name_the_busiest, self._server_id))

    def _count(self, key: Key) -> Count:
        return counters.add_one(key, self.country)

    def _alarm(self, cause: Cause) -> Callable[[], None]:
        return partial(alarms.sound, self._client_id, self.country, cause)


def _hold(count: Count, cap: int, limit: str, alarm: Callable[[], None] = lambda: None) -> None:
    if count.codes > cap:
        after_rollback(alarm)
        raise TooMany(limit, (count.ends_at - clock.now()).total_seconds())
    if count.codes == cap:
        after_commit(alarm)


def _name_the_busiest(server_id: int) -> None:
    """Raise the alarm on the busiest organisation, which is seldom the one that was refused."""
    if share := counters.largest_share(server_id):
        alarms.sound(share.organisation_id, share.last_country, "ceiling")
