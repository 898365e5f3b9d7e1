"""A provider that answers at once gets full turns, since a turn's cost is mostly fixed."""

from nuntius.outbox import dispatcher
from tests.standins.smtp import SmtpServer
from tests.support import mail, notifications
from tests.support.marks import on_sqlite
from tests.support.waiting import eventually


@on_sqlite
def test_quick_answers_are_recorded_together_as_soon_as_the_last_comes(service, monkeypatch):
    monkeypatch.setattr(dispatcher, "QUICK", 3600)  # so only a turn's last answer ends the wait
    school = service.add_client()
    with SmtpServer() as smtp:  # as an own account, it is given two e-mails at a time
        account = smtp.settings | {"from_address": "office@odumase.example"}
        notifications.put(school, "channel/email", account=account)
        mail.send(school, *mail.addresses(20))
        service.start_sending()
        eventually(lambda: not service.sql("SELECT 1 FROM outbox WHERE lane = 'mail'"))

    in_each_turn = service.sql("SELECT state, count(*) FROM email_recipients GROUP BY state, at")
    assert in_each_turn == [("sent", 2)] * 10
