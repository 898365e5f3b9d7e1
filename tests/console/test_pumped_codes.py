"""A script on one client's sign-in form costs the Service little, and locks nobody else out."""

from collections import Counter
from dataclasses import replace

from tests.standins.smtp import SmtpServer
from tests.support import mail
from tests.support.marks import on_sqlite
from tests.support.product import errors_of, numbers
from tests.support.staff import words_of
from tests.support.waiting import eventually, together

OVERVIEW = "/console/"


def nigerian(count, start=0):
    return [f"+2348031{n:06}" for n in range(start, start + count)]


def british(count):
    return [f"+4474001{n:05}" for n in range(count)]


def answers(client, to):
    return Counter(client.try_code(to=each).status_code for each in to)


def at_once(*codes):
    sent = together(*[lambda it=it, to=to: it.try_code(to=to) for it, to in codes])
    return Counter(answer.status_code for answer in sent)


def neighbour(service, school, name, *country):
    """Another organisation on the school's server."""
    organisation = service.run("organisation", "add", name, *country)["public_id"]
    service.subscribe(organisation, "school")
    return replace(school, organisation=organisation)


def test_foreign_codes_are_capped_over_all_servers_and_a_refusal_uses_up_nothing(
    service, school, later
):
    second_server = service.add_server(school.organisation, "--product", "school")
    other = neighbour(service, school, "Other", "--country", "GH")
    service.set("notify.codes_per_number_hour", 1)
    assert answers(school, nigerian(14) + nigerian(3)) == {201: 14, 429: 3}

    racing = zip([school, second_server] * 6, british(12), strict=True)
    assert at_once(*racing) == {201: 6, 429: 6}

    [late] = nigerian(1, start=50)
    refused = school.try_code(to=late)
    assert "to other countries is 20 an hour" in refused.json()["detail"]
    assert 3500 < int(refused.headers["Retry-After"]) <= 3600
    assert len(school.every("message")) + len(second_server.every("message")) == 20
    assert answers(school, numbers(1)) == answers(other, british(20)[12:13]) == {201: 1}
    service.set("notify.foreign_codes_per_hour", 21, school)
    assert answers(school, [late, *nigerian(1, start=60)]) == {201: 1, 429: 1}
    later(minutes=61)
    assert answers(school, nigerian(2)) == {201: 2}
    service.run("purge")
    assert service.sql("SELECT count(*) FROM code_counts WHERE kind = 'number'") == [(2,)]


def test_the_last_fifth_of_a_server_is_kept_for_quiet_organisations(service, school, admin):
    service.set("notify.codes_per_hour", 45)
    quiet, suspended = (neighbour(service, school, it, "--country", "GH") for it in ("Q", "S"))
    service.set("notify.suspended", "true", suspended)
    assert answers(suspended, numbers(2)) == {422: 2}
    assert answers(school, numbers(32)) == {201: 32}

    assert at_once(*((school, to) for to in numbers(10, start=100))) == {201: 4, 429: 6}

    assert "those kept for quiet clients" in admin.read(OVERVIEW)
    assert at_once(*((quiet, to) for to in numbers(12, start=200))) == {201: 9, 429: 3}
    overview = admin.read(OVERVIEW)
    assert "Odumase Hill School is sending many codes to Ghana (GH) Its server ran out" in overview
    assert "Q is sending" not in overview


def test_only_texts_that_it_pays_for_give_an_organisation_a_country(service, school, admin, later):
    service.set("notify.foreign_codes_per_hour", 2)
    new = neighbour(service, school, "New School")
    for _ in range(2):
        assert answers(new, nigerian(3) + numbers(3)) == {
            201: 5,
            429: 1,
        }  # most clients are in Ghana
        later(minutes=61)

    new.text(to=numbers(1)[0])
    new.bulk(british(2))

    assert answers(new, british(3)) == {201: 3}
    assert answers(new, numbers(2) + nigerian(1)) == {201: 2, 429: 1}

    school.bulk(numbers(2) + nigerian(1))
    admin.do(f"client/{school.organisation}/edit", name="Odumase", country="", timezone="UTC")
    listed = service.run("country", "list", school.organisation)
    assert [(it["country"], it["is_own"]) for it in listed] == [("GH", True), ("NG", False)]


def test_staff_are_told_the_client_and_country_and_can_stop_it(
    service, school, admin, support, later
):
    other = neighbour(service, school, "Other", "--country", "GH")
    service.set("mail.from", "nuntius@example.com")
    service.set("alerts.to", mail.AMA)
    school.text(to=british(1)[0])
    answers(school, british(6) + nigerian(5))
    assert "many codes" not in admin.read(OVERVIEW)
    later(minutes=61)

    answers(school, nigerian(6))

    title = "Odumase Hill School is sending many codes to Nigeria (NG)"
    page = f"client/{school.organisation}/countries"
    assert f"{title} It sent a burst" in admin.read(OVERVIEW)
    assert f'href="/console/{page}"' in admin.get(OVERVIEW).text
    with SmtpServer() as smtp:
        mail.connect(service, smtp)
        service.start_sending()
        eventually(lambda: smtp.received)
        service.stop_sending()
    assert title in smtp.received[0].text
    assert f'href="{service.url}/console/{page}"' in smtp.received[0].html

    later(hours=8)
    answers(school, british(20))
    assert f"{title}, United Kingdom (GB) It reached its hourly cap" in admin.read(OVERVIEW)
    country = f"client/{school.organisation}/country"
    assert support.post(f"{country}/NG/stop").status_code == 403
    assert "Stop texts to Nigeria?" in admin.get(f"{country}/NG/stop").text
    assert "Nigeria (NG) Never texted, apart from codes Stopped" in words_of(
        admin.do(f"{country}/NG/stop")
    )
    admin.press(f"{country}/GB/dismiss")
    assert "many codes" not in admin.read(OVERVIEW)

    later(minutes=61)
    [number] = nigerian(1)
    for refused in (school.try_code(to=number), school.try_text(to=number)):
        assert errors_of(refused) == {
            "to": ["Texts to NG have been stopped for this organisation."]
        }
    assert answers(school, numbers(1) + british(1)) + answers(other, [number]) == {201: 3}
    service.run("country", "stop", school.organisation, "gb")
    admin.press(f"{country}/NG/allow")
    assert answers(school, [number, *british(1)]) == {201: 1, 422: 1}
    service.run("country", "allow", school.organisation, "GB")
    assert answers(school, british(1)) == {201: 1}


@on_sqlite
def test_a_cap_of_nothing_is_a_trouble_too_until_a_day_has_passed(service, school, later):
    service.set("notify.foreign_codes_per_hour", 0, school)

    assert answers(school, nigerian(1)) == {429: 1}

    assert "hourly cap" in service.run("country", "list", school.organisation)[0]["alarm"]
    later(hours=25)
    assert [it["alarm"] for it in service.run("country", "list", school.organisation)] == [None]
    assert "two-letter" in service.refusal("country", "stop", school.organisation, "Nigeria")
    assert "one client" in service.refusal("setting", "set", "notify.stopped_countries", "NG")
