"""`nuntius serve` with one web process, so that what it holds can be counted."""

import json
import os

from nuntius import waiting_room
from nuntius.operations import web_worker
from nuntius.providers import deadline
from nuntius.providers.mail import smtp


class Worker(web_worker.Worker):
    def init_process(self):
        for name, value in json.loads(os.environ["WEB_WORKER_LIMITS"]).items():
            assert hasattr(web_worker, name), name
            setattr(web_worker, name, value)
        # A hung call must last until the test ends it, however busy the machine is.
        deadline.LONGEST_QUESTION = smtp.ENVELOPE_TIMEOUT = 600
        waiting_room.LONGEST_IN_THE_QUEUE = 0.01
        super().init_process()


def serve(service, monkeypatch, **limits):
    monkeypatch.setenv("GUNICORN_CMD_ARGS", f"--workers=1 --worker-class={__name__}.Worker")
    monkeypatch.setenv("WEB_WORKER_LIMITS", json.dumps(limits))
    return service.serve()
