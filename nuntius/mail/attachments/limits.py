"""How much an organisation and a server may have stored, so that none can fill the disk."""

from collections.abc import Collection

from sqlalchemy import func, select

from nuntius.callers import Acting
from nuntius.database import run
from nuntius.errors import Invalid
from nuntius.identity.products import NO_PRODUCT
from nuntius.mail.attachments import files
from nuntius.mail.attachments.files import File

MB = 1_000_000


def require_room(acting: Acting, contents: Collection[bytes]) -> None:
    """It takes no lock, so calls that are under way together can pass a limit by their own size."""
    client = acting.client
    if not (more := files.bytes_to_add(client, contents)):
        return
    in_all = select(func.coalesce(func.sum(File.size), 0))
    of_client = in_all.filter_by(
        organisation_id=client.id, product_id=client.product_id or NO_PRODUCT
    )
    of_server = in_all.filter_by(server_id=acting.caller.server_id)
    for who, most, stored in (
        ("An organisation", client.settings.attachments_mb, of_client),
        ("A server", client.settings.server_attachments_mb, of_server),
    ):
        if run(stored).scalar_one() + more > most * MB:
            sentence = (
                f"{who} may have {most:,} MB of attachments stored, and these would pass that."
                " A file is deleted a week after its last message ends."
                " Staff can raise the limit."
            )
            raise Invalid(("attachments", sentence))
