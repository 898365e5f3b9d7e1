from tests.support import stopped_early
from tests.support.marks import on_sqlite
from tests.support.waiting import PATIENCE


@on_sqlite
def test_a_stop_that_comes_as_a_web_process_is_forked_is_not_lost(service, monkeypatch):
    options = f"--workers=1 --worker-class={stopped_early.__name__}.Worker --graceful-timeout=600"
    monkeypatch.setenv("GUNICORN_CMD_ARGS", options)

    server = service.spawn("serve", "--port", service.port)

    assert server.wait(PATIENCE) == 0
