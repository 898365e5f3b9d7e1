from tests.support.margin import in_march, selling  # noqa: F401  (fixtures)
from tests.support.members import bursar, paystack  # noqa: F401
from tests.support.staff import admin  # noqa: F401
