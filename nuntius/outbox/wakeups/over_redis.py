"""Wake-ups across machines, as RQ jobs. A job holds a lane's name and nothing else."""

import threading
from collections.abc import Callable
from typing import Any

from redis import Redis
from redis.exceptions import RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty

from nuntius.logs import log

QUEUE = "nuntius"
PENDING_FOR = 2  # seconds in which a lane that no worker has picked up is not queued again


def _connect(url: str) -> Redis:
    return Redis.from_url(url, socket_connect_timeout=2, socket_timeout=5)


def _pending(lane: str) -> str:
    return f"nuntius:waking:{lane}"


def waker(url: str) -> Callable[[str], None]:
    queue = Queue(QUEUE, connection=_connect(url), serializer=JSONSerializer)

    def wake(lane: str) -> None:
        if queue.connection.set(_pending(lane), 1, nx=True, ex=PENDING_FOR):
            queue.enqueue(drain_lane, lane, ttl=60, result_ttl=0, failure_ttl=60)

    return wake


def drain_lane(lane: str) -> None:
    """The job. It passes the lane to the scheduler and returns, so the worker is never busy."""
    listener = threading.current_thread()
    assert isinstance(listener, Listener), "Run these jobs with `nuntius worker`."
    listener.redis.delete(_pending(lane))
    listener.wake(lane)


class Listener(threading.Thread):
    """An RQ worker on a thread. It outlasts Redis going away, and leaves signals to its process."""

    def __init__(self, url: str, wake: Callable[[str], None]) -> None:
        super().__init__(name="rq", daemon=True)
        self.redis = _connect(url)
        self.wake = wake
        self.stopping = threading.Event()

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                _ThreadWorker(self).work(logging_level="WARNING")
            except RedisError as error:
                if not self.stopping.is_set():
                    log.warning("redis_unreachable", error=type(error).__name__)
            self.stopping.wait(1)


class _ThreadWorker(SimpleWorker):
    death_penalty_class = TimerDeathPenalty
    max_connection_wait_time = 2.0

    def __init__(self, listener: Listener) -> None:
        self._stopping = listener.stopping
        # RQ waits for a job for 15 seconds less than this, and then sends a heartbeat.
        super().__init__(
            [QUEUE], connection=listener.redis, serializer=JSONSerializer, worker_ttl=16
        )

    def heartbeat(self, *args: Any, **kwargs: Any) -> None:
        if self._stopping.is_set() and self._is_between_jobs():
            raise StopRequested
        super().heartbeat(*args, **kwargs)

    def _is_between_jobs(self) -> bool:
        return bool(self.get_state() == "idle")

    def _install_signal_handlers(self) -> None:
        """Do nothing, since only the main thread can install signal handlers."""

    def subscribe(self) -> None:
        """No remote commands are taken: their listening thread can hold up an exit for a minute."""
