"""A test key acts as a hidden twin of its server, for a hidden twin of the organisation.

Every record names its organisation or its server, and every look-up takes its owner, so test
records and live ones never meet. An organisation has one twin for each product, and one for its own
servers.

A twin's ID is negative, and is worked out from the live one's: -42_000_003 is organisation 42 as
product 3 tests it. Any row therefore says whether it is a test's, and whose, with no join or query.
"""

from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import ColumnElement, SQLColumnExpression, case, func

KEPT_FOR = timedelta(days=7)  # a test's records, whatever the `log` settings say

_PRODUCTS = 1_000_000  # more than any install has
_PREFIX = "test_"

IdColumn = SQLColumnExpression[int] | SQLColumnExpression[int | None]
Whose = Callable[[IdColumn], ColumnElement[bool]]  # such as `is_live`


def is_twin(id_: int | None) -> bool:
    """Whether an organisation's or a server's ID is a twin's."""
    return id_ is not None and id_ < 0


def is_test(id_: IdColumn) -> ColumnElement[bool]:
    """Rows whose `organisation_id` or `server_id` is a twin's."""
    return id_ < 0


def is_live(id_: IdColumn) -> ColumnElement[bool]:
    """All other rows, including those with no owner, such as Nuntius's own mail."""
    return func.coalesce(id_, 0) >= 0


def of_organisation(live_id: int, product_id: int | None) -> int:
    return -(live_id * _PRODUCTS + (product_id or 0))


def live_organisation(id_: int) -> int:
    """The organisation that a twin stands for. A live one stands for itself."""
    return -id_ // _PRODUCTS if is_twin(id_) else id_


def live_organisation_in(id_: IdColumn) -> ColumnElement[int]:
    return case((is_test(id_), -id_ // _PRODUCTS), else_=id_)


def product_of(twin_id: int) -> int:
    """The product that tests with a twin organisation, or 0, which is `NO_PRODUCT`."""
    return -twin_id % _PRODUCTS


def product_in(twin_id: SQLColumnExpression[int]) -> ColumnElement[int]:
    return -twin_id % _PRODUCTS


def of_server(live_id: int) -> int:
    return -live_id


def live_server(id_: int) -> int:
    return abs(id_)


def live_server_in(id_: IdColumn) -> ColumnElement[int]:
    return func.abs(id_)


def public_id_of(live_public_id: str, product_id: int | None = None) -> str:
    """For the log and for staff's links. The API shows only the live one."""
    return _PREFIX + live_public_id + (f"_{product_id}" if product_id else "")


def is_twin_server(actor: str) -> bool:
    return actor.startswith(public_id_of("srv_"))
