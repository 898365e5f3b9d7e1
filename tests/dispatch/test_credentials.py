"""A saved secret is never sent to an address that it was not typed for."""

import pytest

ELSEWHERE = "https://elsewhere.example"


@pytest.mark.parametrize("database", ["sqlite"])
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
