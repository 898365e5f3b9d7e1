"""Text drivers."""

from nuntius.providers.sms.registry import driver_class, driver_names

__all__ = ["driver_class", "driver_names"]
