"""Two months of a busy Service, written straight into its tables. The books still hold."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from sqlalchemy import Column, Date, Integer, MetaData, Table, Text, insert, select, text

from bench.harness import paying_client
from nuntius.database import db, run, transaction
from nuntius.database.schema import UtcDateTime
from nuntius.identity.organisations import Organisation
from nuntius.reporting import text_counts

DAYS, CLIENTS, TEXTS_A_RUN, EMAILS_A_RUN = 60, 20, 500, 50

# A run is one bulk send or, one time in ten, as many single texts. Each has an e-mail too.
_RUNS = Table(
    "runs",
    MetaData(),
    *(Column("id", Integer), Column("organisation_id", Integer), Column("batch_id", Integer)),
    *(Column("at", UtcDateTime), Column("day", Date), Column("month", Text)),
    Column("lot_id", Integer),
    prefixes=["TEMPORARY"],
)
_PLACES = f"""WITH RECURSIVE places (n) AS (
    SELECT 0 UNION ALL SELECT n + 1 FROM places WHERE n + 1 < {TEXTS_A_RUN}
)"""
_SHARES = {"undelivered": 20, "failed": 5, "sent": 4, "unknown": 1}  # of each run
_DELIVERED = TEXTS_A_RUN - sum(_SHARES.values())
_STATE = "CASE {} ELSE 'delivered' END".format(
    " ".join(
        f"WHEN n < {sum(list(_SHARES.values())[: place + 1])} THEN '{state}'"
        for place, state in enumerate(_SHARES)
    )
)
# Of texts that each used one credit of one lot, or none.
BOOKS = r"""
    INSERT INTO text_books (month, organisation_id, product_id, account, country, category,
        currency, lot_id, texts, segments, cost, credits)
    SELECT booked_in, organisation_id, coalesce(product_id, 0), provider, country,
        CASE WHEN state = 'unknown' THEN state WHEN kind IN ('code', 'resend') THEN kind
            WHEN paid_from = 'credit' THEN 'sold' ELSE paid_from END,
        cost_currency, CAST(coalesce(replace(lots, '\:1', ''), '0') AS BIGINT),
        count(*), sum(segments), sum(cost), count(lots)
    FROM messages WHERE booked_in IS NOT NULL GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
