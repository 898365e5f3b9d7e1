"""Proves the books from the rows.

Each proof is one statement, so it sees one moment and can run while texts are being sent. It is
written in plain SQL that shares nothing with the code that it checks. Any row found is a fault.

The purge keeps no totals of a test's texts, so a twin's pretend sums are proved only until its
first purge.
"""

from collections.abc import Iterator
from string import ascii_lowercase, digits

from sqlalchemy import text

from nuntius.database import run

MOST_NAMED = 20  # for each proof

# SQL that drops the last word, an ID, from an outbox subject. Both databases have `rtrim`.
_LESS_A_WORD = f"rtrim(rtrim({{}}, '_{ascii_lowercase}{digits}'))"
_FIRST_OF_TWO = f"SELECT {_LESS_A_WORD.format('subject')} FROM outbox"
_FIRST_OF_THREE = f"SELECT {_LESS_A_WORD.format(_LESS_A_WORD.format('subject'))} FROM outbox"
_SHARED = """organisation_id, product_id, kind, month, paid_from, waived, state, used_on, segments,
    credits, booked_in, provider, cost_currency, cost"""
_TAG_BYTES = 16  # that encryption adds to each piece of a file
_KEEPS_ITS_CREDIT = "paid_from = 'credit' AND state <> 'failed' AND NOT waived"
_HAS_WHOLE_BOOKS = """organisation_id NOT IN (
    SELECT organisation_id FROM balances WHERE organisation_id < 0 AND is_purged
)"""
_TEXTS_EVER = f"""(
    SELECT {_SHARED}, 1 AS texts FROM messages UNION ALL SELECT {_SHARED}, texts FROM purged_texts
) AS texts_ever"""


def _totals_differ(keys: str, kept: str, counted: str) -> str:
    """`kept` and `counted` each select the keys, then an amount."""
    return f"""
        SELECT organisations.public_id AS organisation, sums.* FROM (
            SELECT {keys}, sum(kept) AS kept, sum(counted) AS counted FROM (
                SELECT {keys}, amount AS kept, 0 AS counted FROM ({kept}) AS kept_rows
                UNION ALL
                SELECT {keys}, 0, amount FROM ({counted}) AS counted_rows
            ) AS both_sides GROUP BY {keys} HAVING sum(kept) <> sum(counted)
        ) AS sums JOIN organisations ON organisations.id = sums.organisation_id
        WHERE {_HAS_WHOLE_BOOKS}
    """


def _usage_differs(column: str) -> str:
    return _totals_differ(
        "organisation_id, day, product_id, company_paid",
        f"SELECT *, {column} AS amount FROM text_usage",
        f"""SELECT organisation_id, used_on AS day, coalesce(product_id, 0) AS product_id,
                   kind NOT IN ('single', 'bulk') AS company_paid, {column} AS amount
            FROM {_TEXTS_EVER} WHERE state IN ('sent', 'delivered', 'undelivered')""",
    )


def _books_differ(column: str, of_a_text: str) -> str:
    return _totals_differ(
        "organisation_id, month, account, currency",
        f"SELECT *, {column} AS amount FROM text_books",
        f"""SELECT organisation_id, coalesce(booked_in, 'no month') AS month,
                   coalesce(provider, '') AS account, coalesce(cost_currency, '') AS currency,
                   {of_a_text} AS amount
            FROM {_TEXTS_EVER} WHERE state NOT IN ('queued', 'failed') OR cost > 0""",
    )


def _line_is_wrong(kind: str, due_when: str, amount: str) -> str:
    return f"""
        SELECT public_id, CASE WHEN {due_when} THEN {amount} ELSE 0 END AS due,
               coalesce(amount, 0) AS found
        FROM messages LEFT JOIN ledger
            ON ledger.message = messages.public_id AND ledger.kind = '{kind}'
        WHERE coalesce(amount, 0) <> CASE WHEN {due_when} THEN {amount} ELSE 0 END
           OR ledger.organisation_id <> messages.organisation_id
    """


