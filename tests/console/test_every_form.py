"""What holds for every form behind a door. A new route fails here until it is reached or listed."""

import sqlite3
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

import nuntius
from nuntius.database import db
from tests.support.crawling import crawl, fill, pages_among
from tests.support.forms import forms_on
from tests.support.members import add_member
from tests.support.staff import PASSWORD, Visitor

# Buttons that act at once. Each destroys nothing, or is undone by the button beside it.
HARMLESS = {
    "allow_country", "check_payment", "dismiss_alarm", "dismiss_reply",
    "move_mailer_up", "notification",
    "pause_bulk_send", "pause_gateway", "pause_provider", "replay_event", "resume_client",
    "resume_mailer", "resume_provider", "retry_set_aside", "set_finished_text",
    "set_provider_role", "sign_out", "submit_sender_name", "switch_channel", "switch_webhook_on",
    "test_provider",
}  # fmt: skip

# Forms that destroy, and the name that each one's page must show.
DESTROYING = {
    "cancel_payment": "PAY-", "client_rule_removal": "appointment_reminder",
    "end_subscription": "School", "remove_mailer": "files", "remove_member": "@school.example",
    "remove_staff": "abena@example.com", "remove_webhook": "http://127.0.0.1",
    "retire_server": "srv_", "revoke_key": "key_", "stop_country": "Ghana",
    "suspend_client": "Odumase Hill", "switch_webhook_off": "http://127.0.0.1",
    "withdraw_pack": "10 credits", "remove_route": "+23324", "remove_price": "+2348",
    "remove_cost": "GHS 0.032", "remove_rate": "1 USD = 15.20 GHS", "remove_number": "1945",
}  # fmt: skip

SEARCHES = {
    "block_history",
    "blocks",
    "emails",
    "explain_route",
    "messages",
    "notification_log",
    "text_replies",
}

EDITING = {
    "account", "channel_account", "client_settings", "client_wording", "edit_client",
    "edit_product", "edit_staff", "edit_subscription", "mailer", "new_subscription",
    "product_wording", "provider", "settings", "template", "edit_cost", "edit_price", "edit_rate",
    "client_fallback", "product_fallback",
}  # fmt: skip

# These need a file or a code, so they refuse what is typed below.
REFUSING = {"import_blocks", "turn_on_two_step"}

# What a person might type. A form keeps its own value for any other field.
TYPED = {
    "address": "yaw@example.com", "body": "Changed", "by": "5", "code": "changed",
    "country": "NG", "credits": "20", "email": "yaw@example.com", "event": "fees_due",
    "name": "Changed", "note": "Asked by phone", "password": PASSWORD, "per_second": "7",
    "price": "3", "reason": "Asked by phone", "text": "Dear {name}, hello",
    "texts_a_month": "9", "timezone": "Africa/Accra", "pasted": "0244150001",
    "current": PASSWORD, "url": "http://127.0.0.1:9/hook", "events": "message.changed",
    "value_host": "smtp.example.com", "value_api_key": "0000", "destination": "NG",
    "currency": "GHS", "base": "NGN", "quote": "KES", "rate": "0.08",
    "value_from_address": "head@example.com", "value_secret_key": "sk_live_0000",
    "number": "1946", "value_username": "odumase", "value_password": "0000",
}  # fmt: skip

# Pages that need some other state, such as a send under way. Their own tests press them.
NOT_LINKED = {
    "cancel_bulk_send", "cancel_held", "cancel_held_text", "channel_account_removal",
    "choose_password", "choose_who_to_erase", "client_wording_removal", "finish_bulk_send",
    "forgotten_password", "give_back_unknown_texts", "let_all_held_go", "let_held_go", "message",
    "preview_bulk_send", "product_rule", "product_rule_removal", "product_wording_removal",
    "resend_unknown_texts", "resume_bulk_send", "settle_payment", "sign_in", "sign_in_code",
    "cancel_email", "cancel_notification",
    "turn_off_two_step", "disconnect_provider", "try_provider", "remove_template",
}  # fmt: skip


