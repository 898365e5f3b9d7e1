"""Drivers for outside services: values in, values out, no database and no Flask."""
