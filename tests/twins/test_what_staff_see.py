"""Staff see test traffic only when they ask for it, and then plainly marked."""

import re
from datetime import UTC, datetime, timedelta

import time_machine

from nuntius.reporting import timed
from tests.support import crawling, mail
from tests.support.marks import on_sqlite
from tests.support.members import Member
from tests.support.notifications import put
from tests.support.product import NUMBER, numbers
from tests.support.replies import send_all
from tests.support.staff import problems_of, words_of
from tests.twins import traffic
from tests.twins.calls import in_days
from tests.twins.traffic import ADDRESS, MARK

TOKEN = "for-prometheus"
BANNER = "Test traffic This comes from a test key."
LISTS = [
    *("organisation", "server", "provider", "mailer", "block", "held", "set-aside", "payment"),
    *("route", "price", "number"),
]
OTHER_COMMANDS = ["audit", "emails", "replies", "senders", "unmatched", "report", "block history"]
# Form tokens and sealed searches differ on every page, and looking is itself counted.
NEVER_THE_SAME = re.compile(
    r'type="hidden"[^>]*|"X-CSRFToken": "[^"]*|q=[\w%-]+'
    r'|^nuntius_request.*route="(console|billing|monitoring)\..*\n',
    re.MULTILINE,
)


def send_alerts_and_store_totals(service):
    with service.app.app_context():
        for job in timed.TIMED:
            job.work()


class Watcher:
    """All that staff, a client's members and an operator are shown without asking for tests."""

    def __init__(self, service, school, admin):
        self.service, self.client = service, school.organisation
        owner = Member(service)
        owner.sign_in("billing@school.example")
        pages = [(owner, each) for each in crawling.crawl(service, owner, "texts")]
        own = f"client/{self.client}/notifications/school"
        searches = [
            admin.post(page, term=term).headers["location"]
            for page in ("messages", "blocks", "blocks/history", own)
            for term in (NUMBER, ADDRESS)
        ]
        searches += [admin.post("erase", address=NUMBER).headers["location"]]
        searches += ["clients?search=odumase", "audit?search=odumase", "template/fees"]
        searches += [f"{log}?client={self.client}" for log in ("messages", "emails", "bulk")]
        with_no_arguments = [
            rule.rule
            for rule in service.app.url_map.iter_rules()
            if rule.endpoint.startswith("console.") and not rule.arguments and "GET" in rule.methods
        ]
        found = crawling.crawl(service, admin)
        pages += [(admin, each) for each in {*found, *with_no_arguments, *searches}]
        self.pages = [each for each in pages if "two-step" not in each[1]]  # a new secret each time

    def look(self):
        service = self.service
        send_alerts_and_store_totals(service)
        seen = {address: visitor.get(address).text for visitor, address in self.pages}
        commands = [*(f"{each} list" for each in LISTS), *OTHER_COMMANDS, f"erase {NUMBER} --list"]
        commands += [f"credit ledger {self.client}", f"country list {self.client}"]
        seen |= {command: str(service.run(*command.split())) for command in commands}
        bearer = {"Authorization": f"Bearer {TOKEN}"}
        seen |= {it: service.http.get(it, headers=bearer).text for it in ("/metrics", "/readyz")}
        return {name: NEVER_THE_SAME.sub("", shown).splitlines() for name, shown in seen.items()}


def test_nothing_that_anyone_watches_changes_with_test_traffic(service, receiver, admin):
    service.reconfigure(metrics_token=TOKEN)
    school = crawling.fill(service, receiver)
    service.set("alerts.to", "staff@example.com")
    # A server's own page lists its test keys and their webhooks, so the test has another server.
    staging = service.add_server(school.organisation, "--product", "school")
    tester = service.with_test_key(staging, *traffic.SCOPES)
    # By then, a paused send and a failing webhook would be troubles.
    in_two_hours = time_machine.travel(datetime.now(UTC) + timedelta(hours=2), tick=False)
    with in_two_hours:
        send_alerts_and_store_totals(service)
    send_all(service)
    service.sql("DELETE FROM outbox")  # a second look at the routes, which could run meanwhile
    watcher = Watcher(service, school, admin)
    with in_two_hours:
        before = watcher.look()

    tester.listen(receiver, "message.changed")
    receiver.script(*[500] * 100)
    traffic.send(tester)
    traffic.leave_waiting(tester)
    service.sql("UPDATE outbox SET set_aside_at = run_at WHERE lane = 'notifications'")
    with in_two_hours:
        after = watcher.look()

    assert len(before) > 100
    assert any(line.startswith("nuntius_texts_total") for line in before["/metrics"])
    changed = [name for name in before if after[name] != before[name]]
    assert not changed, "\n".join(f"{it}: {set(after[it]) ^ set(before[it])}" for it in changed)
    assert len(service.run("set-aside", "list", "--test")) == 1
    assert service.run("webhook", "attempts", tester.server) == []
    assert service.run("webhook", "attempts", tester.server, "--test")[0]["status"] == 500


