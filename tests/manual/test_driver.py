"""The driver in docs/drivers.md works as it is printed."""

import tomllib

from tests.manual.pages import DOCS, Page
from tests.standins.server import Reply, Server


class Pigeon(Server):
    """The provider that the page imagines."""

    def __init__(self):
        self.received = []
        super().__init__()

    def answer(self, request):
        match request.headers["Authorization"], request.method, request.path:
            case "Bearer KEY", "POST", "/texts":
                self.received.append(request.json)
                return Reply(201, {"id": "t1"})
            case "Bearer KEY", "GET", "/texts/t1":
                return Reply(200, {"status": "arrived"})
            case "Bearer KEY", "GET", "/balance":
                return Reply(200, {"texts": 100})
        return Reply(400)


def test_the_example_driver_passes_a_trial(reader, install, tmp_path, monkeypatch):
    module, project, *commands = Page(DOCS / "drivers.md").examples()
    (tmp_path / module.argument).write_text(module.source)
    monkeypatch.syspath_prepend(tmp_path)
    for group, drivers in tomllib.loads(project.source)["project"]["entry-points"].items():
        install(group, **drivers)

    with Pigeon() as pigeon:
        reader.export(PIGEON_URL=pigeon.url)
        for command in commands:
            reader.follow(command)

    assert [(text["from"], text["to"]) for text in pigeon.received] == [("Acme", "+233241112222")]
