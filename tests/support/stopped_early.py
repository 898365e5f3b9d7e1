"""A web process that has its server stopped before it has set up its own signal handlers."""

import os
import signal
import time

from nuntius.operations import web_worker


class Worker(web_worker.Worker):
    def init_process(self):
        os.kill(self.ppid, signal.SIGTERM)
        give_up_at = time.monotonic() + 10
        while signal.SIGTERM not in signal.sigpending() and time.monotonic() < give_up_at:
            time.sleep(0.01)
        super().init_process()
