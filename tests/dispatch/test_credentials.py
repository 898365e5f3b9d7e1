"""A saved secret is never sent to an address that it was not typed for."""

import pytest

from tests.standins.canned import Canned
from tests.support.marks import on_sqlite
from tests.support.notifications import put
from tests.support.staff import problems_of, signed_in

ELSEWHERE = "https://elsewhere.example"


@on_sqlite
@pytest.mark.parametrize(
    ("connect", "secret", "move"),
    [
        ("provider connect arkesel", "api_key=k", f"--base-url={ELSEWHERE}"),
        ("gateway connect paystack", "secret_key=sk_test_k", f"--base-url={ELSEWHERE}"),
        ("mailer connect resend first", "api_key=k", f"--set=base_url={ELSEWHERE}"),
        (
            "mailer connect smtp first --set=host=a.example --set=username=u",
            "password=p",
            "--set=port=2525",
        ),
    ],
)
def test_a_command_that_moves_an_account_needs_its_secret_again(service, connect, secret, move):
    service.run(*connect.split(), "--set", secret)
    service.run(*connect.split())

    refusal = service.refusal(*connect.split(), move)

    assert f"{secret.partition('=')[0]}: Type it again, since the address has changed" in refusal
    service.run(*connect.split(), move, "--set", secret)


@on_sqlite
def test_testing_at_a_new_address_needs_the_secret_again_at_every_door(service, school):
    admin, limits = signed_in(service), {"in_flight": 2, "month_starts_on": 1}
    own = ("own-smtp", "set", school.organisation, "--from=office@school.example")
    login = ("--set=host=127.0.0.1", "--set=username=u", "--set=password=p")
    with Canned() as first, Canned() as elsewhere:
        service.run(
            "mailer", "connect", "resend", "a", "--set=api_key=k", f"--set=base_url={first.url}"
        )
        service.run(*own, *login, f"--set=port={first.port}")
        account = {"phone_number_id": "1", "access_token": "t", "base_url": first.url}
        put(school, "channel/whatsapp", account=account)
        page = f"client/{school.organisation}/notifications/school/channel/whatsapp"
        moved = {"value_base_url": elsewhere.url, "test": "yes"}

        refusals = [
            *problems_of(admin.submit("mailer/a", limits | moved)),
            *problems_of(admin.submit(page, moved, value_phone_number_id="1")),
            service.refusal("mailer", "test", "resend", "a", f"--set=base_url={elsewhere.url}"),
            service.refusal(
                "own-smtp", "test", school.organisation, f"--set=port={elsewhere.port}"
            ),
            service.refusal(*own, f"--set=port={elsewhere.port}"),
            school.request(
                "PUT", "channel/whatsapp", json={"account": {"base_url": elsewhere.url}}
            ).text,
        ]

    assert ["Type it again, since the address" in each for each in refusals] == [True] * 6
    assert elsewhere.received == []
