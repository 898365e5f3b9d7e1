"""A letter as the bytes that travel: pure ASCII, with CRLF line ends.

`EmailMessage` is not used. It encodes a long `List-Unsubscribe` until it is no URL, can decode
a subject into a real line break, and costs more than the whole SMTP exchange.
"""

import binascii
from email.header import Header
from email.utils import formatdate

from nuntius.client.checks.mailboxes import LONGEST_NAME
from nuntius.content.addresses import Mailbox
from nuntius.providers.mail.contract import Letter

_BOUNDARY = "=_nuntius"  # quoted-printable never holds "=_"


def as_bytes(letter: Letter) -> bytes:
    headers = {
        "Date": formatdate(usegmt=True),
        "Message-ID": f"<{letter.key}@{letter.sender.address.rpartition('@')[2]}>",
        "From": _mailbox(letter.sender),
        "To": _mailbox(letter.to),
        "Reply-To": letter.reply_to,
        "Subject": _encoded(header_words(letter.subject), "Subject"),
        "X-SES-CONFIGURATION-SET": letter.configuration_set,
        **letter.own_headers,
        "MIME-Version": "1.0",
        "Content-Type": f'multipart/alternative; boundary="{_BOUNDARY}"',
    }
    head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
    whole = f"{head}\n{_part('plain', letter.text)}{_part('html', letter.html)}--{_BOUNDARY}--\n"
    return whole.replace("\n", "\r\n").encode("ascii")


def header_words(words: str) -> str:
    """One line, with nothing that a reader could take for an encoded word."""
    return " ".join(words.split()).replace("=?", "= ?")


def display_name(mailbox: Mailbox) -> str:
    """Safe between double quotes."""
    bare = (mailbox.name or "").replace('"', "").replace("\\", "")
    return header_words(bare)[:LONGEST_NAME].strip()


def _mailbox(mailbox: Mailbox) -> str:
    if not (name := display_name(mailbox)):
        return mailbox.address
    shown = f'"{name}"' if name.isascii() else _encoded(name, "From")
    return f"{shown} <{mailbox.address}>"


def _encoded(words: str, header: str) -> str:
    return words if words.isascii() else Header(words, "utf-8", 76, header).encode()


def _part(subtype: str, content: str) -> str:
    return (
        f"--{_BOUNDARY}\nContent-Type: text/{subtype}; charset=utf-8\n"
        "Content-Transfer-Encoding: quoted-printable\n\n"
        f"{binascii.b2a_qp(content.encode()).decode()}\n"
    )
