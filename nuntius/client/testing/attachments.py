"""A call's attachments, as its answer lists them and as a test reads them."""

from ..attachments import Attached
from ..checks.attachments import WithAttachments


def described(whose: WithAttachments) -> list[Attached]:
    return [
        Attached(filename=each.filename, content_type=each.content_type, size=len(each.content))
        for each in whose.attachments
    ]


def carried(request: WithAttachments, recipient: WithAttachments) -> dict[str, bytes]:
    return {each.filename: each.content for each in request.attachments + recipient.attachments}
