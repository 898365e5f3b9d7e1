"""How a driver's name is written for people."""

_SPELT = {"africastalking": "Africa's Talking", "mnotify": "mNotify", "smpp": "SMPP"}


def title_of(driver: str) -> str:
    return _SPELT.get(driver) or driver.title()
