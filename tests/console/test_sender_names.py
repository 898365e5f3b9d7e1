import re

from tests.support.marks import on_sqlite
from tests.support.staff import problems_of

pytestmark = on_sqlite


def states(service):
    return {
        (it["provider"], it["name"]): it["state"] for it in service.run("senders") if it["client"]
    }


def test_a_refused_name_is_queued_again_only_where_it_was_refused(
    service, school, admin, twilio, sailup
):
    client = ("--client", school.organisation)
    asked = {"client": school.organisation, "name": "Odumase", "provider": "asked"}
    admin.do("sender-names/new", asked)
    service.run("sender", "sailup", "Odumase", *client, "--submitted")
    service.run("sender", "twilio", "Odumase", *client, "--refused", "No letter")

    assert school.post("sender", {"name": "Odumase"}).json()["state"] == "pending"

    waiting = {("twilio", "Odumase"): "to_register", ("sailup", "Odumase"): "submitted"}
    assert states(service) == waiting
    assert "already waiting" in problems_of(admin.submit("sender-names/new", asked))[0]


def test_the_name_in_use_is_replaced_only_once_that_is_confirmed(service, school, admin, twilio):
    client = ("--client", school.organisation)
    service.run("sender", "twilio", "Old", *client, "--refused", "Taken")
    service.run("sender", "twilio", "Live", *client)
    page = re.search(r'href="([^"]+/registered)"', admin.get("sender-names").text)[1]
    typed = {"client": school.organisation, "name": "Typed", "provider": "twilio"}

    assert "Taken Replace “Live”, which is in use" in admin.read(page)
    assert '<label class="choice"><input' in admin.get(page).text
    for unconfirmed in (admin.submit(page), admin.submit("sender-names/new", typed)):
        assert "Replace “Live”" in problems_of(unconfirmed)[0]
    admin.do("sender-names/new", typed, replace="Live")
    assert "Replace “Typed”" in problems_of(admin.submit(page, replace="Live"))[0]

    admin.do(page, replace="Typed")

    assert admin.post(page.replace("registered", "refused"), reason="Late").status_code == 409
    assert school.get("sender")["sends_as"] == "Old"
