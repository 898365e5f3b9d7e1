"""The console's menu. It shows the pages that the reader may open."""

from nuntius.web.access import Entry

_MENU = {
    "": [Entry("overview", "Overview")],
    "Sending": [
        Entry("messages", "Messages"),
        Entry("bulk_sends", "Bulk sends"),
        Entry("new_bulk_send", "New bulk send", admin_only=True),
        Entry("notifications", "Notifications"),
        Entry("templates", "Templates"),
        Entry("blocks", "Blocks"),
    ],
    "Accounts": [
        Entry("clients", "Clients"),
        Entry("products", "Products and servers"),
        Entry("prices", "Prices"),
        Entry("payments", "Packs and payments"),
        Entry("margin", "Margin"),
    ],
    "Providers": [
        Entry("channels", "Channels"),
        Entry("routes", "Routes"),
        Entry("sender_names", "Sender names"),
        Entry("numbers", "Reply numbers"),
    ],
    "Service": [
        Entry("settings", "Settings"),
        Entry("staff", "Staff"),
        Entry("erase", "Erase a person", admin_only=True),
        Entry("audit_log", "Audit log"),
    ],
}


def menu(is_admin: bool) -> dict[str, list[Entry]]:
    return {
        heading: [entry for entry in entries if is_admin or not entry.admin_only]
        for heading, entries in _MENU.items()
    }
