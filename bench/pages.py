"""The console with a million texts stored. Times are the server's own, with no socket."""

from datetime import UTC, datetime, timedelta
from statistics import median
from urllib.parse import urlencode

from bench import history
from bench.harness import Figure, seconds_for
from tests.standins import Twilio
from tests.support.crawling import crawl, pages_among
from tests.support.product import numbers
from tests.support.staff import signed_in
from tests.support.statements import queries_for

TEXTS, FEW, ROUNDS = 1_000_000, 5000, 3
PARTIAL = {"HX-Request": "true"}


def pages(installs):
    with installs.service() as few, installs.service() as many, Twilio() as provider:
        yield from measure(Console(few, provider, FEW), Console(many, provider, TEXTS))


class Console:
    """An install with its history, and the largest bulk send waiting at the end of it."""

    def __init__(self, service, provider, texts):
        service.connect(provider)
        self.service, self.school = service, history.write(service, texts)
        self.waiting = self.school.bulk(numbers(texts // 100))["public_id"]
        self.admin = signed_in(service)

    def requests(self):
        """By name: every page that links lead to, then the searches and the partials."""
        routes = self.service.app.url_map.bind("")
        found = pages_among(crawl(self.service, self.admin, exports=False))
        named = {routes.match(each.partition("?")[0])[0]: each for each in found}
        named |= self._searches() | {"waiting bulk send": f"/console/bulk/{self.waiting}"}
        polled = ["console.overview", "console.channels", "console.bulk_sends", "waiting bulk send"]
        return {name: (address, None) for name, address in named.items()} | {
            f"{name}, polled": (named[name], PARTIAL) for name in polled
        }

    def _searches(self):
        long_ago = datetime.now(UTC).date() - timedelta(days=history.DAYS - 6)
        client = {"client": self.school.organisation}
        filters = [
            *({"state": each} for each in ("queued", "sent", "delivered", "undelivered", "failed")),
            *(client, client | {"state": "unknown"}, {"until": long_ago}),
            *({"batch": self.waiting}, client | {"until": long_ago, "state": "undelivered"}),
        ]
        found = {
            f"texts by {' and '.join(each)} {each.get('state', '')}".strip(): (
                f"/console/messages?{urlencode(each)}"
            )
            for each in filters
        }
        for term in ("024 410 0042", "req_7", "parent7@example.com"):
            found[f"search for {term}"] = self.admin.post("messages", term=term).headers["location"]
        found["ledger without texts"] = f"/console/client/{client['client']}/ledger?only=changes"
        return found

    def open(self, address, headers):
        self.admin.get(address, headers).raise_for_status()

    def milliseconds(self, address, headers, rounds=ROUNDS):
        return 1000 * seconds_for(lambda: self.open(address, headers), rounds)


def measure(few, many):
    before, requests = few.requests(), many.requests()
    # Round by round, so that a slow spell of the machine does not fall on one page.
    rounds = [
        {name: many.milliseconds(*request, rounds=1) for name, request in requests.items()}
        for _ in range(ROUNDS)
    ]
    times = {name: median(each[name] for each in rounds) for name in requests}
    yield Figure("The median page", median(times.values()), "ms", note=f"of {len(times)}")
    slowest = max(times, key=times.get)
    its_times, note = (each[slowest] for each in rounds), slowest.removeprefix("console.")
    yield Figure.of_rounds("The slowest page", its_times, "ms", at_most=200, note=note)
    queries = {name: queries_for(many.open, *requests[name]) for name in requests}
    grown = [
        name for name, request in before.items() if queries[name] > queries_for(few.open, *request)
    ]
    yield Figure("Most queries for a page", max(queries.values()))
    yield Figure(
        f"Pages with more queries than at {FEW:,} texts",
        len(grown),
        at_most=0,
        note=" ".join(grown),
    )
    export = f"/console/messages.csv?client={many.school.organisation}&state=undelivered"
    rows = many.admin.get(export).text.count("\n") - 1
    took = seconds_for(lambda: many.admin.get(export), rounds=1)
    yield Figure("Exporting texts", rows / took, "/s", note=f"{rows:,} of them")
