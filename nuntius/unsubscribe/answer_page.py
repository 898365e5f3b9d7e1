"""`/a/<code>`: an appointment's time, with Confirm and Cancel."""

from zoneinfo import ZoneInfo

from flask import Response, abort, request
from werkzeug.wrappers import Response as Redirect

from nuntius.errors import Conflict
from nuntius.reminders import answers
from nuntius.reminders.answers import Question
from nuntius.reminders.appointments import Choice
from nuntius.unsubscribe import pages

blueprint = pages.blueprint("answer", "/a")

_CHOICES: dict[str, Choice] = {"confirmed": "confirmed", "cancelled": "cancelled"}


@blueprint.get("/<path:tapped>")
def look(tapped: str) -> Response:
    question = _admitted(tapped)
    return pages.show(
        "answer",
        organisation=question.organisation,
        code=question.code,
        question=question,
        starts_at=question.starts_at.astimezone(ZoneInfo(question.zone)),
        done=request.args.get("done"),
    )


@blueprint.post("/<path:tapped>")
def answer(tapped: str) -> Redirect:
    code = _admitted(tapped).code
    choice = _CHOICES.get(request.form.get("answer", "")) or abort(400)
    try:
        answers.answer_by_link(code, choice, seen=request.form.get("seen", ""))
    except Conflict:
        return pages.to_outcome(code, "refused")
    return pages.to_outcome(code, "answered")


def _admitted(tapped: str) -> Question:
    question = answers.question_for(tapped)
    pages.admit(question.code, question.locale)
    return question
