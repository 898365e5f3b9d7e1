pytest_plugins = ["nuntius.client.testing"]
