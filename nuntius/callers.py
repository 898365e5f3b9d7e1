"""Who is calling and for whom, as plain values read once for each request."""

from dataclasses import dataclass

from sqlalchemy import and_, bindparam, func, select

from nuntius import editions, rate_limits, settings
from nuntius.database import Prepared, db
from nuntius.errors import Forbidden, Invalid, Unauthenticated
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.identity.servers import Key, Scope, Server, acts_for, hash_of
from nuntius.settings import Setting, Settings


@dataclass(frozen=True)
class Client:
    """An organisation, as the user of one product or of none.

    For a twin, `id` is the twin's, and every other field is the live organisation's.
    """

    id: int
    public_id: str
    name: str
    country: str | None
    timezone: str
    product_id: int | None
    texts_a_month: int
    hosts: list[str]
    settings: Settings
    edition: str  # of the routes and prices

    @property
    def is_test(self) -> bool:
        return twins.is_twin(self.id)

    @property
    def live_id(self) -> int:
        """The live organisation's ID. A twin uses its wording, prices and sender names."""
        return twins.live_organisation(self.id)


@dataclass(frozen=True)
class Caller:
    """A server that has shown a good key. With a test key, it is that server's twin."""

    server_id: int
    public_id: str
    product_id: int | None
    finished_text: bool
    scopes: list[Scope]
    may_keep_templates: bool
    named_client: Client | None

    @property
    def is_test(self) -> bool:
        return twins.is_twin(self.server_id)

    @property
    def waits_as(self) -> str:
        """Whose share of the waiting room this caller uses. A test never uses a live share."""
        client = self.named_client
        return client.public_id if client and not self.is_test else self.public_id

    def require(self, scope: Scope) -> None:
        if scope not in self.scopes:
            raise Forbidden(f"This key does not have the {scope} scope.")

    def require_finished_text(self) -> None:
        if not self.finished_text:
            raise Forbidden("This server may send templates only, not its own wording.")


@dataclass(frozen=True)
class Acting:
    """A server acting for an organisation that it may act for."""

    caller: Caller
    client: Client


_own_organisation = (
    select(Organisation.public_id)
    .where(Organisation.id == Server.organisation_id)
    .correlate(Server)
    .scalar_subquery()
)
# All that a request needs to know, in one trip to the database.
_IDENTIFY = Prepared(
    select(
        *(Server.id, Server.public_id, Server.product_id, Server.finished_text),
        *(Key.scopes, Key.may_keep_templates, Key.is_test),
        editions.CURRENT,
        settings.stored_where(Setting.organisation_id.is_(None)),
        settings.stored_where(Setting.organisation_id == Organisation.id),
        *(Organisation.id, Organisation.public_id, Organisation.name, Organisation.country),
        *(Organisation.timezone, Subscription.texts_a_month, Subscription.hosts),
    )
    .join_from(Key, Server)
    .outerjoin(
        Organisation,
        and_(
            Organisation.public_id == func.coalesce(bindparam("named"), _own_organisation),
            acts_for(Organisation.id.expression),
        ),
    )
    .outerjoin(
        Subscription,
        and_(
            Subscription.organisation_id == Organisation.id,
            Subscription.product_id == Server.product_id,
        ),
    )
    .where(Key.secret_hash == bindparam("hash"), Key.revoked_at.is_(None))
)


def identify(secret: str, organisation: str | None) -> Caller:
    """Check the key and count the request. An organisation's own server need not name it."""
    found = _IDENTIFY.run({"hash": hash_of(secret), "named": organisation})
    if not found:
        raise Unauthenticated("The key is wrong, or has been revoked.")
    server_id, public_id, product_id, finished_text, scopes, may_keep, is_test, *rest = found[0]
    edition, for_all, own, client_id, *named, texts_a_month, hosts = rest
    if is_test:  # only the IDs change; the rest is read from the live rows
        server_id, public_id = twins.of_server(server_id), twins.public_id_of(public_id)
        client_id = client_id and twins.of_organisation(client_id, product_id)
    in_force = settings.from_stored(for_all, own)
    rate_limits.spend(f"requests:{public_id}", in_force.requests_per_minute)
    client_public_id, name, country, timezone = named
    client = None
    if client_id is not None:
        terms = (texts_a_month or 0, hosts or [], in_force, edition)
        client = Client(client_id, client_public_id, name, country, timezone, product_id, *terms)
    return Caller(server_id, public_id, product_id, finished_text, scopes, may_keep, client)


def is_good(secret: str) -> bool:
    """Whether `identify` would know the key. It counts no request."""
    return bool(_IDENTIFY.run({"hash": hash_of(secret), "named": None}))


def act_for(secret: str, organisation: str | None) -> Acting:
    caller = identify(secret, organisation)
    caller.require("notify")
    if caller.named_client:
        return Acting(caller, caller.named_client)
    if organisation is None:
        raise Invalid(("X-Organisation", "Name the organisation in this header, as org_…."))
    raise Forbidden("This server may not act for that organisation.")


def client_of(organisation_id: int, product_id: int | None) -> Client:
    """Load a client for work that has no API key to identify it."""
    owner = db.session.get_one(Organisation, twins.live_organisation(organisation_id))
    terms = db.session.get(Subscription, (owner.id, product_id)) if product_id else None
    allowed = (terms.texts_a_month, terms.hosts) if terms else (0, [])
    named = (organisation_id, owner.public_id, owner.name, owner.country, owner.timezone)
    return Client(*named, product_id, *allowed, settings.current(owner.id), editions.current())


def acting_later(server_id: int, organisation_id: int) -> Acting:
    """Rebuild `Acting` for work that a server asked for earlier, when its key was checked."""
    server = db.session.get_one(Server, server_id)
    client = client_of(organisation_id, server.product_id)
    named = (server.id, server.public_id, server.product_id)
    return Acting(Caller(*named, server.live.finished_text, [], False, client), client)
