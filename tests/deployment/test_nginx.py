"""nginx itself, with deploy/nginx.conf, in front of `nuntius serve`."""

import re
import ssl
from contextlib import ExitStack

import pytest
import trustme

from nuntius import body_limits, waiting_room
from nuntius.notifications import reading
from nuntius.operations import gunicorn_settings, web_worker
from nuntius.providers import deadline
from nuntius.unsubscribe.pages import WRONG_LINKS_PER_MINUTE
from tests.deployment.main_job import PUBLIC_HOST, PUBLIC_URL, public_client, run_the_main_job
from tests.deployment.programs import DEPLOY, Daemons, output_of, program
from tests.support.marks import on_sqlite
from tests.support.ports import free_port

SETTINGS = (DEPLOY / "nginx.conf").read_text()
CERTIFICATES = f"/etc/letsencrypt/live/{PUBLIC_HOST}"
# What a distribution's nginx.conf gives, with every file in the test's folder.
AROUND_IT = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
    access_log everything.log;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    scgi_temp_path temp; uwsgi_temp_path temp;
    include nuntius.conf;
}"""


class Nginx:
    """Only its addresses and the places of its files differ from what an operator runs."""

    def __init__(self, folder, upstream_port, stack):
        self._folder, self._stack = folder, stack
        self._ports = {"http": free_port(), "https": free_port()}
        authority, self._trust = trustme.CA(), ssl.create_default_context()
        authority.configure_trust(self._trust)
        certificate = authority.issue_cert(PUBLIC_HOST)
        certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
        certificate.private_key_pem.write_to_path(folder / "privkey.pem")
        (folder / "nginx.conf").write_text(AROUND_IT)
        (folder / "nuntius.conf").write_text(self._local_settings(upstream_port))

        command = (
            program("nginx", "nginx-light"),
            "-e",
            "stderr",
            "-p",
            folder,
            "-c",
            "nginx.conf",
        )
        assert "[warn]" not in output_of(*command, "-t")
        self._daemon = stack.enter_context(Daemons(folder / "stderr.log"))
        self._daemon.start(*command)
        self._daemon.wait_until(lambda: (folder / "nginx.pid").read_text())

    def _local_settings(self, upstream_port):
        settings = re.sub(r"listen \[::\].*", "", SETTINGS)
        for real, local in {
            "listen 80;": f"listen 127.0.0.1:{self._ports['http']};",
            "listen 443 ": f"listen 127.0.0.1:{self._ports['https']} ",
            "server 127.0.0.1:8000;": f"server 127.0.0.1:{upstream_port};",
            CERTIFICATES: str(self._folder),
            "/var/log/nginx": str(self._folder),
        }.items():
            assert real in settings
            settings = settings.replace(real, local)
        return settings

    def client(self, scheme="https", **options):
        address = f"{scheme}://127.0.0.1:{self._ports[scheme]}"
        return self._stack.enter_context(public_client(address, verify=self._trust, **options))

    def all_that_it_logged(self):
        self._daemon.stop()
        return "".join(log.read_text() for log in self._folder.glob("*.log"))


@pytest.fixture
def nginx(deployed, tmp_path):
    with ExitStack() as stack:
        yield Nginx(tmp_path, deployed.port, stack)


def seconds(directive):
    [value] = re.findall(rf"{directive} (\d+)s;", SETTINGS)
    return int(value)


@on_sqlite
def test_the_main_job_runs_over_tls_and_only_what_is_public_gets_through(deployed, nginx):
    deployed.reconfigure(metrics_token="for-prometheus")
    deployed.serve()
    direct, https = deployed.http, nginx.client()

    run_the_main_job(deployed, https)

    token = {"Authorization": "Bearer for-prometheus"}
    assert direct.get("/metrics", headers=token).status_code == 200
    assert https.get("/metrics", headers=token).status_code == 404
    assert nginx.client("http").get("/console/").headers["location"] == f"{PUBLIC_URL}/console/"
    assert https.get("/console").headers["location"].startswith(PUBLIC_URL)


@on_sqlite
def test_it_passes_the_largest_body_that_any_route_takes_and_no_more(deployed, school, nginx):
    largest = max(limit.most_bytes for limit in body_limits._declared.values())
    deployed.serve()
    deployed.http = nginx.client()

    def has_reached_nuntius(size):
        return "x-request-id" in school.request("POST", "email", content=b"x" * size).headers

    assert has_reached_nuntius(largest)
    assert not has_reached_nuntius(largest + 1)


@on_sqlite
def test_each_visitor_is_limited_by_their_own_address(deployed, nginx):
    deployed.serve()
    guesser, neighbour = nginx.client(), nginx.client(local_address="127.0.0.2")

    for n in range(WRONG_LINKS_PER_MINUTE + 1):
        last = guesser.get("/p/wrong", headers={"X-Forwarded-For": f"192.0.2.{n}"})

    assert (last.status_code, neighbour.get("/p/wrong").status_code) == (429, 404)


@on_sqlite
def test_no_address_is_logged_and_a_restart_looks_like_an_outage(deployed, nginx):
    https = nginx.client()
    address, headers = "/p/a-secret?key=a-secret", {"Referer": f"{PUBLIC_URL}/p/a-secret"}

    while_stopped = https.post(address, headers=headers)
    nginx.client("http").get(address, headers=headers)
    deployed.serve()
    request_id = https.get(address, headers=headers).headers["x-request-id"]

    assert (while_stopped.status_code, while_stopped.json()["code"]) == (503, "unavailable")
    assert while_stopped.headers["content-type"] == "application/problem+json"
    logged = nginx.all_that_it_logged()
    assert request_id in logged
    assert "secret" not in logged


def test_its_time_outs_fit_those_of_nuntius():
    longest_request = max(deadline.LONGEST_SEND, reading.LONGEST_WAIT)

    assert seconds("proxy_read_timeout") > longest_request + waiting_room.LONGEST_IN_THE_QUEUE
    assert seconds("keepalive_timeout") < gunicorn_settings.keepalive
    assert seconds("client_body_timeout") == web_worker.MOST_SECONDS_BEHIND
    assert seconds("send_timeout") == web_worker.MOST_SECONDS_BEHIND
