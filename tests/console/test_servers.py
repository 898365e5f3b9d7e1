import re
from dataclasses import replace

from tests.support.staff import hidden_fields, problems_of
from tests.support.waiting import eventually


def key_on(page):
    return re.search(r'id="key">([^<]+)', page.text)[1]


def test_a_product_is_added_and_edited(service, admin):
    admin.do("products/new", code="clinic", name="Clinic")
    assert problems_of(admin.submit("products/new", code="clinic", name="Again")) == [
        "There is already a product with the code clinic."
    ]

    assert "no spaces" in problems_of(admin.submit("products/new", code="a b", name="A"))[0]

    admin.do("product/clinic", name="Clinic diary", domain="Clinic.example")

    assert service.run("product", "list") == [
        {"code": "clinic", "name": "Clinic diary", "domain": "clinic.example"}
    ]


def test_a_key_is_shown_once_and_a_reload_makes_no_other(service, school, admin):
    form = hidden_fields(admin.get("servers/new")) | {"name": "Live", "owner": "product:school"}

    key = key_on(admin.post("servers/new", form))

    assert replace(school, key=key).credit() == 0
    assert admin.post("servers/new", form).status_code == 303
    [_, server] = service.run("server", "list")
    assert key not in admin.get(f"server/{server['public_id']}").text
    assert key not in service.everything_stored()


def test_keys_are_rotated(service, school, admin):
    [old] = service.run("key", "list", school.server)
    new = key_on(admin.submit(f"server/{school.server}/keys/new", scope="notify"))

    admin.do(f"server/{school.server}/key/{old['public_id']}/revoke")

    assert school.try_text().status_code == 401
    rotated = replace(school, key=new)
    assert rotated.try_text().status_code == 201
    assert rotated.post("/v1/organisation", {"name": "Another"}).status_code == 403


def test_the_finished_text_permission_is_withdrawn_and_granted(school, admin):
    for allowed, status in (("false", 403), ("true", 201)):
        admin.post(f"server/{school.server}/finished-text", allowed=allowed)
        assert school.try_text().status_code == status


def test_a_failed_webhook_is_shown_and_replayed(service, school, admin, receiver):
    page = f"webhook/{school.listen(receiver, 'message.changed')['public_id']}"
    receiver.script(410)
    school.cancel(school.text())
    service.start_sending()
    eventually(lambda: "It answered 410." in admin.read(page))
    assert "Switched off" in admin.read(f"server/{school.server}")

    admin.post(re.search(r'action="([^"]+/replay/[^"]+)"', admin.get(page).text)[1])

    eventually(lambda: "Delivered 2 attempts" in admin.read(page))
    first, second = receiver.received
    assert first.body == second.body
