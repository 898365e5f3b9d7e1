"""The way past SQLAlchemy to the database's own driver."""

from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError


class Driver:
    """Gives the driver's own connection, and raises its errors as SQLAlchemy's."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __enter__(self) -> Any:
        return self._connection.connection.dbapi_connection

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error and isinstance(error, base := self._connection.dialect.loaded_dbapi.Error):
            if getattr(self.__enter__(), "closed", False):
                self._connection.invalidate()  # or closing the session would raise as well
            raise DBAPIError.instance(None, None, error, base) from None
