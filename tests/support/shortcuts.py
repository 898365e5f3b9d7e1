"""Each test has an app of its own. What every app would compile afresh is compiled once here."""

from functools import partial

from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from jinja2 import BytecodeCache
from sqlalchemy.util import LRUCache
from werkzeug.routing import Rule
from werkzeug.security import generate_password_hash

from nuntius.identity import passwords


def take(patch):
    """`patch` is called as `setattr` is."""
    patch(Rule, "_compile_builder", _sharing_url_builders(Rule._compile_builder))
    patch(SQLAlchemy, "_make_engine", _sharing_compiled_sql(SQLAlchemy._make_engine))
    patch(Flask, "jinja_options", {"bytecode_cache": _CompiledTemplates()})
    quick_hash = partial(generate_password_hash, method="scrypt:256:8:1")
    patch(passwords, "generate_password_hash", quick_hash)


def _sharing_url_builders(compile_builder):
    """Werkzeug writes two functions for each route, which is most of the cost of making an app."""
    builders = {}

    def shared(rule, append_unknown):
        key = (rule.rule, repr(rule.defaults), append_unknown)
        if key not in builders:
            builders[key] = compile_builder(rule, append_unknown)
        return builders[key]

    return shared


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


class _CompiledTemplates(BytecodeCache):
    def __init__(self):
        self._code = {}

    def load_bytecode(self, bucket):
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._code[bucket.key, bucket.checksum] = bucket.code
