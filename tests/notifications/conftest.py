import pytest

from tests.standins.slack import Slack
from tests.standins.whatsapp import WhatsApp
from tests.support.backups import back_up  # noqa: F401
from tests.support.mail import school, smtp, spare  # noqa: F401
from tests.support.notifications import put
from tests.support.staff import admin  # noqa: F401


@pytest.fixture
def database():
    """A test that depends on the database asks for both."""
    return "sqlite"


@pytest.fixture
def slack(service):
    with Slack() as slack:
        yield slack
        slack.release()
        service.stop_sending()


@pytest.fixture
def whatsapp(service, school):  # noqa: F811
    """Connected as the school's own account."""
    with WhatsApp() as whatsapp:
        whatsapp.report_url = put(school, "channel/whatsapp", account=whatsapp.account)[
            "report_url"
        ]
        yield whatsapp
        whatsapp.release()
        service.stop_sending()
