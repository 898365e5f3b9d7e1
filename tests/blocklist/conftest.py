from tests.support.mail import school, smtp, spare  # noqa: F401  (fixtures)
