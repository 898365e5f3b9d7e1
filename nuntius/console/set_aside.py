"""Work that raised an error and was set aside, and trying it again."""

from typing import Annotated

from flask import Response
from pydantic import Field

from nuntius.console.routing import actor, route
from nuntius.fields import Input
from nuntius.outbox import set_aside
from nuntius.reporting import set_aside_log
from nuntius.web import redirect_to, render
from nuntius.web.formats import counted
from nuntius.web.forms import Form, NumberField

MOST_SHOWN = 100


class Retry(Form):
    row = NumberField()


class _Which(Input):
    row: Annotated[int, Field(ge=1, lt=2**63)] | None = None  # None: all of them


@route("/set-aside", get="staff")
def work_set_aside() -> Response:
    entries, total = set_aside_log.oldest(MOST_SHOWN), set_aside.count()
    return render("console/channels/set_aside.html", entries=entries, total=total)


@route("/set-aside/retry", post="admin")
def retry_set_aside() -> Response:
    retried = set_aside.retry(actor(), Retry().read(_Which).row)
    said = f"{counted(retried, 'item')} will be tried again." if retried else "It has gone already."
    return redirect_to(".work_set_aside", said)
