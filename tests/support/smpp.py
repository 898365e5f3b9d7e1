"""What the tests of SMPP accounts share."""

LONG = "Fees are due on Friday. " * 13 + "Thank you"  # three segments


def account(service):
    return next(it for it in service.run("provider", "list") if it["name"] == "smpp")