"""
# Each client has one server, numbered as it is, and one lot of credit.
_STATEMENTS = [
    f"""INSERT INTO batches (public_id, organisation_id, title, duplicates, total, queued,
            cancelled, delivered, {", ".join(_SHARES)}, created_at, due_at, finished_at)
        SELECT 'bat_' || id, organisation_id, 'Fees', 0, {TEXTS_A_RUN}, 0,
            0, {_DELIVERED}, {", ".join(map(str, _SHARES.values()))}, at, at, at
        FROM runs WHERE id % 10 <> 0 ORDER BY id""",
    "UPDATE runs SET batch_id = (SELECT id FROM batches WHERE public_id = 'bat_' || runs.id)",
    """UPDATE runs
        SET lot_id = (SELECT id FROM credit_lots WHERE organisation_id = runs.organisation_id)""",
    rf"""{_PLACES}
        INSERT INTO messages (public_id, organisation_id, server_id, batch_id, kind, correlation_id,
            recipient, title, text, held_secret, segments, month, paid_from, state, reason,
            provider, provider_id, sender, created_at, due_at, handed_at, settled_at, used_on,
            credits, country, cost, cost_currency, booked_in, lots)
        SELECT 'msg_' || serial, organisation_id, organisation_id, batch_id,
            CASE WHEN batch_id IS NULL THEN 'single' ELSE 'bulk' END, 'req_' || id,
            '+233244' || (100000 + serial % 50000), 'Fees',
            'Dear parent, the fees of GHS 450.00 for this term are due on Monday. Thank you.',
            false, 1, month, 'credit', state,
            CASE state WHEN 'failed' THEN 'refused' WHEN 'undelivered' THEN 'expired' END,
            'twilio', 'SM' || serial, 'Acme', at, at, at,
            CASE WHEN state NOT IN ('sent', 'unknown') THEN at END,
            CASE WHEN state NOT IN ('failed', 'unknown') THEN day END, 1, 'GH',
            CASE WHEN state <> 'failed' THEN 32000 END, CASE WHEN state <> 'failed' THEN 'GHS' END,
            CASE WHEN state <> 'failed' THEN month END,
            CASE WHEN state <> 'failed' THEN lot_id || '\:1' END
        FROM (
            SELECT runs.*, 10000000 + id * {TEXTS_A_RUN} + n AS serial, {_STATE} AS state
            FROM runs, places
        ) AS texts ORDER BY serial""",
    """INSERT INTO ledger (organisation_id, kind, amount, balance_after, message, at)
        SELECT organisation_id, kind, amount,
            credit + sum(amount) OVER (PARTITION BY organisation_id ORDER BY id, amount),
            public_id, created_at
        FROM (
            SELECT id, organisation_id, public_id, created_at, 'spent' AS kind, -1 AS amount
            FROM messages
            UNION ALL
            SELECT id, organisation_id, public_id, created_at, 'given_back', 1
            FROM messages WHERE state = 'failed'
        ) AS lines JOIN balances USING (organisation_id) ORDER BY organisation_id, id, amount""",
    """UPDATE balances SET credit = (
        SELECT sum(amount) FROM ledger WHERE organisation_id = balances.organisation_id)""",
    BOOKS,
    """UPDATE credit_lots SET unused = (
        SELECT credit FROM balances WHERE organisation_id = credit_lots.organisation_id)""",
    f"""INSERT INTO monthly_counts (organisation_id, month, texts)
        SELECT organisation_id, month, count(*) * {TEXTS_A_RUN - _SHARES["failed"]}
        FROM runs GROUP BY organisation_id, month""",
    """INSERT INTO text_usage (organisation_id, day, product_id, company_paid, texts, segments,
            credits)
        SELECT organisation_id, used_on, 0, false, count(*), count(*), count(*)
        FROM messages WHERE used_on IS NOT NULL GROUP BY organisation_id, used_on""",
    """INSERT INTO emails (public_id, organisation_id, kind, from_name, subject, html, text,
            created_at, finished_at)
        SELECT 'pem_' || id, organisation_id, 'announcement', 'A school', 'This week',
            '<p>Sports day is on Friday.</p>', 'Sports day is on Friday.', at, at
        FROM runs ORDER BY id""",
    f"""{_PLACES}
        INSERT INTO email_recipients (public_id, email_id, address, state, at)
        SELECT public_id || '_' || n, id, 'parent' || n || '@example.com',
            CASE n WHEN 0 THEN 'bounced' ELSE 'sent' END, created_at
        FROM emails, places WHERE n < {EMAILS_A_RUN} ORDER BY id, n""",
]
# Every send of texts came with an idempotency key, in no order.
_KEYS = """
    INSERT INTO idempotency_keys (server_id, organisation_id, key, fingerprint, record)
    SELECT organisation_id, organisation_id, {random}, {random} || {random}, public_id
    FROM (
        SELECT organisation_id, public_id FROM messages WHERE batch_id IS NULL
        UNION ALL SELECT organisation_id, public_id FROM batches
    ) AS sends
"""
_RANDOM = {"sqlite": "lower(hex(randomblob(16)))", "postgresql": "md5(CAST(random() AS text))"}


def write(service, texts):
    """Gives the first client, who has sent half of them."""
    first, *_ = [paying_client(service, f"School {n + 1}") for n in range(CLIENTS)]
    with service.app.app_context():
        with behind_the_doors():
            _RUNS.create(db.session.connection())
            run(insert(_RUNS), list(_runs(texts // TEXTS_A_RUN)))
            for statement in _STATEMENTS:
                run(text(statement))
            run(text(_KEYS.format(random=_RANDOM[db.engine.dialect.name])))
        text_counts.add_those_settled()
    return first


@contextmanager
def behind_the_doors():
    """A transaction for writing rows in bulk."""
    postgresql = db.engine.dialect.name == "postgresql"
    with transaction():
        if postgresql:  # checking each row's foreign keys would be half of the wait
            run(text("SET LOCAL session_replication_role = replica"))
            run(text("SET LOCAL enable_seqscan = on; SET LOCAL work_mem = '256MB'"))
        else:  # so that the indexes' busy pages stay in memory
            run(text("PRAGMA cache_size = -262144"))
        yield
    if postgresql:
        run(text("ANALYZE"))  # as autovacuum would have by now
    else:
        run(text("PRAGMA cache_size = -2000"))  # SQLite's default


def _runs(count):
    clients = run(select(Organisation.id).order_by(Organisation.id)).scalars().all()
    start = datetime.now(UTC) - timedelta(days=DAYS, hours=1)
    for n in range(count):
        at = start + timedelta(days=DAYS) * (n + 1) / count
        client = clients[0] if n % 2 else clients[n // 2 % CLIENTS]
        day = {"at": at, "day": at.date(), "month": f"{at:%Y-%m}"}
        yield {"id": n, "organisation_id": client, **day}
