import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
import trustme

from nuntius.providers import http, safe_http
from nuntius.providers.safe_http import NotPublic, check_url
from tests.standins import Receiver
from tests.standins.raw import RawServer

PUBLIC = "93.184.216.34"


class Network:
    """Answers for DNS, and lets no connection leave loopback: the attempt is only noted."""

    def __init__(self):
        self.names = {}
        self.dialled = []
        self.open_ports = set()

    def resolve(self, host, port, **_):
        is_address = any(host in addresses for addresses in self.names.values())
        if not (found := [host] if is_address else self.names.get(host)):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(0, socket.SOCK_STREAM, 0, "", (address, port)) for address in found]

    def connect(self, address, *_, **__):
        host, port = address
        self.dialled.append(host)
        if host != "127.0.0.1" or port not in self.open_ports:
            raise ConnectionRefusedError
        connection = socket.socket()
        connection.connect(address)
        return connection

    def url_for(self, port, scheme="http", name="hooks.test"):
        self.names[name] = ["127.0.0.1"]
        self.open_ports.add(port)
        return f"{scheme}://{name}:{port}/in?key=1"


@pytest.fixture(autouse=True)
def network(monkeypatch):
    network = Network()
    monkeypatch.setattr(socket, "getaddrinfo", network.resolve)
    monkeypatch.setattr(socket, "create_connection", network.connect)
    return network


@pytest.fixture
def tls(monkeypatch):
    """A server context with a certificate for hooks.test, which the client is made to trust."""
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusting)
    monkeypatch.setattr(http, "_tls_context", lambda: trusting)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("hooks.test").configure_cert(context)
    return context


@contextmanager
def tls_server(context, *chunks):
    """Answers one connection with these chunks, a moment apart, and gives its port."""

    def serve():
        with suppress(OSError), context.wrap_socket(listener.accept()[0], server_side=True) as peer:
            for chunk in chunks:
                time.sleep(0.02)
                peer.sendall(chunk)
            while peer.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        listener.settimeout(5)
        thread.submit(serve)
        yield listener.getsockname()[1]


def post(url, *, allow_private=True, timeout=5):
    return safe_http.post(
        url, content=b'{"n":1}', headers={"X-Id": "1"}, allow_private=allow_private, timeout=timeout
    )


@pytest.mark.parametrize(
    "url",
    [
        "",
        "hooks.test/in",
        "ftp://hooks.test/",
        "https://",
        "https://hooks.test:0/",
        "https://hooks.test:99999/",
        "https://hooks..test/",
        "https://[::1/",
        "https://hooks.test/a b",
        "https://hooks.test/\n",
        "https://hooks.test/\ud800",
        "https://ama:pass@hooks.test/",
        pytest.param(f"https://{'a' * 64}.test/", id="long label"),
        pytest.param(f"https://hooks.test/{'a' * 2000}", id="long path"),
    ],
)
def test_a_malformed_address_is_refused_even_where_private_ones_are_allowed(url):
    with pytest.raises(NotPublic):
        check_url(url, allow_private=True)


def test_plain_http_needs_private_addresses_allowed():
    check_url("http://hooks.test/", allow_private=True)
    with pytest.raises(NotPublic, match="https"):
        check_url("http://hooks.test/", allow_private=False)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
        *("100.64.0.1", "192.0.0.100", "224.0.0.1", "255.255.255.255"),
        *("::1", "::", "fd00::1", "fe80::1%1", "fec0::1", "ff0e::1", "2001::1"),
        *("::ffff:127.0.0.1", "::10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::1"),
    ],
)
def test_one_private_address_among_a_names_is_enough_to_refuse_it(network, address):
    network.names["hooks.test"] = [PUBLIC, address]
    with pytest.raises(NotPublic, match="private"):
        check_url("https://hooks.test/", allow_private=False)
    with pytest.raises(NotPublic, match="private"):
        post("https://hooks.test/", allow_private=False)
    assert network.dialled == []


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_the_address_that_was_checked_is_the_one_dialled(network, address):
    network.names["hooks.test"] = [address]
    with pytest.raises(httpx.ConnectError):
        post("https://hooks.test/", allow_private=False)
    assert network.dialled == [address]


def test_a_name_that_does_not_resolve_registers_and_is_checked_at_each_attempt(network):
    check_url("https://hooks.test/", allow_private=False)
    with pytest.raises(httpx.ConnectError):
        post("https://hooks.test/", allow_private=False)
    network.names["hooks.test"] = ["10.1.2.3"]
    with pytest.raises(NotPublic):
        post("https://hooks.test/", allow_private=False)


def test_the_receiver_gets_the_request_under_its_own_name(network):
    with Receiver() as receiver:
        receiver.script(410)
        url = network.url_for(receiver.port)
        assert [post(url).status_code, post(url).status_code] == [410, 200]
    request = receiver.received[0]
    assert (request.path, request.json, request.headers["X-Id"]) == ("/in?key=1", {"n": 1}, "1")
    assert request.headers["Host"] == f"hooks.test:{receiver.port}"


def test_the_next_address_is_tried_when_one_refuses(network, canned):
    url = network.url_for(canned.port)
    network.names["hooks.test"].insert(0, "::1")
    assert post(url).status_code == 200
    assert network.dialled == ["::1", "127.0.0.1"]


def test_no_redirect_is_followed_and_no_body_is_awaited(network, canned):
    canned.says(307, headers={"Location": "/again", "Content-Length": 10**9})
    assert post(network.url_for(canned.port)).status_code == 307
    assert len(canned.received) == 1


def test_the_certificate_must_be_for_the_name(network, tls):
    with tls_server(tls, b"HTTP/1.1 204 No Content\r\n\r\n") as port:
        assert post(network.url_for(port, "https")).status_code == 204
    with tls_server(tls) as port, pytest.raises(httpx.ConnectError, match="mismatch"):
        post(network.url_for(port, "https", name="other.test"))


def test_a_new_tls_connection_is_still_used_after_a_wait_for_the_pace(network, tls):
    def answer(peer):  # its session tickets arrive during the wait, and are no goodbye
        with tls.wrap_socket(peer.connection, server_side=True) as encrypted:
            encrypted.recv(4096)
            encrypted.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
            encrypted.recv(4096)

    with RawServer(answer) as server, http.before_write(lambda: time.sleep(0.1)):
        assert post(network.url_for(server.port, "https")).status_code == 204


def test_an_answer_that_trickles_in_runs_out_of_time(network, tls):
    trickle = [b"HTTP/1.1 200 OK\r\nX-Slow: ", *[b"z"] * 100, b"\r\n\r\n"]
    with tls_server(tls, *trickle) as port, pytest.raises(httpx.TimeoutException):
        post(network.url_for(port, "https"), timeout=0.2)
