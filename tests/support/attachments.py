"""Files to attach, as a product would give them."""

import random
from base64 import encodebytes

PDF = "application/pdf"


def pdf(size, seed=0):
    return (b"%PDF-1.7\n" + random.Random(seed).randbytes(size))[:size]


def file(name, content=b"%PDF-1.7", content_type=PDF):
    return {
        "filename": name,
        "content_type": content_type,
        "content": encodebytes(content).decode(),
    }


def to(address, *files, **details):
    return {"email": address, "attachments": list(files), **details}


def carried(smtp):
    """Each message's address and its files by name, in a fixed order."""
    return sorted(((it.to[0], it.attachments) for it in smtp.received), key=repr)


def sizes_stored(service):
    return sorted(size for (size,) in service.sql("SELECT size FROM attachment_files"))
