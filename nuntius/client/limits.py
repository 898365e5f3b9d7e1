"""Limits that both sides use. The client does not import `checks`, nor the server the client."""

MOST_BODY_BYTES = 25 * 1024 * 1024  # of a request that may hold attachments
