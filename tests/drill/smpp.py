"""An SMPP account whose link is cut mid-window, again and again, for the whole of a drill."""

from itertools import count, cycle, islice

from tests.drill.traffic import WORDINGS, Send
from tests.standins import Smsc
from tests.support.product import numbers
from tests.support.waiting import eventually

FIRST_PLACE = 70_000  # between the other organisations' numbers and the bad neighbours'
SHARE = 0.1  # of the others' traffic, added to it
BULK_SIZE = 20
MID_WINDOW = 5  # unanswered submits, of the window's 10
LEAST_CUTS = 2  # with submits unanswered
SECONDS_LEFT_ALONE = (3, 9)  # after the bind that follows a cut
INVALID_NUMBER, THROTTLED = 0x0B, 0x58
# What the SMSC does with each part, and how many times in a thousand.
BEHAVIOURS = {
    "accept": 868,
    "early_receipt": 50,
    "no_receipt": 40,
    "undelivered": 30,
    INVALID_NUMBER: 10,
    THROTTLED: 2,
}


class SmppAccount:
    """One client has no other account. Staff also put it on the others' routes, and take it off."""

    name = "smpp"

    def __init__(self, fleet, stack):
        self.smsc = stack.enter_context(Smsc())
        self.smsc.delay, self.smsc.receipts_after = 0.1, 0.1
        self.cuts = []  # how many submits each left unanswered
        self.client = fleet.add_client("Direct")
        self._places = count(FIRST_PLACE, BULK_SIZE)
        fleet.service.connect(self.smsc, name=self.name, per_second=200)
        fleet.service.run("route", "set", "any", "--client", self.client.organisation, self.name)

    def sends(self, how_many):
        return [
            Send("bulk", self.client, numbers(BULK_SIZE, next(self._places)), wording)
            for wording in islice(cycle(WORDINGS), how_many)
        ]

    def join_in(self, sends, messages, chance):
        """Its client's sends are evenly spaced, so that the link is busy during every fault."""
        own = self.sends(max(len(WORDINGS), int(messages * SHARE) // BULK_SIZE))
        for place, send in enumerate(own):
            sends.insert(place * len(sends) // len(own), send)
        most_parts = 3 * sum(len(send.to) for send in sends)
        self.smsc.script(*chance.choices(list(BEHAVIOURS), BEHAVIOURS.values(), k=most_parts))

    def keep_cutting(self, chance, sending_has_ended):
        """A link that was always cut at once would carry one window for each longest back-off."""

        def comes(condition):
            while not sending_has_ended.wait(0.01):
                if condition():
                    return True
            return False

        while comes(lambda: self.smsc.open >= MID_WINDOW):
            self.cuts.append(self.smsc.cut())
            comes(lambda: self.smsc.bound)
            sending_has_ended.wait(chance.uniform(*SECONDS_LEFT_ALONE))

    def wrong_about_cuts(self):
        if sum(unanswered > 0 for unanswered in self.cuts) < LEAST_CUTS:
            yield f"The drill proves too little. {self.cuts_in_words()}"

    def cuts_in_words(self):
        cuts, unanswered = len(self.cuts), sum(self.cuts)
        return f"The SMPP link was cut {cuts} times, with {unanswered} submits unanswered."

    def deliver_the_last_receipts(self):
        """One that was put off while the database was down comes again only on a new bind."""
        self.smsc.cut()
        eventually(lambda: self.smsc.bound and not self.smsc.kept, patience=120)
