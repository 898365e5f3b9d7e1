import os
from contextlib import ExitStack

import pytest

from tests.support import scripts, tabs
from tests.support.appointments import clinic, diary  # noqa: F401  (fixtures)
from tests.support.servers import NotInstalled
from tests.support.staff import Visitor, add_staff, signed_in


@pytest.fixture
def admin(service):
    return signed_in(service, "admin")


@pytest.fixture
def support(service):
    return signed_in(service, "support")


@pytest.fixture
def stranger(service):
    return Visitor(service)


@pytest.fixture
def open_tab(service, browser):
    """Opens a signed-out tab, as `open_tab(javascript=False, viewport=PHONE)`.

    One database is enough for a browser: override `database` in the test's module.
    """
    try:
        scripts.htmx(), scripts.axe()
    except NotInstalled as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))
    with tabs.served(service), ExitStack() as stack:
        yield lambda **options: stack.enter_context(tabs.opened(browser, service.url, **options))


@pytest.fixture
def tab(service, open_tab):
    """Signed in as an admin."""
    tab = open_tab()
    tabs.sign_in(tab, add_staff(service, email="ama@example.com"))
    return tab
