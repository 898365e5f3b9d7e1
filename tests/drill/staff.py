"""Staff who keep changing routes and prices while texts are being accepted and sent."""

from tests.support.waiting import eventually

# Each of the longer prefixes covers a thousand of the drill's numbers.
DESTINATIONS = ["any", "GH", "+23324", "+23324410", *(f"+2332441{n:02}" for n in range(0, 40, 3))]
CHANGES_AT_ONCE = 4


class Staff:
    def __init__(self, service, accounts, clients, for_clients_only):
        """An account that covers every number must stay off the routes of uncovered ones."""
        self._service, self._accounts, self._clients = service, accounts, clients
        self._clients_accounts = [*accounts, *for_clients_only]
        self._removable = []
        self.changes = 0

    def make_changes(self, chance):
        for _ in range(CHANGES_AT_ONCE):
            change = chance.choice([self._route, self._route, self._price, self._remove])
            self._run(*change(chance))
            self.changes += 1

    def _route(self, chance):
        kind = chance.choice([(), (), ("--kind", chance.choice(["code", "single", "bulk"]))])
        which = (*self._which(chance), *kind)
        if which != ("any",):  # without which, some texts would have no route
            self._removable.append(("route", "remove", *which))
        accounts = self._clients_accounts if "--client" in which else self._accounts
        return "route", "set", *which, *chance.sample(accounts, chance.randint(1, 3))

    def _price(self, chance):
        which = self._which(chance)
        self._removable.append(("price", "remove", *which))
        return "price", "set", *which, chance.randint(1, 5)

    def _remove(self, chance):
        if not self._removable:
            return self._route(chance)
        command = chance.choice(self._removable)
        self._removable = [it for it in self._removable if it != command]
        return command

    def _which(self, chance):
        client = ("--client", chance.choice(self._clients).organisation)
        return chance.choice(DESTINATIONS[: chance.choice([4, None])]), *chance.choice([(), client])

    def _run(self, *command):
        """Again if the database has only just come back."""

        def is_done():
            result = self._service.attempt(*command)
            assert result.exit_code == 0 or "did not answer" in result.output, result.output
            return result.exit_code == 0

        eventually(is_done)