def test_each_log_shows_test_traffic_on_request_and_marks_it(service, school, tester, smtp, admin):
    other = service.add_client("Another School")
    school.text("Really sent"), mail.send(school, subject="Really sent")
    own = f"client/{school.organisation}/notifications/school"
    logs = ["messages", "emails", "bulk", own, f"{own}/appointments"]
    service.run("provider", "connect", "log")
    assert all(BANNER in admin.read(log, test=1) for log in logs), "before there is a twin"
    made = traffic.send(tester)

    for log in logs:
        live = admin.get(log)
        tests = admin.get(re.search('href="([^"]+)">Show test traffic', live.text)[1])
        assert (BANNER in words_of(live), MARK in words_of(live)) == (False, False), log
        assert (BANNER in words_of(tests), MARK in words_of(tests)) == (True, True), log
        assert "Really sent" not in tests.text
        start = tests.url.raw_path.decode().removeprefix("/console/")
        assert {it.status_code for it in crawling.crawl(service, admin, start).values()} <= {
            200,
            303,
        }
    assert "Bounced 1 Marked as spam 1" in admin.read("emails", test=1, client=school.organisation)
    assert MARK not in admin.read("messages", test=1, client=other.organisation)
    found = words_of(admin.press("messages?test=1", term=NUMBER))
    assert all(words in found for words in (BANNER, "ID ama at Odumase Hill School", "Opted out"))
    export = admin.get("messages.csv", test=1, state="failed")
    assert "test-texts.csv" in export.headers["content-disposition"]
    assert made.text["public_id"] in export.text
    assert made.email["public_id"] in {each["email"] for each in service.run("emails", "--test")}
    assert service.run("notification", "show", made.notification["public_id"])["is_test"]

    pages = {"message": made.text, "bulk": made.batch, "email": made.email}
    for kind, record in (pages | {"notification": made.notification}).items():
        page = admin.get(f"{kind}/{record['public_id']}")
        assert BANNER in words_of(page)
        assert f'/client/{school.organisation}">Odumase Hill School<' in page.text
        assert f'/server/{school.server}"' in page.text
        assert re.search(r'class="back" href="[^"]+\?test=1"', page.text), kind
    assert MARK in admin.read("messages", batch=made.batch["public_id"])
    assert BANNER in admin.read(f"{own}/appointment/visit", test=1)
    assert admin.get(f"{own}/appointment/visit").status_code == 404


@on_sqlite
def test_staff_cannot_send_a_test_again_or_open_its_twin(service, school, tester, admin):
    made = traffic.send(tester)
    [failed, *_] = tester.every("notification", event="order_shipped")
    texts = service.sql("SELECT count(*) FROM messages")
    refusal = "This is test traffic, so staff cannot send it again."

    text, batch = made.text["public_id"], made.batch["public_id"]
    assert refusal in service.refusal("resend", text)
    assert refusal in service.refusal("notification", "retry", failed["public_id"])
    for form in (f"message/{text}", f"bulk/{batch}/retry", f"bulk/{batch}/resend"):
        assert problems_of(admin.submit(form, may_arrive_twice="y", quoted=9)) == [refusal]
    assert service.sql("SELECT count(*) FROM messages") == texts

    admin.do(f"bulk/{batch}/give-back", quoted=9)
    assert service.run("credit", "ledger", school.organisation) == []

    [(client,)] = service.sql("SELECT public_id FROM organisations WHERE id < 0")
    [(server,)] = service.sql("SELECT public_id FROM servers WHERE id < 0")
    for page in (f"client/{client}", f"client/{client}/credit", f"server/{server}"):
        assert admin.get(page).status_code == 404
    gift = ("--by", 5, "--reason", "correction", "--note", "No")
    assert "There is no organisation" in service.refusal("credit", "adjust", client, *gift)


def test_a_restore_holds_no_test_for_staff_to_let_go(service, tester, back_up):
    put(tester, "rule/appointment_reminder/sms", offsets=[60])
    put(tester, "appointment/visit", starts_at=in_days(9), customer={"phone": NUMBER}, silent=True)
    tester.text(), tester.text(send_at=in_days(1))
    scheduled = tester.bulk(numbers(2), send_at=in_days(1))
    back_up()()

    assert not any(service.run("restored", "--yes").values())
    assert service.run("held", "list") == []
    assert tester.read(scheduled)["state"] == "scheduled"
