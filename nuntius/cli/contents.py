"""Every top-level command, so that `nuntius --help` can list them without importing any."""

from typing import NamedTuple


class Entry(NamedTuple):
    place: str  # "module:name", where the module is in this package
    summary: str  # the first sentence of the command's own help, as a test checks


CONTENTS = {
    "audit": Entry(
        "accounts:show_audit", "Show who changed what: everywhere, or for one ID or code."
    ),
    "backup": Entry("safekeeping:backup", "Copy the SQLite database to a new file."),
    "block": Entry("blocks:block", "The addresses and numbers that are not written to."),
    "check": Entry(
        "upkeep:run_check",
        "Look up missing outcomes, end what has waited too long, note balances, follow payments.",
    ),
    "country": Entry("countries:group", "The countries that an organisation texts."),
    "credit": Entry("credit:credit", "An organisation's prepaid credit."),
    "db": Entry("migrations:db", "Migrate the database."),
    "demo": Entry(
        "demo.command:demo",
        "Serve a demo data set that sends nothing, and show a first text delivered.",
    ),
    "emails": Entry(
        "mail:list_emails", "Show what has become of the latest e-mails, a line for each recipient."
    ),
    "erase": Entry("retention:erase", "Empty a person's details and the words sent to them."),
    "fallback": Entry(
        "notifications:fallback",
        "Whether a product's appointment events go on every channel, or the first that succeeds.",
    ),
    "finished-text": Entry(
        "accounts:finished_text", "Let a server send wording that is not a template."
    ),
    "gateway": Entry("payments:gateway", "The ways to pay."),
    "held": Entry("held:group", "Scheduled work that waits for a person after a restore."),
    "key": Entry("accounts:key", "A server's keys."),
    "mailer": Entry("mail:mailer", "The chain of mailers that e-mail leaves by."),
    "member": Entry("members:member", "An organisation's people."),
    "move": Entry(
        "upkeep:move",
        "Move the data from SQLite into the empty PostgreSQL that NUNTIUS_DATABASE_URL names.",
    ),
    "notification": Entry("notifications:notification", "What has become of a notification."),
    "number": Entry("replies:number", "The numbers and short codes that people can reply to."),
    "organisation": Entry("accounts:organisation", "The Service's customers."),
    "own-smtp": Entry("mail:own_smtp", "An organisation's own SMTP account."),
    "pack": Entry("payments:pack", "The packs of credit that are on sale."),
    "payment": Entry("payments:payment", "Payments, each named by its ID or its reference."),
    "price": Entry("prices:price", "What clients pay for each segment, in credits."),
    "product": Entry("accounts:product", "The software that the Service offers."),
    "provider": Entry("providers:provider", "The text providers."),
    "purge": Entry("retention:purge", "Delete records that are past their days."),
    "rate": Entry("margin:rate", "Exchange rates for the report, each for one month."),
    "reminders": Entry("reminders:reminders", "Appointments' reminders."),
    "replies": Entry("replies:list_replies", "List the latest replies."),
    "reply": Entry("replies:reply", "One reply: assign it, dismiss it, or simulate it."),
    "report": Entry(
        "margin:show_report", "Show what a month's texts cost and earned, and the margin."
    ),
    "reseal": Entry(
        "safekeeping:reseal", "Put every stored secret under NUNTIUS_SECRET_KEY, after changing it."
    ),
    "resend": Entry("texts:resend", "Send a failed, undelivered or unknown text again."),
    "restored": Entry(
        "upkeep:restored",
        "Declare a restore from a disk snapshot, which Nuntius cannot detect.",
    ),
    "route": Entry("routes:route", "Which accounts carry which texts."),
    "rule": Entry("notifications:rule", "A product's default rules."),
    "sender": Entry(
        "providers:sender",
        "Record a name that a provider has approved: the company's, or a client's.",
    ),
    "senders": Entry(
        "providers:list_senders", "List the sender names in use, asked for or refused."
    ),
    "serve": Entry("running:serve", "Migrate or make a new install, then serve."),
    "server": Entry("accounts:server", "The callers of the API."),
    "set-aside": Entry("set_aside:group", "Work that raised an error, and was set aside."),
    "setting": Entry("settings:setting", "Settings, for the Service or for one client."),
    "staff": Entry("staff:group", "The people who use the console."),
    "subscription": Entry("accounts:subscription", "An organisation's use of a product."),
    "template": Entry("texts:template", "The wording that products may send."),
    "unmatched": Entry("texts:unmatched", "List the delivery reports that match no text."),
    "verify": Entry("safekeeping:run_verify", "Prove the books from the rows."),
    "webhook": Entry("webhooks:webhook", "Events on their way to servers."),
    "wording": Entry("notifications:wording", "A product's wording for notifications."),
    "worker": Entry("working:worker", "An RQ worker for every lane, with the timed jobs."),
}
