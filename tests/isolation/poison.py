"""Damaging stored rows by hand. Each function gives another that puts the row right."""

from nuntius.vault import vault


def damage(service, table, column, value, where="true"):
    """Change one row, which must be the only one that fits."""
    [(before,)] = service.sql(f"SELECT CAST({column} AS TEXT) FROM {table} WHERE {where}")
    update = f"UPDATE {table} SET {column} = :value WHERE"
    service.sql(f"{update} {where}", value=value)
    is_damaged = f"CAST({column} AS TEXT) = :damage"
    return lambda: service.sql(f"{update} {is_damaged}", value=before, damage=value)


def of_waiting_text(service, where="true"):
    """Its secret words can be unsealed, but not read."""
    with service.app.app_context():
        return damage(service, "outbox", "secret", vault().seal("no JSON"), where)


def of_email_values(service):
    on_table = " ON emails" if "NUNTIUS_REDIS_URL" in service.environment else ""
    service.sql(f"DROP TRIGGER emails_body_fixed{on_table}")
    return damage(service, "emails", "filling", "{")


def of_recipient_values(service):
    return damage(service, "notification_recipients", "values_json", "{")


def of_event(service):
    return damage(service, "webhook_deliveries", "public_id", "no event's ID")


def of_endpoint(service):
    """What a server listens for is read whenever one of its outcomes is recorded."""
    return damage(service, "webhook_endpoints", "events", "7")
