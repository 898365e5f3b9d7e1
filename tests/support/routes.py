"""Numbers in several destinations, and where their texts went."""

from tests.standins.server import Reply

GHANA_24, GHANA_20, NIGERIA = "+233244123456", "+233201234567", "+2348031234567"
NOT_ENABLED = Reply(400, {"code": 21408, "message": "The region is not enabled", "status": 400})


def carriers_of(record, accounts):
    """The accounts that took a text, which its callback address names."""
    return [
        name
        for name, standin in accounts.items()
        for text in standin.received
        if text.callback_url.endswith(record["public_id"])
    ]


def carried_by(client, record, accounts):
    client.until(record, "sent")
    [name] = carriers_of(record, accounts)
    return name
