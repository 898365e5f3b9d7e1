"""When to try again, as data."""

from dataclasses import dataclass
from datetime import timedelta


@dataclass(frozen=True)
class RetryPolicy:
    waits: tuple[float, ...]  # seconds, after the first failure, the second, and so on
    patience: timedelta = timedelta(0)  # the last wait is repeated until this long has been waited

    def wait_after(self, failures: int) -> float | None:
        """None when it is time to give up."""
        if failures <= len(self.waits):
            return self.waits[failures - 1]
        return self.waits[-1] if self.waited_before(failures) < self.patience else None

    def waited_before(self, failure: int) -> timedelta:
        """The total wait between the first try and this one."""
        repeats = max(0, failure - 1 - len(self.waits))
        return timedelta(seconds=sum(self.waits[: failure - 1]) + self.waits[-1] * repeats)


def for_messages(patience: timedelta) -> RetryPolicy:
    """For a message that was certainly not taken."""
    return RetryPolicy((2, 5, 15, 30, 60, 120, 300, 600, 900), patience)


# For a message that may have been taken, by a provider that would know a repeat by its key.
IN_DOUBT = RetryPolicy((2, 10, 60, 300, 900))
# For a report that may have overtaken the answer that gives its message's ID.
EARLY_REPORT = RetryPolicy((0.2, 0.3, 0.5, 1, 1, 2, 2, 3, 5, 5, 10, 20, 60, 240, 1200))
