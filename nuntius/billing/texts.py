"""Where the credit stands, and where it went."""

from flask import Response, request

from nuntius.billing import outlook, statement
from nuntius.billing.routing import door, organisation, route
from nuntius.payments import records
from nuntius.web import exports, render
from nuntius.web.rendering import go_to


@route("/", get="member")
def home() -> Response:
    return go_to(door.home())


@route("/texts", get="member")
def texts() -> Response:
    return render(
        "billing/texts.html",
        outlook=outlook.of(organisation()),
        open_payments=records.still_open(organisation()),
        page=statement.page(organisation(), request.args.get("cursor")),
    )


@route("/texts/statement.csv", get="member")
def export_statement() -> Response:
    lines = statement.every_line(organisation().id)
    return exports.download(f"statement-{organisation().name}.csv", statement.EXPORTED, lines)


@route("/texts/bulk/<id:public_id>", get="member")
def bulk_send(public_id: str) -> Response:
    batch = statement.bulk_send(organisation(), public_id)
    page = statement.texts_of(batch, request.args.get("cursor"))
    return render("billing/bulk_send.html", batch=batch, cost=statement.cost_of(batch), page=page)
