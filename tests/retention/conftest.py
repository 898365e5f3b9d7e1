from tests.support.mail import school, smtp  # noqa: F401  (fixtures)
