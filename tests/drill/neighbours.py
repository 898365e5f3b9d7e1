"""Two organisations that are trouble for the whole of a drill, and must hold up nobody else."""

from tests.drill.traffic import Send
from tests.isolation import poison
from tests.isolation.channels import OwnMail, Slack
from tests.isolation.providers import address_of
from tests.support.product import numbers
from tests.support.routes import NOT_ENABLED

FIRST_PLACE = 80_000  # past the numbers that the well organisations use
FLOOD_SHARE = 0.1  # of their traffic, added to it


class Neighbours:
    """One has hung accounts, a poisoned row and uncovered numbers. The other sends a flood."""

    def __init__(self, fleet, stack):
        """Call it before anything is sending."""
        self._fleet, self._service = fleet, fleet.service
        self.stuck, self.flooder = (fleet.add_client(name) for name in ("Stuck", "Flooder"))
        self._unused = FIRST_PLACE
        self.mail, self.slack = OwnMail(self._service, stack), Slack(self._service, stack)
        self.recipients = [*map(address_of, self._hang(self.mail)), *self._hang(self.slack)]
        self._mend_the_poison = self._poison()
        self._uncovered = self._take(20)
        for provider in fleet.providers.values():
            provider.refuse(NOT_ENABLED, set(self._uncovered))

    def _take(self, count):
        self._unused += count
        return numbers(count, start=self._unused - count)

    def _hang(self, channel):
        channel.provider.hang()
        channel.join(self.stuck)
        channel.send(self.stuck, people := self._take(10))
        return people

    def _poison(self):
        self.recipients += self._take(1)
        text = self.stuck.text(to=self.recipients[-1])
        return poison.of_waiting_text(self._service, f"subject = '{text['public_id']}'")

    def join_in(self, sends, chance):
        """The flood comes first, and the uncovered numbers are scattered among the rest."""
        for person in self._uncovered:
            sends.insert(chance.randrange(len(sends)), Send("text", self.stuck, [person]))
        size = max(1, int(sum(len(send.to) for send in sends) * FLOOD_SHARE / 100)) * 50
        sends.insert(0, Send("bulk", self.flooder, self._take(size)))
        for _ in range(size // 50):
            sends.insert(0, Send("email", self.flooder, [*map(address_of, self._take(50))]))

    def are_all_that_waits(self):
        """Texts to the uncovered numbers are not excused: they must end without being mended."""
        others = """SELECT 1 FROM outbox WHERE set_aside_at IS NULL AND lane <> 'rerouting'
            AND (lane = 'sms' OR line NOT LIKE
            (SELECT id || '/%' FROM organisations WHERE public_id = :stuck)) LIMIT 1"""
        return not self._service.sql(others, stuck=self.stuck.organisation)

    def mend(self):
        """Gives a sentence for each trouble that did not end as it should."""
        wrong = []
        if len(set_aside := self._service.run("set-aside", "list")) != 1:
            wrong.append(f"One row is poisoned, and these are set aside: {set_aside}")
        texts = [it for it in self.stuck.every("message") if it["to"] in self._uncovered]
        ends = {(it["state"], it["reason"]) for it in texts if it["state"] != "unknown"}
        if ends != {("failed", "no_route")}:
            wrong.append(f"The uncovered numbers ended as {ends}.")
        for channel in (self.mail, self.slack):
            if not channel.provider.taken:
                wrong.append(f"No call to the hung {type(channel).__name__} account was made.")
            channel.provider.mend()
        self._mend_the_poison()
        self._service.run("set-aside", "retry")
        return wrong

    def arrivals(self):
        return [*map(address_of, self.mail.provider.taken), *self.slack.provider.taken]
