import pytest

from tests.standins import Arkesel, Sailup, Twilio


@pytest.fixture(params=[Twilio, Sailup, lambda: Arkesel(signed=True)], ids=["tw", "sa", "ar"])
def provider(service, request):
    with request.param() as standin:
        service.connect(standin)
        yield standin
