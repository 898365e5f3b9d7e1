from tests.support.marks import on_sqlite
from tests.support.staff import add_staff


def found(service, words):
    return [line["what"] for line in service.run("audit", "--search", words)]


def test_each_line_says_what_was_done(service, school):
    adjust = ("credit", "adjust", school.organisation, "--reason", "goodwill", "--note", "Sorry")
    for command in (
        ("provider", "connect", "log"),
        ("provider", "connect", "log", "--per-second", 5),
        ("provider", "pause", "log"),
        ("provider", "resume", "log"),
        ("template", "set", "news", "Hello"),
        ("template", "set", "news", "Hello again"),
        ("sender", "log", "Odumase", "--client", school.organisation, "--refused", "Taken"),
        ("finished-text", school.server, "--off"),
        (*adjust, "--by", 5),
        (*adjust, "--by", -2),
    ):
        service.run(*command)

    lines = service.run("audit", "--count", 10)[::-1]

    assert [line["what"] for line in lines] == [
        *("Provider connected", "Provider changed", "Provider paused", "Provider resumed"),
        *("Template added", "Template changed", "Sender name refused", "Server held to templates"),
        *("Credit added", "Credit taken"),
    ]
    assert [line["action"] for line in lines[1:4:2]] == ["provider.changed", "provider.resumed"]


def test_a_search_finds_names_and_words_whatever_their_capitals(service, school, admin):
    ecole = service.add_client("École Ɔdɔ")
    service.give_credit(ecole, 5)
    service.give_credit(school, 5)
    add_staff(service, "support", "esi@example.com")

    assert found(service, "ɔdɔ CREDIT") == found(service, "odumase credit") == ["Credit added"]
    assert found(service, "ESI@Example") == ["Staff added"]
    assert found(service, "client added") == ["Client added"] * 2
    assert found(service, f"{ecole.organisation.upper()} credit") == ["Credit added"]
    assert found(service, "%") == []
    page = admin.read("audit", search="école")
    assert ("Credit added École Ɔdɔ" in page, "Odumase" in page) == (True, False)
    assert len(admin.get("audit.csv", search="école credit").text.splitlines()) == 2


@on_sqlite
def test_a_resume_that_an_earlier_release_wrote_as_a_pause_reads_as_a_resume(service, admin):
    service.sql(
        "INSERT INTO audit_log (at, actor, action, subject, after)"
        " VALUES ('2026-01-01 09:00:00', 'command:ama', 'provider.paused', 'twilio', :after)",
        after='{"paused": false}',
    )

    assert "Provider resumed twilio" in admin.read("audit", search="resumed")


@on_sqlite
def test_a_price_is_shown_as_money(service, admin):
    service.run("pack", "add", "--credits", 1000, "--price", 5000, "--currency", "GHS")

    assert "Price: GHS 50.00" in admin.read("audit")
