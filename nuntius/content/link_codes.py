"""Reading the code at the end of one of our short links."""

import re


def pattern(length: int) -> str:
    return f"[A-Za-z0-9]{{{length}}}"


def code_in(tapped: str, length: int) -> str | None:
    """The code that `tapped` starts with. Some phones make the words after a link part of it."""
    code = re.match(pattern(length), tapped)
    return code[0] if code else None
