from contextlib import ExitStack

import pytest

from tests.isolation.providers import Twilio


@pytest.fixture
def accounts(service):
    """Three of one driver, by name. `one` sends, and the others are on no route."""
    with ExitStack() as stack:
        named = {name: stack.enter_context(Twilio(name)) for name in ("one", "two", "three")}
        for name, standin in named.items():
            service.connect(standin, name=name)
        yield named
        for standin in named.values():
            standin.release()
        service.stop_sending()
