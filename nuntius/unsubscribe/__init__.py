"""The door for recipients."""

from flask import Flask


def register(app: Flask) -> None:
    pass
