from tests.support.mail import AMA, as_options
from tests.support.marks import on_sqlite


@on_sqlite
def test_a_connection_is_tested_as_typed_and_nothing_is_saved(service, spare):
    test = ("mailer", "test", "smtp", *as_options(spare.settings))

    assert service.run(*test)["said"] == "Connected. The server answered 250 mx.example"
    assert "STARTTLS" in service.refusal(*test, "--set", "security=starttls")
    assert (service.run("mailer", "list"), spare.received) == ([], [])


@on_sqlite
def test_bad_arguments_are_refused_with_the_cause(service, school):
    service.run("mailer", "connect", "log", "files")
    smtp = ("mailer", "connect", "smtp", "main", "--set=host=mail.example")
    cases = {
        "There is no mail driver": ("mailer", "connect", "pigeon", "main"),
        "host: Field required": smtp[:-1],
        "port: ": (*smtp, "--set=port=many"),
        "security: ": (*smtp, "--set=security=ssl"),
        "pasword: smtp takes host": (*smtp, "--set=pasword=x"),
        "both username and password": (*smtp, "--set=username=ama"),
        "month_starts_on: ": (*smtp, "--month-starts-on", 32),
        "files uses log": ("mailer", "connect", "smtp", "files"),
        "There is no mailer main": ("mailer", "order", "main"),
        "from_address: ": ("own-smtp", "set", school.organisation, smtp[-1]),
        "mail.from: ": ("setting", "set", "mail.from", "nobody"),
        "alerts.to: ": ("setting", "set", "alerts.to", "a@example.com, b@example.com"),
        "email: ": ("member", "add", school.organisation, "ama@", "--role", "owner"),
        "is not a member": ("member", "remove", school.organisation, AMA),
    }

    for cause, command in cases.items():
        assert cause in service.refusal(*command)
    assert [each["name"] for each in service.run("mailer", "list")] == ["files"]


def test_a_member_is_added_given_another_role_and_removed(service, school):
    service.run("member", "add", school.organisation, "Ama@Example.com", "--role", "viewer")
    service.run("member", "add", school.organisation, AMA, "--role", "owner")
    assert service.run("member", "list", school.organisation) == [{"email": AMA, "role": "owner"}]

    service.run("member", "remove", school.organisation, AMA)
    assert service.run("member", "list", school.organisation) == []
