"""What drivers of more than one kind take and raise."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Field:
    """One value that a `connect` command's `--set` takes."""

    name: str
    required: bool = True
    secret: bool = True


class BadSignature(Exception):
    """The callback cannot be shown to come from the provider."""


class BadCallback(Exception):
    """The callback cannot be read. The message names the cause."""


class NoAnswer(Exception):
    """A question to the provider got no usable answer. The message is safe to log."""
