"""What every way of running Nuntius must do: send a text, take its report and show it to staff."""

import re
from contextlib import suppress

import httpx

from tests.standins import Twilio
from tests.standins.smtp import SmtpServer
from tests.support import attachments, mail
from tests.support.product import NUMBER
from tests.support.staff import Visitor, add_staff, words_of
from tests.support.waiting import PATIENCE, eventually

PUBLIC_HOST = "notify.example.com"  # as in the manual and the deploy folder
PUBLIC_URL = f"https://{PUBLIC_HOST}"


class _OnLoopback(httpx.HTTPTransport):
    """Takes every request to one local address, whatever host it names."""

    def __init__(self, address, **options):
        super().__init__(**options)
        self._address = httpx.URL(address)

    def handle_request(self, request):
        url = self._address.copy_with(raw_path=request.url.raw_path)
        extensions = request.extensions | {"sni_hostname": request.url.host}
        parts = {"headers": request.headers, "stream": request.stream, "extensions": extensions}
        return super().handle_request(httpx.Request(request.method, url, **parts))


def public_client(address, **options):
    """A caller of the public address, for whom that address leads to this one."""
    transport = _OnLoopback(address, **options)
    return httpx.Client(base_url=PUBLIC_URL, transport=transport, timeout=PATIENCE)


def is_serving(http):
    with suppress(httpx.TransportError):
        return http.get("/healthz").status_code == 200


def run_the_main_job(service, http, staff=None):
    """`service` only sets things up. All that is checked is done by the processes behind `http`."""
    service.http = http
    service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
    school, staff = service.add_client(), staff or add_staff(service)
    with Twilio() as twilio:
        service.connect(twilio)
        text = school.text("School reopens on Monday.")
        school.until(text, "sent")
        [sent] = twilio.received
        assert (sent.to, sent.body) == (NUMBER, "School reopens on Monday.")
        assert service.report(twilio, sent, "delivered").status_code == 200
        school.until(text, "delivered")
    _send_an_email(service, school)

    visitor = Visitor(service)
    visitor.http = http
    assert visitor.sign_in(staff).status_code == 303
    page = visitor.get(f"message/{text['public_id']}")
    assert "Delivered" in words_of(page)
    files = set(re.findall(r'"(/static/[^"]+)"', page.text))
    assert {".css", ".js"} <= set(re.findall(r"\.\w+", " ".join(files)))
    assert {http.get(file).status_code for file in files} == {200}


def _send_an_email(service, school):
    """Other tests' processes have imported everything, but these load only what they ask for."""
    with SmtpServer() as smtp:
        mail.connect(service, smtp)
        report = attachments.pdf(4000)
        email = mail.send(school, attachments=[attachments.file("report.pdf", report)])
        eventually(lambda: mail.read(school, email)["recipients"][0]["state"] == "sent")
        assert [letter.attachments for letter in smtp.received] == [{"report.pdf": report}]
