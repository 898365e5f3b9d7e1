import pytest

from tests.support.appointments import clinic, diary  # noqa: F401  (fixtures)
from tests.support.mail import school, smtp, spare  # noqa: F401
from tests.support.notifications import put
from tests.support.recipients import Parent
from tests.support.tabs import open_tab  # noqa: F401


@pytest.fixture
def parent(school, twilio, smtp):  # noqa: F811
    """Ama, whom the school knows by ID and has sent a fee reminder with her link."""
    for event in ("fee_reminder", "absent"):
        put(school, f"wording/{event}/sms", body="News. Choose: {preferences_url}")
        put(school, f"wording/{event}/email", subject="News", body="Choose: {preferences_url}")
    return Parent(school, twilio)
