"""Recipients' pages over HTTP, used as a browser would use them."""

import re
from html import unescape

from nuntius.blocklist import opt_outs
from nuntius.identity import organisations
from tests.support.notifications import AMA, notify, outcomes

MOST_BYTES = 30_000


def link_in(words, path="p"):
    return re.search(rf"http://[\d.:]+/{path}/[A-Za-z0-9]+", words)[0]


def words_on(page):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page.text.partition("<body>")[2])).split())


def boxes_on(page):
    """Those that can be changed, by key, with whether each is ticked."""
    found = re.findall(r'type="checkbox" name="(\w+)" value="([^"]+)"', page.text)
    return {key: name == "keep" for name, key in found}


class Parent:
    def __init__(self, school, twilio, own_id="7", **details):
        self.school, self.http = school, school.service.http
        self._to = {"id": own_id, **AMA, **details}
        assert self.hears("fee_reminder") == ["sent", "sent"]
        self.link = link_in(twilio.received[-1].body)

    def hears(self, event, via=("sms", "email"), **fields):
        told = notify(self.school, [self._to], via, event=event, **{"content": {}} | fields)
        found = {channel: outcome for (_, channel), outcome in outcomes(self.school, told).items()}
        return [found[channel] for channel in via]

    def look(self, **options):
        return self.http.get(self.link, **options)

    def press(self, **form):
        return self.http.post(self.link, data=form, follow_redirects=True)

    def toggle(self, *keys, on=None):
        """Change these boxes, on a fresh page or an older one, and save."""
        shown = boxes_on(page := on or self.look())
        assert shown.keys() >= set(keys)
        ticked = [key for key, was in shown.items() if was != (key in keys)]
        return self.press(
            keep=[key for key in ticked if shown[key]],
            resume=[key for key in ticked if not shown[key]],
            ticked=re.search(r'name="ticked" value="([^"]*)"', page.text)[1],
        )

    def has_said_stop(self, channel, source, heard_at=None):
        with self.school.service.app.app_context():
            organisation = organisations.find(self.school.organisation).id
            number = "+233244123456"
            opt_outs.add_own(organisation, channel, number, "all", source, heard_at=heard_at)


def answer_link(diary, twilio, **booking):
    """As a customer gets it, in the text that confirms their booking."""
    wording = {"body": "Answer: {answer_url}"}
    diary.product.request("PUT", "wording/appointment_confirmed/sms", json=wording)
    diary.product.request("PUT", "rule/appointment_confirmed/sms", json={"enabled": True})
    diary.book(status="confirmed", **booking)
    diary.send()
    return link_in(twilio.received[-1].body, "a")
