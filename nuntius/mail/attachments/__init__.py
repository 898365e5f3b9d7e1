"""E-mails' attachments: their bytes, their names, and loading them to be sent."""