@dataclass
class Found:
    visitor: Visitor
    address: str
    action: str

    def open(self):
        """The form as a new tab shows it, or None if it has gone."""
        forms = forms_on(self.visitor.get(self.address))
        return next((each for each in forms if each.action == self.action), None)

    def post(self, values):
        return self.visitor.post(self.action, values)


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def forms(service, admin, receiver):
    """The first form that links lead to, for each endpoint."""
    owner = add_member(service, fill(service, receiver))
    routes, found = service.app.url_map.bind(""), {}
    for visitor, start in ((admin, "clients"), (owner, "texts")):
        for address, page in pages_among(crawl(service, visitor, start, exports=False)).items():
            for form in forms_on(page):
                endpoint = routes.match(urlsplit(form.action).path, "POST")[0]
                found.setdefault(endpoint, Found(visitor, address, form.action))
    return found


def filled_in(form):
    typed = {name: [TYPED[name]] for name in form.visible if name in TYPED}
    chosen = {
        name: choices[-1:]
        for name, choices in form.choices.items()
        if typed.get(name, [None])[0] not in choices and form.visible[name] != "checkbox"
    }
    return form.values | typed | chosen


@pytest.fixture
def undone(service):
    """A `with` block that leaves the database as it was, so that no form spoils the next."""
    with service.app.app_context():
        path = db.engine.url.database
    with closing(sqlite3.connect(path)) as live, closing(sqlite3.connect(":memory:")) as saved:

        @contextmanager
        def undoing(visitor):
            cookies = httpx.Cookies(visitor.http.cookies)
            live.backup(saved)
            yield
            saved.backup(live)
            visitor.http.cookies = cookies

        yield undoing


def stored(service):
    moved_by_any_request = {"home", "sessions", "tallies"}
    return service.rows_by_table(apart_from=moved_by_any_request)


def seen_in(form):
    return {name: form.values.get(name) for name in form.visible}


def names_of(endpoints):
    """Without the door, since the console and billing share some forms."""
    return {endpoint.partition(".")[2] for endpoint in endpoints}


def test_a_double_tap_does_one_thing(service, forms, undone):
    searches, refusing = set(), set()
    for endpoint, found in forms.items():
        with undone(found.visitor):
            typed, before = filled_in(found.open()), stored(service)
            if "submission" not in typed:
                searches.add(endpoint)
                continue
            cookies = httpx.Cookies(found.visitor.http.cookies)
            found.post(typed)
            after_one = stored(service)
            if after_one["submissions"] == before["submissions"]:
                refusing.add(endpoint)
                continue
            found.visitor.http.cookies = cookies  # the second tap leaves before the first's answer

            second = found.post(typed)

            assert second.status_code == 303, endpoint
            assert stored(service) == after_one, endpoint
    assert (names_of(searches), names_of(refusing)) == (SEARCHES, REFUSING)


def test_an_older_tab_never_undoes_a_save(forms, undone):
    editing = set()
    for endpoint, found in forms.items():
        with undone(found.visitor):
            older = found.open()
            found.post(filled_in(older) | {"submission": "another tab"})
            saved = found.open()
            if saved is None or seen_in(saved) == seen_in(older):
                continue  # it adds or does something, and shows nothing that is stored
            editing.add(endpoint)

            found.post(older.values | {"password": PASSWORD})

            assert seen_in(found.open()) == seen_in(saved), endpoint
    assert names_of(editing) == EDITING


def test_whatever_destroys_asks_first_by_name(service, forms):
    asked = set()
    for endpoint, found in forms.items():
        form, name = found.open(), endpoint.partition(".")[2]
        if form.is_one_press:
            assert name in HARMLESS
        elif any("danger" in button["class"] for button in form.buttons):
            assert DESTROYING[name] in found.visitor.read(found.address), endpoint
            asked.add(name)
    assert asked == set(DESTROYING)

    posted = [
        rule
        for rule in service.app.url_map.iter_rules()
        if "POST" in rule.methods and rule.rule.startswith(("/console", "/billing"))
    ]
    assert names_of(it.endpoint for it in posted if "GET" not in it.methods) <= HARMLESS
    assert names_of({it.endpoint for it in posted} - set(forms)) - HARMLESS == NOT_LINKED


def test_every_form_comes_from_the_macros_that_guard_it():
    templates = Path(nuntius.__file__).parent / "templates"

    by_hand = {
        str(path.relative_to(templates))
        for path in templates.rglob("*.html")
        if 'method="post"' in path.read_text()
    }

    # Signing out, recipients' choices and a test payment end the same however often they are made.
    of_recipients = {f"unsubscribe/{name}.html" for name in ("answer", "email", "preferences")}
    assert by_hand == {"macros/forms.html", "frame.html", "payer/test.html", *of_recipients}
