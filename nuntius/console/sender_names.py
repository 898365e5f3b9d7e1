"""The queue of names at each provider, and what each provider decides."""

from flask import Response
from wtforms import BooleanField, RadioField, SelectField, StringField

from nuntius.console.routing import actor, route
from nuntius.errors import Conflict, Invalid
from nuntius.fields import Input, Line
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.reporting import name_log
from nuntius.sms import providers
from nuntius.sms.senders import following, sender_requests
from nuntius.sms.senders.sender_names import SenderName
from nuntius.web import redirect_to, render
from nuntius.web.forms import REQUIRED, Form, options

_NAME = "/sender-name/<int(max=1000000000):id_>"
_ASKED = "asked"


class ReplaceField(BooleanField):
    """Its value is the name in use, so a tick agrees to replace that name and no other."""

    live: str | None = None

    def offer(self, account: str, name: str, client: Organisation | None) -> None:
        if (live := sender_requests.in_use(account, client)) not in {None, name}:
            self.live, self.label.text = live, f"Replace “{live}”, which is in use"
            self.data, self.render_kw = self.raw_data == [live], {"value": live}

    def require_agreement(self) -> None:
        if self.live and not self.data:
            raise Invalid((self.name, "Tick the box to confirm."))


class RegisteredForm(Form):
    replace = ReplaceField()


class NameForm(RegisteredForm):
    client = SelectField("Whose name", default="")
    name = StringField(
        "Name", REQUIRED, description="3 to 11 letters, digits or spaces, starting with a letter."
    )
    provider = RadioField("Where it stands", REQUIRED)


class RefusalForm(Form):
    reason = StringField("The provider’s reason", REQUIRED)


class _Refusal(Input):
    reason: Line


@route("/sender-names", get="staff")
def sender_names() -> Response:
    names = name_log.in_play()
    return render(
        "console/senders/list.html",
        names=names,
        providers=providers.connected(),
        followed=following.accounts(),
    )


@route("/sender-names/new", get="admin", post="admin")
def new_sender_name() -> Response:
    form, clients = NameForm(), {each.public_id: each for each in organisations.every()}
    form.client.choices = options({"": "The company’s own"} | organisations.labels())
    form.provider.choices = options(
        {name: f"{it.title} has registered it" for name, it in providers.connected().items()}
        | {_ASKED: "The client asks for it: queue it at every account"}
    )
    if form.validate_on_submit():
        with form.refusals():
            client, name = clients.get(form.client.data), (form.name.data or "").strip()
            if form.provider.data != _ASKED:
                form.replace.offer(form.provider.data, name, client)
                form.replace.require_agreement()
                sender_requests.enter(form.provider.data, name, client, "registered", actor())
                return redirect_to(".sender_names", "The name is registered, and in use.")
            if client is None:
                raise Invalid(("provider", "Record the company’s name once it is registered."))
            if not sender_requests.request(client.id, name, actor()):
                raise Invalid(("name", "It is already waiting or in use at every account."))
            return redirect_to(".sender_names", "The name is asked for at every account.")
    return render("console/senders/new.html", form=form)


@route(f"{_NAME}/submitted", post="admin")
def submit_sender_name(id_: int) -> Response:
    name = _still_wanted(id_)
    sender_requests.enter(name.provider, name.name, name.organisation, "submitted", actor())
    return redirect_to(".sender_names", f"“{name.name}” is recorded as submitted.")


@route(f"{_NAME}/registered", get="admin", post="admin")
def register_sender_name(id_: int) -> Response:
    name, form = _still_wanted(id_), RegisteredForm()
    which = (name.provider, name.name, name.organisation)
    form.replace.offer(*which)
    if form.validate_on_submit():
        with form.refusals():
            form.replace.require_agreement()
            sender_requests.enter(*which, "registered", actor())
            return redirect_to(".sender_names", f"“{name.name}” is registered, and in use.")
    return render("console/senders/register.html", form=form, name=name)


@route(f"{_NAME}/refused", get="admin", post="admin")
def refuse_sender_name(id_: int) -> Response:
    name, form = _still_wanted(id_), RefusalForm()
    if name.state == "registered":
        raise Conflict(f"“{name.name}” has been registered since that page was opened.")
    if form.validate_on_submit():
        with form.refusals():
            reason = form.read(_Refusal).reason
            sender_requests.enter(
                name.provider, name.name, name.organisation, "refused", actor(), reason
            )
            return redirect_to(".sender_names", f"“{name.name}” is recorded as refused.")
    return render("console/senders/refuse.html", form=form, name=name)


def _still_wanted(id_: int) -> SenderName:
    """Refuse a name that was withdrawn or replaced after the page was opened."""
    name = name_log.find(id_)
    if name.state in {"withdrawn", "replaced"}:
        raise Conflict(f"“{name.name}” has been {name.state} since that page was opened.")
    return name