_PROOFS = {
    "The balance of {organisation} is {kept}, but its lines add up to {counted}.": _totals_differ(
        "organisation_id",
        "SELECT organisation_id, credit AS amount FROM balances",
        "SELECT organisation_id, amount FROM ledger",
    ),
    "Ledger line {id} says the balance became {balance_after}, but it became {running}.": f"""
        SELECT * FROM (
            SELECT id, balance_after,
                   sum(amount) OVER (PARTITION BY organisation_id ORDER BY id) AS running
            FROM ledger WHERE {_HAS_WHOLE_BOOKS}
        ) AS lines WHERE balance_after <> running
    """,
    "The spend for {public_id} should be {due}, and is {found}.": _line_is_wrong(
        "spent", "paid_from = 'credit'", "-credits"
    ),
    "The give-back for {public_id} should be {due}, and is {found}.": _line_is_wrong(
        "given_back", "paid_from = 'credit' AND (state = 'failed' OR waived)", "credits"
    ),
    "The lines of {organisation} for texts not kept add up to {kept}, and not {counted}.": (
        _totals_differ(
            "organisation_id",
            """SELECT organisation_id, amount FROM ledger WHERE message IS NOT NULL
               AND NOT EXISTS (SELECT 1 FROM messages WHERE public_id = ledger.message)""",
            "SELECT organisation_id, -credits AS amount FROM purged_texts"
            f" WHERE {_KEEPS_ITS_CREDIT}",
        )
    ),
    "The payment {reference} should have added {due}, and has added {found}.": """
        SELECT * FROM (
            SELECT reference, coalesce(amount, 0) AS found,
                   CASE WHEN receipt_number IS NULL THEN 0
                        ELSE coalesce(credits_added, credits) END AS due
            FROM payments LEFT JOIN ledger ON ledger.payment = payments.public_id
                AND ledger.organisation_id = payments.organisation_id
        ) AS both_sides WHERE due <> found
    """,
    "The payment {reference} is {state}, but {returned} of {paid_amount} went back.": """
        SELECT reference, state, returned, paid_amount FROM payments
        WHERE receipt_number IS NOT NULL AND (
            returned > paid_amount OR (state = 'reversed') <> (returned = paid_amount)
        )
    """,
    "Ledger line {id} was bought by {payment}, and its organisation has no such payment.": """
        SELECT id, payment FROM ledger WHERE payment IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM payments
            WHERE public_id = ledger.payment AND organisation_id = ledger.organisation_id
        )
    """,
    "Receipts run to {issued}, but {kept} are kept.": """
        SELECT * FROM (
            SELECT coalesce((SELECT issued FROM receipt_count), 0) AS issued,
                   (SELECT count(receipt_number) FROM payments) AS kept
        ) AS both_sides WHERE issued <> kept
    """,
    "The count of {organisation}'s texts in {month} is {kept}, but it has {counted}.": (
        _totals_differ(
            "organisation_id, month",
            "SELECT *, texts AS amount FROM monthly_counts",
            f"""SELECT organisation_id, month, texts AS amount FROM {_TEXTS_EVER}
               WHERE kind IN ('single', 'bulk') AND state <> 'failed' AND NOT waived""",
        )
    ),
    "An allowance of {organisation} in {month} shows {kept} used, but its texts used {counted}.": (
        _totals_differ(
            "organisation_id, product_id, month",
            "SELECT *, credits AS amount FROM allowance_use",
            f"""SELECT organisation_id, product_id, month, credits AS amount FROM {_TEXTS_EVER}
               WHERE paid_from = 'allowance' AND state <> 'failed' AND NOT waived""",
        )
    ),
    "The usage of {organisation} on {day} is {kept} texts, but {counted} left.": _usage_differs(
        "texts"
    ),
    "The usage of {organisation} on {day} is {kept} segments, but {counted} left.": _usage_differs(
        "segments"
    ),
    "The usage of {organisation} on {day} is {kept} credits, but {counted} left.": _usage_differs(
        "credits"
    ),
    "The books of {organisation} for {month} count {kept} texts, not {counted}.": _books_differ(
        "texts", "texts"
    ),
    "The books of {organisation} for {month} count {kept} segments, not {counted}.": _books_differ(
        "segments", "segments"
    ),
    "The books of {organisation} for {month} count {kept} credits, not {counted}.": _books_differ(
        "credits", f"CASE WHEN {_KEEPS_ITS_CREDIT} THEN credits ELSE 0 END"
    ),
    "The books of {organisation} for {month} cost {kept} millionths, not {counted}.": _books_differ(
        "cost", "coalesce(cost, 0)"
    ),
    "The lots of {organisation} hold {kept}, but its balance and waiting texts hold {counted}.": (
        _totals_differ(
            "organisation_id",
            "SELECT organisation_id, unused AS amount FROM credit_lots",
            """SELECT organisation_id, credit AS amount FROM balances UNION ALL
               SELECT organisation_id, credits FROM messages
               WHERE state = 'queued' AND paid_from = 'credit'""",
        )
    ),
    "Of the credit from ledger line {lot_id}, {kept} is used, but the books count {counted}.": (
        _totals_differ(
            "organisation_id, lot_id",
            "SELECT *, id AS lot_id, credits - unused - taken_back AS amount FROM credit_lots",
            "SELECT *, credits AS amount FROM text_books",
        )
    ),
    "The counts of the bulk send {public_id} differ from its texts.": """
        SELECT batches.public_id FROM batches LEFT JOIN messages ON batch_id = batches.id
        GROUP BY batches.id HAVING total <> count(messages.id)
            OR queued <> count(*) FILTER (WHERE state = 'queued')
            OR sent <> count(*) FILTER (WHERE state = 'sent')
            OR delivered <> count(*) FILTER (WHERE state = 'delivered')
            OR batches.logged <> count(*) FILTER (WHERE state = 'delivered' AND messages.logged)
            OR undelivered <> count(*) FILTER (WHERE state = 'undelivered')
            OR batches.unknown <> count(*) FILTER (WHERE state = 'unknown')
            OR cancelled <> count(*) FILTER (WHERE messages.reason = 'cancelled')
    """,
    "{public_id} went by {account}, but only a test's message goes by `test key`, and always.": """
        SELECT * FROM (
            SELECT public_id, organisation_id, provider AS account FROM messages UNION ALL
            SELECT e.public_id, coalesce(organisation_id, 0), mailer
            FROM emails e JOIN email_recipients ON email_id = e.id
        ) AS handed_over WHERE (organisation_id < 0) <> (account = 'test key')
    """,
    "{public_id} is queued, but nothing is waiting to send it.": """
        SELECT public_id FROM messages WHERE state = 'queued'
            AND NOT EXISTS (SELECT 1 FROM outbox WHERE subject = public_id AND lane = 'sms')
    """,
    "Delivery {id} of {public_id} is queued, but nothing is waiting to send it.": f"""
        SELECT d.id, n.public_id FROM deliveries d JOIN notifications n ON n.id = d.notification_id
        WHERE d.state = 'queued' AND CASE
            WHEN d.in_reserve THEN NOT EXISTS (SELECT 1 FROM deliveries e
                WHERE e.notification_id = d.notification_id AND e.position = d.position
                    AND NOT e.in_reserve AND NOT e.timed_out
                    AND (e.state = 'queued' OR e.awaited_until IS NOT NULL))
            WHEN NOT d.begun THEN n.public_id NOT IN ({_FIRST_OF_TWO} WHERE lane = 'notifications')
            WHEN d.leg IS NULL THEN NOT EXISTS (SELECT 1 FROM outbox
                WHERE subject = CAST(d.id AS TEXT) AND lane LIKE 'channel%')
            WHEN EXISTS (SELECT 1 FROM messages WHERE public_id = d.leg AND state = 'queued')
                OR EXISTS (SELECT 1 FROM emails WHERE public_id = d.leg AND finished_at IS NULL)
                THEN false
            ELSE CAST(d.id AS TEXT) NOT IN ({_FIRST_OF_THREE} WHERE lane = 'legs')
        END
    """,
    "Delivery {id} is awaited, but no timer will end the wait.": f"""
        SELECT id FROM deliveries WHERE awaited_until IS NOT NULL AND CAST(id AS TEXT) NOT IN (
            {_FIRST_OF_THREE} WHERE lane = 'legs' AND subject LIKE '%overdue'
        )
    """,
    "Version {version} of the template {code} is wrongly in use, or wrongly out of use.": """
        SELECT code, version FROM templates t WHERE in_use <> (NOT is_removal AND NOT EXISTS (
            SELECT 1 FROM templates later WHERE later.code = t.code
                AND later.product_id = t.product_id AND later.version > t.version
        ))
    """,
    "{public_id} names a version of the template {template} that does not exist.": """
        SELECT public_id, template FROM messages m WHERE template_version IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM templates t
                WHERE t.code = m.template AND t.version = m.template_version
                    AND t.product_id = CASE WHEN m.own_template THEN m.product_id ELSE 0 END)
    """,
    "The inbox of {own_id} counts {unread} unread, and that is not so.": """
        SELECT own_id, unread FROM inboxes WHERE unread <>
            (SELECT count(*) FROM inbox_items WHERE inbox_id = inboxes.id AND read_at IS NULL)
    """,
    "{subject} is no longer queued, but its outbox row, with any secret words, remains.": """
        SELECT subject FROM outbox WHERE lane = 'sms'
            AND NOT EXISTS (SELECT 1 FROM messages WHERE public_id = subject AND state = 'queued')
    """,
    "The e-mail recipient {public_id} is queued, but nothing is waiting to send to it.": """
        SELECT public_id FROM email_recipients WHERE state = 'queued'
            AND NOT EXISTS (SELECT 1 FROM outbox WHERE subject = public_id)
    """,
    "The shared body {id} has outlived its e-mails.": """
        SELECT id FROM email_bodies b WHERE NOT EXISTS (SELECT 1 FROM emails WHERE body_id = b.id)
    """,
    "The attachment {file_id} of {public_id} is {size} bytes, but {stored} are stored.": f"""
        SELECT * FROM (
            SELECT DISTINCT public_id, file_id, size, (
                SELECT coalesce(sum(length(encrypted) - {_TAG_BYTES}), 0)
                FROM attachment_pieces p WHERE p.file_id = named.file_id
            ) AS stored FROM (
                SELECT public_id, file_id FROM email_attachments
                JOIN emails ON emails.id = email_id WHERE file_id IS NOT NULL
                UNION ALL
                SELECT public_id, file_id FROM notification_attachments
                JOIN notifications n ON n.id = notification_id WHERE file_id IS NOT NULL
            ) AS named JOIN attachment_files ON attachment_files.id = named.file_id
        ) AS both_sides WHERE size <> stored
    """,
    "The secret values of {public_id} have outlived its deliveries.": """
        SELECT public_id FROM notifications WHERE sealed_values IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM deliveries WHERE notification_id = notifications.id AND state = 'queued'
        ) AND id NOT IN (SELECT notification_id FROM deliveries WHERE awaited_until IS NOT NULL)
    """,
    "Delivery {id} is no longer queued, but its secret values remain.": """
        SELECT id FROM deliveries d WHERE sealed_values IS NOT NULL AND state <> 'queued'
            AND NOT (in_reserve AND EXISTS (SELECT 1 FROM deliveries e
                WHERE e.notification_id = d.notification_id AND e.position = d.position
                    AND e.awaited_until IS NOT NULL))
    """,
    "The secret words for {subject} have outlived its e-mail.": """
        SELECT subject FROM outbox JOIN email_recipients ON public_id = subject
        WHERE state <> 'queued' AND secret IS NOT NULL
    """,
}


def faults() -> Iterator[str]:
    for sentence, query in _PROOFS.items():
        for row in run(text(f"{query} LIMIT {MOST_NAMED}")).mappings().all():
            yield sentence.format_map(row)
