"""After a bulk send has stopped: sending to those it did not reach, or giving their cost back."""

from flask import Response, request

from nuntius import clock
from nuntius.console import traffic
from nuntius.console.messages import ResendForm
from nuntius.console.routing import actor, route
from nuntius.errors import Conflict
from nuntius.reporting import bulk_log, origins, text_log
from nuntius.sms.bulk import follow_ups, uploads, waiving
from nuntius.sms.bulk.follow_ups import Plan, Whom
from nuntius.sms.wording.composing import ByStaff
from nuntius.web import redirect_to, render
from nuntius.web.formats import counted
from nuntius.web.forms import Form


@route("/bulk/<id:public_id>/retry", get="admin", post="admin")
def retry_bulk_send(public_id: str) -> Response:
    return _follow_up(public_id, "missed")


@route("/bulk/<id:public_id>/finish", get="admin", post="admin")
def finish_bulk_send(public_id: str) -> Response:
    return _follow_up(public_id, "rest")


@route("/bulk/<id:public_id>/resend", get="admin", post="admin")
def resend_unknown_texts(public_id: str) -> Response:
    return _follow_up(public_id, "unknown")


def _follow_up(public_id: str, whom: Whom) -> Response:
    batch, form = traffic.marked(bulk_log.find(public_id)), ResendForm()
    author = uploads.by_staff(batch.organisation_id, batch.product_id, actor())
    plan = follow_ups.plan(author.client, batch, whom)
    why_not, credits = _why_not(author, plan), plan.credits(author.client)
    if form.validate_on_submit():
        with form.refusals():
            if why_not:
                raise Conflict(why_not)
            if credits > _quoted():
                raise Conflict("It now costs more than the page showed. Check, and try again.")
            if whom == "unknown" and not form.may_arrive_twice.data:
                raise Conflict("They may have arrived. Confirm that they may arrive twice.")
            return redirect_to(".bulk_send", public_id=follow_ups.send(author, plan).public_id)
    return render(
        "console/bulk/follow_up.html",
        plan=plan,
        credits=credits,
        form=form,
        client=author.client,
        why_not=why_not,
        is_due=batch.due_at <= clock.now(),
        first_text=text_log.find(plan.texts[0].public_id) if plan.texts else None,
    )


def _quoted() -> int:
    """The credits that the page quoted. The real cost may have risen since."""
    return request.form.get("quoted", 0, type=int)


def _why_not(author: ByStaff, plan: Plan) -> str | None:
    try:
        follow_ups.check(author, plan)
    except Conflict as refusal:
        return str(refusal)
    turned_down = follow_ups.would_be_turned_down(author.client, plan)
    return turned_down.detail if turned_down else None


@route("/bulk/<id:public_id>/give-back", get="admin", post="admin")
def give_back_unknown_texts(public_id: str) -> Response:
    batch, form = traffic.marked(bulk_log.find(public_id)), Form()
    if form.validate_on_submit():
        with form.refusals():
            credits = counted(waiving.waive(batch, actor(), at_most=_quoted()), "credit")
            return redirect_to(".bulk_send", f"Given back: {credits}.", public_id=public_id)
    client = origins.origin_of(batch).client
    costs = waiving.costs(batch)
    return render("console/bulk/give_back.html", batch=batch, form=form, client=client, costs=costs)
