"""Each test has an app of its own. What every app would compile afresh is compiled once here."""

from copy import copy
from functools import partial

from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.util import LRUCache
from werkzeug.routing import Map
from werkzeug.security import generate_password_hash

from nuntius.identity import passwords

_url_maps = {}


def take(patch):
    """`patch` is called as `setattr` is."""
    patch(Flask, "url_map_class", _SharedRoutes)
    patch(SQLAlchemy, "_make_engine", _sharing_compiled_sql(SQLAlchemy._make_engine))
    quick_hash = partial(generate_password_hash, method="scrypt:256:8:1")
    patch(passwords, "generate_password_hash", quick_hash)


class _SharedRoutes:
    """Stands for an app's URL map. Apps with the same routes get the same map, compiled once."""

    def __init__(self, **options):
        self._options, self._rules, self._map = options, [], None
        self.converters = {}

    def add(self, rule):
        self._rules.append(rule)
        self._map = None

    def __getattr__(self, name):
        if self._map is None:
            key = repr([(it.rule, it.endpoint, it.methods, it.defaults) for it in self._rules])
            if key not in _url_maps:
                rules = map(copy, self._rules)
                _url_maps[key] = Map(rules, converters=self.converters, **self._options)
            self._map = _url_maps[key]
        return getattr(self._map, name)


def _sharing_compiled_sql(make_engine):
    """SQLAlchemy keeps compiled statements on the engine, and files them under its dialect."""
    dialects, statements = {}, LRUCache(5000)

    def shared(*arguments):
        engine = make_engine(*arguments)
        dialect = dialects.get(engine.name)
        if dialect and dialect.server_version_info:  # or it has yet to learn about the server
            engine.dialect = dialect
        dialects[engine.name], engine._compiled_cache = engine.dialect, statements
        return engine

    return shared
