import pytest

from nuntius.identity.guesses import A_MINUTE_FROM_ONE_ADDRESS
from tests.support.marks import on_sqlite
from tests.support.staff import Visitor, add_staff


@on_sqlite
@pytest.mark.parametrize(("proxies", "status"), [(0, 429), (1, 303)])
def test_a_guesser_shuts_out_others_only_if_the_proxy_is_not_declared(service, proxies, status):
    service.reconfigure(proxies=proxies)
    email, guesser, colleague = add_staff(service), Visitor(service), Visitor(service)
    colleague.http.headers["X-Forwarded-For"] = "192.0.2.2"

    for n in range(A_MINUTE_FROM_ONE_ADDRESS + 1):
        guesser.http.headers["X-Forwarded-For"] = f"198.51.100.{n}, 192.0.2.1"  # forged, then true
        last = guesser.sign_in(f"someone{n}@example.com")

    assert last.status_code == 429
    assert colleague.sign_in(email).status_code == status
