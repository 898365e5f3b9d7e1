"""The door for the Service's staff."""

from flask import Flask


def register(app: Flask) -> None:
    pass
