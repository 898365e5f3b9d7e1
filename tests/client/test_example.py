import os
import re
import sys

from tests.manual.pages import DOCS, Page
from tests.support.client_alone import ROOT, output_of
from tests.support.waiting import eventually

SCHOOL = ROOT / "examples" / "school.py"


def run(*arguments, **environment):
    return output_of(sys.executable, *arguments, cwd=ROOT, env=os.environ | environment)


def keys_of(product):
    given = {"URL": product.service.url, "KEY": product.key, "ORGANISATION": product.organisation}
    return {f"NUNTIUS_{name}": value for name, value in given.items()}


def test_a_school_is_taken_on_with_the_client_alone(
    alone, tmp_path, service, school, twilio, smtp, serving
):
    service.set("mail.from", "no-reply@acme.example")
    keys = keys_of(service.with_scopes(school, "notify", "provision"))
    keys["NUNTIUS_TEST_KEY"] = service.with_test_key(school).key
    for pupil in ("Ama", "Kofi"):
        (tmp_path / f"{pupil}.pdf").write_bytes(f"%PDF {pupil}".encode())

    first, second = (alone.python(SCHOOL, tmp_path, **keys) for _ in range(2))

    made, *rest = first.splitlines()
    assert re.fullmatch(r"Tema Ridge Preparatory is org_\w+\.", made)
    assert (rest, second) == (["Efua Owusu is signed in.", "2 report cards are sent."], first)
    eventually(lambda: len(smtp.received) == 3)
    invitation, to_efua, to_yaw = sorted(smtp.received, key=lambda each: each.to)
    assert invitation.to == ["bursar@example.com"]
    assert "/billing/" in invitation.text
    assert (to_efua.to, to_efua.attachments) == (["efua@example.com"], {"Ama.pdf": b"%PDF Ama"})
    assert (to_yaw.to, to_yaw.attachments) == (["yaw@example.com"], {"Kofi.pdf": b"%PDF Kofi"})
    assert to_yaw.message["Subject"] == "Kofi's report for Term 1"
    assert twilio.received == []


def test_the_school_type_checks_against_the_installed_package(alone):
    assert "Success" in alone.with_tools("-m", "mypy", "--strict", "--config-file=", SCHOOL)


def test_the_bookshop_tells_its_reader_once_however_often_it_runs(school, twilio, smtp, serving):
    for _ in range(2):
        printed = run("examples/bookshop.py", **keys_of(school))

    assert printed.splitlines() == [
        *("email: sent", "inbox: sent", "sms: sent"),
        "Unread: order_shipped {'order': 42, 'title': 'Anowa'}",
    ]
    assert [each.body for each in twilio.received] == ["Order 42 has shipped: Anowa."]
    [email] = smtp.received
    assert "Ama Owusu, Anowa is on its way." in email.text


def test_the_bookshops_own_test_passes_with_no_server():
    assert "1 passed" in run("-m", "pytest", "examples", "-p", "no:cacheprovider")


def test_the_fake_works_with_the_client_alone(alone, tmp_path):
    blocks = Page(DOCS / "client.md").examples()
    [test] = [each.source for each in blocks if "def test_" in each.source]
    (tmp_path / "test_fees.py").write_text(test)

    assert "1 passed" in alone.with_tools("-m", "pytest", "--disable-plugin-autoload", tmp_path)
