"""Runs a Compose file's own commands, in its order, with only the variables that it gives.

Nuntius's containers are processes of the image that `dockerfile` builds. The PostgreSQL and Redis
images are the throwaway servers, which only a service that waits for them can reach.
"""

import re
import shlex
from graphlib import TopologicalSorter
from urllib.parse import urlsplit

import yaml

from tests.deployment.programs import output_of
from tests.support.ports import free_port


class Project:
    def __init__(self, file, dot_env, image, daemons, postgresql):
        self._dot_env = dict(line.split("=", 1) for line in dot_env.splitlines())
        text = re.sub(r"\$\{(\w+):\?\}", lambda it: self._dot_env[it[1]], file.read_text())
        described = yaml.safe_load(text)
        self.services, self._volumes = described["services"], described["volumes"]
        self._image, self._daemons, self._postgresql = image, daemons, postgresql
        self._real_urls = {}  # by the URL that a container would use
        self._reached = {}  # the conditions that each started service has met
        self._addresses = {name: _own_address() for name in self.services}

    def up(self):
        waits = {name: it.get("depends_on", {}) for name, it in self.services.items()}
        for name in TopologicalSorter(waits).static_order():
            for other, wanted in waits[name].items():
                assert wanted["condition"] == self._reached[other], f"{name} waits for {other}"
            image = self.services[name].get("image", "nuntius").partition(":")[0]
            self._reached[name] = getattr(self, f"_start_{image}")(name, self.services[name])

    def run(self, name, *command, **options):
        """As `docker compose run`."""
        return output_of(*self._image.entrypoint, *command, **self._options(name), **options)

    def published(self, host_address):
        """Where a port that is published at this address really is."""
        [(name, port)] = [
            (name, mapping.rpartition(":")[2])
            for name, service in self.services.items()
            for mapping in service.get("ports", [])
            if mapping.rpartition(":")[0] == host_address
        ]
        assert port in self._image.ports
        return f"http://{self._addresses[name]}:{port}"

    def variables(self, name):
        service = self.services[name]
        from_file = {".env": self._dot_env, None: {}}[service.get("env_file")]
        given = from_file | service.get("environment", {})
        return {key: self._resolved(value, name) for key, value in given.items()}

    def _resolved(self, value, name):
        if not value.startswith(("postgresql://", "redis://")):
            return value
        assert urlsplit(value).hostname in self._started_before(name), f"{name} may start too soon"
        return self._real_urls[value]

    def _started_before(self, name):
        others = self.services[name].get("depends_on", {})
        return set(others).union(*map(self._started_before, others))

    def _options(self, name):
        return self._image.process_options(self.variables(name))

    def _require_a_volume(self, service, path):
        mounted = {
            inside: volume for volume, inside in (it.split(":") for it in service["volumes"])
        }
        assert mounted[path] in self._volumes

    def _start_nuntius(self, name, service):
        assert service["build"] == "."
        self._require_a_volume(service, self._image.environment["NUNTIUS_DATA_DIR"])
        command = _words(service.get("command", self._image.command))
        if service["restart"] == "no":
            self.run(name, *command)
            return "service_completed_successfully"
        # Every address of a container is, here, one loopback address of its own.
        command = [self._addresses[name] if word == "0.0.0.0" else word for word in command]
        for _ in range(service.get("deploy", {}).get("replicas", 1)):
            self._daemons.start(*self._image.entrypoint, *command, **self._options(name))
        return "service_started"

    def _start_postgres(self, name, service):
        self._require_a_volume(service, "/var/lib/postgresql/data")
        user, password = (service["environment"][f"POSTGRES_{it}"] for it in ("USER", "PASSWORD"))
        inside = f"postgresql://{user}:{password}@{name}/{user}"
        self._real_urls[inside] = self._postgresql.create(f"compose_{free_port()}")
        server = {"PATH": str(self._postgresql.programs), "PGPORT": str(self._postgresql.port)}
        output_of(*_words(service["healthcheck"]["test"]), env=server)
        return "service_healthy"

    def _start_redis(self, name, service):
        port = str(free_port())
        command = (*_words(service["command"]), "--bind", "127.0.0.1", "--port", port)
        self._daemons.start(*command, cwd=self._image.root.parent)
        self._real_urls[f"redis://{name}"] = f"redis://127.0.0.1:{port}"
        return "service_started"


def _words(command):
    return shlex.split(command) if isinstance(command, str) else command


def _own_address():
    """On Linux all of 127/8 is loopback. Naming one after a reserved port makes it ours alone."""
    return "127.1.{}.{}".format(*divmod(free_port(), 256))
