"""Trying a text provider's account with one real text, and watching how that goes."""

from contextlib import suppress

from flask import Response
from pydantic_core import to_json
from wtforms import TelField

from nuntius.console.routing import actor, route
from nuntius.content.numbers import country_name
from nuntius.errors import TooMany
from nuntius.sms import providers
from nuntius.sms.trials import following, records, starting
from nuntius.web import is_partial, redirect_to, render
from nuntius.web.forms import REQUIRED, Form

TRIALS_LISTED = 10


class TrialForm(Form):
    number = TelField(
        "Mobile number",
        REQUIRED,
        description="A phone that you can see. Only its last four digits are kept.",
        render_kw={"autocomplete": "tel"},
    )


@route("/provider/<id:name>/try", get="admin", post="admin")
def try_provider(name: str) -> Response:
    account, form = starting.triable(name), TrialForm()
    if form.validate_on_submit():
        with form.refusals():
            trial = starting.start(name, form.number.data or "", starting.USUAL_WAIT, actor())
            return redirect_to(".trial", public_id=trial.public_id)
    return render(
        "console/trials/new.html",
        form=form,
        account=account,
        sender=starting.sender_for(account),
        wording=starting.wording_for(account),
        trials=records.latest(account.name, TRIALS_LISTED),
    )


@route("/trial/<id:public_id>", get="staff")
def trial(public_id: str) -> Response:
    with suppress(TooMany):  # there is no room for its look-up now, and the page will ask again
        following.advance(public_id)
    found = records.find(public_id)
    account = providers.ever_connected()[found.account]
    return render(
        "console/trials/_steps.html" if is_partial() else "console/trials/trial.html",
        trial=found,
        account=account,
        is_current=found.setup == records.setup_of(account),
        titles=records.TITLES,
        country=country_name(found.country),
        record=to_json(records.for_a_maintainer(found), indent=2).decode(),
    )
