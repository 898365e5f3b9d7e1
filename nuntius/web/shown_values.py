"""What a form showed when it was opened, by which a stale save is known.

The page carries a short digest of each stored value. When it is posted, the same form is built
from what is stored by then, and the two are compared.
"""

from urllib.parse import parse_qsl, urlencode

from wtforms import Field, FileField, HiddenField, PasswordField

from nuntius.identity.servers import hash_of


class ShownValues:
    def __init__(self, fields: list[Field], posted: str) -> None:
        self._fields = [
            each for each in fields if not isinstance(each, HiddenField | PasswordField | FileField)
        ]
        self._digests = self._stored() | dict(parse_qsl(posted))

    def __str__(self) -> str:
        return urlencode(self._digests)

    def changed_since(self) -> list[Field]:
        return [each for each in self._fields if self._differs(each, each.object_data)]

    def is_retyped(self, field: Field) -> bool:
        return self._differs(field, field.data)

    def bring_up_to_date(self) -> None:
        """A field that the reader left alone takes the stored value. What they typed stays."""
        for field in self.changed_since():
            if not self.is_retyped(field):
                field.raw_data = None
                field.process_data(field.object_data)
        self._digests = self._stored()

    def _stored(self) -> dict[str, str]:
        return {each.name: _digest(each.object_data) for each in self._fields}

    def _differs(self, field: Field, value: object) -> bool:
        return _digest(value) != self._digests[field.name]


def in_words(value: object) -> str:
    """A form of the value that is equal whether it was stored or posted back by a browser."""
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    if value is None or value is False:
        return ""
    return "on" if value is True else str(value).replace("\r\n", "\n").strip()


def _digest(value: object) -> str:
    return hash_of(in_words(value))[:10]
