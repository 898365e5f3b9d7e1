"""Who is in the demo: two products, four clients, their wording, and drivers that send nothing."""

from dataclasses import dataclass

from nuntius import callers, settings
from nuntius.callers import Acting
from nuntius.cli.demo import accounts
from nuntius.credit import ledger
from nuntius.credit.ledger import Adjustment
from nuntius.database import db, transaction
from nuntius.fields import checked
from nuntius.identity import members, organisations, people, products, servers
from nuntius.identity.members import NewMember
from nuntius.identity.organisations import NewOrganisation, Terms
from nuntius.identity.products import NewProduct, Product
from nuntius.identity.servers import NewServer
from nuntius.mail import connecting as mail_connecting
from nuntius.payments import buying, decisions, gateways, packs
from nuntius.payments.packs import NewPack
from nuntius.sms.senders import sender_requests
from nuntius.sms.wording import template_changes
from nuntius.sms.wording.template_changes import TemplateChange

ACTOR = "demo"
MAILER = "files"
MEMBER = "bursar@example.com"  # of the first school
GIVEN_NAMES = ["Kofi", "Esi", "Yaw", "Abena", "Kwame", "Akosua", "Kojo", "Efua", "Kwesi", "Adwoa"]
FAMILY_NAMES = ["Owusu", "Mensah", "Asante", "Addo", "Tetteh", "Appiah", "Quaye", "Darko"]
SCHOOL_MAIL = [
    (
        "This week at school",
        "Dear parent,\nSports day is on **Friday**. Please pack a water bottle.",
    ),
    ("Reports are ready", "Dear parent,\nYour child's report is ready on the parents' portal."),
    ("Trip to Kakum", "Dear parent,\nPlease return the consent form by **Wednesday**."),
]
CLINIC_MAIL = [("Your receipt", "Thank you for your visit. Your receipt is in your account.")]

_PRICES = {1000: 60_00, 5000: 275_00, 20_000: 1000_00}
_WORDING = {
    "fees_due": "Dear parent, {pupil}'s fees of GHS {amount} are due on Monday. Thank you.",
    "parents_meeting": "Dear parent of {pupil}, the PTA meets on Saturday at 10:00 in the hall.",
    "results_ready": "{pupil}'s results are ready. Collect them from the office by Friday.",
    "appointment": "A reminder of your appointment tomorrow at {time}. Call us to change it.",
}
_REWORDED = TemplateChange(
    code="results_ready", text="{pupil}'s results are ready. Please collect them by Friday."
)
_CLINICS_OWN = TemplateChange(
    code="appointment", text="See you at the clinic tomorrow at {time}. Bring your NHIS card."
)


@dataclass(frozen=True)
class Cast:
    schools: list[Acting]
    clinic: Acting


@transaction()
def set_up() -> Cast:
    accounts.set_up(ACTOR)
    mailer = mail_connecting.Connection(name=MAILER, monthly_quota=3000)
    mail_connecting.connect("log", mailer, ACTOR)
    settings.change("notify.charge_texts", True, None, ACTOR)
    settings.change("mail.from", "nuntius@example.com", None, ACTOR)
    settings.change("alerts.to", "admin@example.com", None, ACTOR)
    _open_shop()
    for code, text in _WORDING.items():
        template_changes.save(TemplateChange(code=code, text=text), ACTOR)
    school, clinic = _Desk("school", "School Desk"), _Desk("clinic", "Clinic Desk")
    template_changes.save(_REWORDED, ACTOR)
    template_changes.save(_CLINICS_OWN, ACTOR, products.find("clinic"))
    schools = [
        school.add("Odumase Hill School", "Odumase", MEMBER, allowance=500, price="70"),
        school.add(
            "St Monica's Academy", "St Monicas", "st.monicas@example.com", allowance=500, price=None
        ),
        school.add(
            "Tema Ridge Preparatory", None, "tema.ridge@example.com", allowance=200, price="65"
        ),
    ]
    patients = clinic.add(
        "Adenta Family Clinic", "AdentaCare", "adenta@example.com", allowance=300, price="70"
    )
    return Cast(schools, patients)


def _open_shop() -> None:
    seller = "Nuntius Demo Ltd\n12 Example Road, Accra\nTIN C0000000000"
    how_to_pay = "Example Bank, Accra\nNuntius Demo Ltd\nAccount 0000 0000 0000"
    settings.change("billing.seller", seller, None, ACTOR)
    settings.change("billing.how_to_pay", how_to_pay, None, ACTOR)
    settings.change("billing.taxes", "VAT 15%, NHIL 2.5%, GETFund 2.5%", None, ACTOR)
    gateways.connect(gateways.PRETEND, gateways.Connection(), ACTOR)
    for credits, price in _PRICES.items():
        packs.add(NewPack(credits=credits, price=price, currency="GHS"), ACTOR)


def buy_credit(acting: Acting, credits: int, *, paid: bool) -> None:
    """By bank transfer. Call it outside any transaction."""
    client = organisations.find(acting.client.public_id)
    buyer = people.found_or_added(members.of(client)[0].email)
    pack = next(each for each in packs.on_sale() if each.credits == credits)
    payment = buying.start(client, buyer, pack.public_id, gateways.MANUAL)
    if paid:
        seen = decisions.Confirmation(note="On the bank statement")
        decisions.confirm(payment.reference, seen, ACTOR)


def ask_for_a_name(cast: Cast) -> None:
    school = cast.schools[-1]
    sender_requests.request(school.client.id, "Tema Ridge", school.caller.public_id)


class _Desk:
    """A product, with its server."""

    def __init__(self, code: str, name: str) -> None:
        new = NewProduct(code=code, name=name, domain=f"{code}.example")
        self._product: Product = products.add(new, ACTOR)
        self._key = servers.add(NewServer(name=f"{name} production"), self._product, (), ACTOR)
        servers.allow_finished_text(self._key.key.server, True, ACTOR)

    def add(
        self, name: str, sender: str | None, owner: str, *, allowance: int, price: str | None
    ) -> Acting:
        """`price` is what it paid for its opening credit, in cedis. With none, that was a gift."""
        new = NewOrganisation(name=name, country="GH", timezone="Africa/Accra")
        client = organisations.add(new, ACTOR)
        host = f"{name.split()[0].lower()}.{self._product.domain}"
        terms = Terms(texts_a_month=allowance, hosts=[host])
        subscription = organisations.subscribe(client, self._product, terms, ACTOR)
        organisations.set_reference(subscription, f"customer-{client.id}", ACTOR)
        members.add(client, NewMember(email=owner, role="owner"), ACTOR)
        opening = {"by": 1000, "reason": "correction", "note": "Opening credit"}
        paid = {"price": price, "currency": "GHS"} if price else {}
        ledger.adjust(client, checked(Adjustment, **opening, **paid), ACTOR)
        if sender:
            accounts.register(sender, client, ACTOR)
        db.session.flush()
        return callers.act_for(self._key.secret, client.public_id)
