"""A letter as the bytes that travel: pure ASCII, with CRLF line ends.

`EmailMessage` is not used. It encodes a long `List-Unsubscribe` until it is no URL, can decode
a subject into a real line break, and costs more than the whole SMTP exchange.
"""

import binascii
import re
from base64 import encodebytes
from email.header import Header
from email.utils import formatdate
from urllib.parse import quote

from nuntius.client.checks.mailboxes import LONGEST_NAME
from nuntius.content.addresses import Mailbox
from nuntius.providers.mail.contract import Attachment, Letter

# Neither quoted-printable nor base64 ever holds "=_".
_BOUNDARY, _OUTER_BOUNDARY = "=_nuntius", "=_attached"
_PLAIN_FILENAME = re.compile(r"[A-Za-z0-9 ().,_+-]{1,60}")
_FILENAME_LINE = 60


def in_pieces(letter: Letter) -> list[bytes]:
    """The message, in pieces to be written in order.

    They are not joined, so that many e-mails can share one copy of an attachment. Only the first
    piece can hold a line that starts with a dot.
    """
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
    }
    head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
    invitations = "".join(_alternative(it) for it in letter.attachments if it.is_invitation)
    words = (
        f'Content-Type: multipart/alternative; boundary="{_BOUNDARY}"\n\n'
        f"{_part('plain', letter.text)}{_part('html', letter.html)}{invitations}--{_BOUNDARY}--\n"
    )
    if not letter.attachments:
        return [_on_the_wire(head + words)]
    mixed = f'Content-Type: multipart/mixed; boundary="{_OUTER_BOUNDARY}"\n\n--{_OUTER_BOUNDARY}\n'
    pieces = [_on_the_wire(head + mixed + words)]
    for attachment in letter.attachments:
        pieces += [_on_the_wire(_head_of(attachment)), attachment.as_base64_lines]
    return [*pieces, _on_the_wire(f"--{_OUTER_BOUNDARY}--\n")]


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


def _alternative(invitation: Attachment) -> str:
    """A calendar invitation as a MIME alternative, the only form that Outlook acts on.

    Other mail programs need it as an attachment, so it is sent both ways.
    """
    return (
        f"--{_BOUNDARY}\nContent-Type: {invitation.content_type}\n"
        f"Content-Transfer-Encoding: base64\n\n{encodebytes(invitation.content).decode()}"
    )


def _head_of(attachment: Attachment) -> str:
    # Under its own type again, a mail program would show an invitation twice.
    content_type = "application/ics" if attachment.is_invitation else attachment.content_type
    return (
        f"--{_OUTER_BOUNDARY}\nContent-Type: {content_type};\n {_name(attachment.filename)}\n"
        f"Content-Disposition: attachment;\n {_filename(attachment.filename)}\n"
        "Content-Transfer-Encoding: base64\n\n"
    )


def _name(name: str) -> str:
    """For readers that know only RFC 2047's encoding, such as Outlook over IMAP."""
    if not _PLAIN_FILENAME.fullmatch(name):
        name = Header(name, "utf-8", 76, "name").encode()
    return f'name="{name}"'


def _filename(name: str) -> str:
    """Any but a short and plain name is percent-encoded, as RFC 2231 has it."""
    if _PLAIN_FILENAME.fullmatch(name):
        return f'filename="{name}"'
    lines = ["utf-8''"]
    for character in name:  # some readers decode each line alone, so none is split
        encoded = quote(character, safe="")
        if len(lines[-1]) + len(encoded) > _FILENAME_LINE:
            lines.append("")
        lines[-1] += encoded
    return ";\n ".join(f"filename*{number}*={line}" for number, line in enumerate(lines))


def _on_the_wire(lines: str) -> bytes:
    return lines.replace("\n", "\r\n").encode("ascii")
