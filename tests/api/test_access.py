"""Keys, scopes, and the walls between servers and organisations."""

import re
from dataclasses import replace
from functools import partial

from nuntius.api.routing import ROUTES
from tests.support.product import NUMBER, created, errors_of


def test_every_keyed_route_refuses_a_missing_wrong_or_revoked_key(service, school):
    spare = service.run("key", "add", school.server)
    service.run("key", "revoke", spare["public_id"])
    assert len(ROUTES) >= 20

    for route in ROUTES:
        path = "/v1" + re.sub("<.+?>", "x", route.path)
        for header in (
            "",
            "Bearer",
            "Bearer wrong",
            f"Basic {school.key}",
            f"Bearer {spare['key']}",
        ):
            answer = school.request(route.method, path, headers={"Authorization": header})
            assert (answer.status_code, answer.json()["code"]) == (401, "unauthenticated"), path


def test_a_server_holds_several_keys_and_none_is_stored(service, school):
    second = replace(school, key=service.run("key", "add", school.server)["key"])

    assert second.read(school.text())["state"] == "queued"
    stored = service.everything_stored()
    assert school.key not in stored
    assert second.key not in stored


def test_a_key_does_only_what_its_scopes_allow(service, school):
    with_only = partial(service.with_scopes, school)

    assert with_only("organisations").try_text().status_code == 403
    assert with_only("organisations").request("GET", "/v1/webhook").status_code == 403
    assert with_only("notify").post("/v1/organisation", {"name": "New"}).status_code == 403


def test_a_server_acts_only_for_its_own_organisations(service, school):
    sibling, clinic = service.add_client("A sibling"), service.add_client("A clinic", "clinic")
    own = service.add_server(school.organisation, "--organisation", school.organisation)

    def names(server):
        return [each["name"] for each in server.every("/v1/organisation")]

    assert names(school) == ["Odumase Hill School", "A sibling"]
    assert names(own) == ["Odumase Hill School"]
    assert school.acting_for(sibling).try_text().status_code == 201
    refusals = [
        school.acting_for(clinic).try_text(),
        own.acting_for(sibling).try_text(),
        replace(school, organisation="org_none").try_text(),
    ]
    assert {(each.status_code, each.text) for each in refusals} == {(403, refusals[0].text)}
    assert list(errors_of(replace(school, organisation="").try_text())) == ["X-Organisation"]
    assert replace(own, organisation="").try_text().status_code == 201
    assert own.post("/v1/organisation", {"name": "New"}).status_code == 403


def test_no_server_reads_or_cancels_anothers_records(service, school, receiver):
    text, batch = school.text(reference="7"), school.bulk([NUMBER])
    hook = school.listen(receiver, "message.changed")
    twin = service.add_server(school.organisation, "--product", "school")
    sibling = service.add_client("A sibling")
    attempts = [
        ("GET", "message/{text}"),
        ("DELETE", "message/{text}"),
        ("GET", "batch/{batch}"),
        ("GET", "batch/{batch}/message"),
        ("DELETE", "batch/{batch}"),
        *(("POST", f"batch/{{batch}}/{it}") for it in ("pause", "resume", "retry", "finish")),
    ]

    for other in (twin, sibling, school.acting_for(sibling)):
        for method, path in attempts:
            real = other.request(
                method, path.format(text=text["public_id"], batch=batch["public_id"])
            )
            made_up = other.request(method, path.format(text="msg_0", batch="bat_0"))
            assert (real.status_code, real.text) == (404, made_up.text)
        assert other.every("message") == other.every("message", reference="7") == []
    assert twin.every("/v1/webhook") == []
    assert twin.delete(f"/v1/webhook/{hook['public_id']}").status_code == 404
    assert (school.read(text), school.read(batch)) == (text, batch)


def test_a_product_onboards_an_organisation_by_itself(service, school):
    details = {"name": " Kisumu Clinic ", "country": "ke", "timezone": "Africa/Nairobi"}

    added = created(school.post("/v1/organisation", details))

    assert (added["name"], added["country"]) == ("Kisumu Clinic", "KE")
    assert replace(school, organisation=added["public_id"]).text(to="0712 345678")["to"] == (
        "+254712345678"
    )
    assert {entry["actor"] for entry in service.run("audit", added["public_id"])} == {school.server}
    bad = {"name": "", "country": "Ghana", "timezone": "../etc/passwd"}
    assert list(errors_of(school.post("/v1/organisation", bad))) == list(bad)
