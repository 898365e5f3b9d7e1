import httpx
import pytest

from tests.support.crawling import crawl, fill, pages_among
from tests.support.notifications import EVENT
from tests.support.tabs import faults_wide_and_narrow


@pytest.fixture
def database():
    return "sqlite"


def test_axe_finds_nothing_on_any_page(service, receiver, admin, stranger, open_tab):
    fill(service, receiver)
    [(paid,)] = service.sql("SELECT public_id FROM payments WHERE state = 'paid'")
    unlinked = [f"payment/{paid}/receipt", f"product/school/wording/{EVENT}/email"]
    pages = pages_among(crawl(service, admin))
    pages |= {path: admin.get(path) for path in (*unlinked, "password", "nowhere")}
    pages["a refused form"] = stranger.post("sign-in")
    assert len(pages) > 70

    tab = open_tab()
    tab.goto("/console/sign-in")
    assert faults_wide_and_narrow(tab, pages) == []


def test_the_check_finds_what_is_wrong_however_far_down_a_page(service, admin, open_tab):
    rows = "<tr><td><a href='/'>A name</a></td></tr>" * 5 + "<tr><td><a href='/'></a></td></tr>"
    wrong = f"<table>{rows}</table><p class='nowrap'>{'wide ' * 20}</p></main>"
    page = httpx.Response(200, text=admin.get("clients").text.replace("</main>", wrong))
    tab = open_tab()
    tab.goto("/console/sign-in")
    assert faults_wide_and_narrow(tab, {"clients": page}) == [
        'clients, light: link-name: <a href="/"></a>',
        "clients, dark: too wide",
    ]
