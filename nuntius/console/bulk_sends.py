"""Watching bulk sends, and pausing, resuming or cancelling one."""

from flask import Response, flash, request

from nuntius import clock
from nuntius.console import traffic
from nuntius.console.routing import actor, route
from nuntius.errors import Conflict
from nuntius.identity import organisations
from nuntius.reporting import bulk_log, origins
from nuntius.reporting.scope import Scope
from nuntius.sms.bulk import bulk_sends as sends
from nuntius.sms.bulk import pausing, skipped, uploads, waiving
from nuntius.web import is_partial, redirect_to, render
from nuntius.web.formats import counted
from nuntius.web.forms import Form


@route("/bulk", get="staff")
def bulk_sends() -> Response:
    client = organisations.find(named) if (named := request.args.get("client")) else None
    scope = Scope(client.id if client else None, is_test=traffic.is_test())
    page = bulk_log.page(scope, request.args.get("cursor"))
    return render(
        "console/bulk/_list.html" if is_partial() else "console/bulk/list.html",
        page=page,
        client=client,
        clients=origins.clients_of(page.data),
        progress=bulk_log.progress_of(page.data),
        watching=any(map(bulk_log.is_worth_watching, page.data)),
    )


@route("/bulk/<id:public_id>", get="staff")
def bulk_send(public_id: str) -> Response:
    batch = traffic.marked(bulk_log.find(public_id))
    misses, cost = bulk_log.breakdown(batch)
    return render(
        "console/bulk/_send.html" if is_partial() else "console/bulk/send.html",
        batch=batch,
        origin=origins.origin_of(batch),
        progress=bulk_log.progress_of([batch]).get(batch.id),
        misses=misses,
        upload=None if is_partial() else uploads.with_rows_left_out(public_id),
        skipped=skipped.kept_for(batch),
        cost=cost,
        left=bulk_log.left_to_follow_up(batch),
        to_give_back=len(waiving.costs(batch)) if batch.unknown else 0,
        follow_ups=bulk_log.follow_ups_of(batch),
        first_text=bulk_log.first_text(batch),
        staff=bulk_log.staff_actions(batch),
        watching=bulk_log.is_worth_watching(batch),
    )


@route("/bulk/<id:public_id>/pause", post="admin")
def pause_bulk_send(public_id: str) -> Response:
    try:
        pausing.pause(bulk_log.find(public_id), actor())
    except Conflict as too_late:
        flash(str(too_late), "warn")
    return redirect_to(".bulk_send", public_id=public_id)


@route("/bulk/<id:public_id>/resume", get="admin", post="admin")
def resume_bulk_send(public_id: str) -> Response:
    batch, form = traffic.marked(bulk_log.find(public_id)), Form()
    if form.validate_on_submit():
        with form.refusals():
            pausing.resume(batch, actor())
            return redirect_to(".bulk_send", public_id=public_id)
    return render(
        "console/bulk/resume.html",
        batch=batch,
        form=form,
        client=origins.origin_of(batch).client,
        first_text=bulk_log.first_text(batch),
        is_due=batch.due_at <= clock.now(),
    )


@route("/bulk/<id:public_id>/cancel", get="admin", post="admin")
def cancel_bulk_send(public_id: str) -> Response:
    batch, form = traffic.marked(bulk_log.find(public_id)), Form()
    if not form.validate_on_submit():
        return render("console/bulk/cancel.html", batch=batch, form=form)
    try:
        stopped = counted(sends.cancel(batch, actor()).cancelled, "text")
        flash(f"Cancelled: {stopped} will not go, and any charge is given back.", "good")
    except Conflict as too_late:
        flash(str(too_late), "warn")
    return redirect_to(".bulk_send", public_id=public_id)
