"""Who is who: products, organisations, servers and keys, settings, and the audit log."""
