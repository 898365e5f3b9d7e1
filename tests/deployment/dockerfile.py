"""Follows a Dockerfile's own steps with no container engine. A folder stands for the image's root.

It knows only the instructions that ours uses, and refuses any other.
"""

import json
import re
import shlex
import shutil
import sys
import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from string import Template

from packaging.specifiers import SpecifierSet

from tests.deployment.offline import offline_pip
from tests.deployment.programs import output_of


@dataclass
class Image:
    root: Path
    environment: dict  # with paths as they are inside the image
    workdir: str = "/"
    user: str = "root"
    owners: dict = field(default_factory=dict)  # of the folders that are not root's
    users: set = field(default_factory=lambda: {"root"})
    volumes: list = field(default_factory=list)
    ports: list = field(default_factory=list)
    entrypoint: list = field(default_factory=list)
    command: list = field(default_factory=list)

    def path(self, inside):
        return self.root / PurePosixPath(self.workdir, inside).relative_to("/")

    def moved(self, words):
        """With each absolute path, or each in a list such as PATH, moved under the root."""
        return re.sub(r"(^|:)/(?!/)", lambda found: f"{found[1]}{self.root}/", words)

    def process_options(self, variables):
        inside = self.environment | variables
        environment = {name: self.moved(value) for name, value in inside.items()}
        return {"cwd": self.path("."), "env": environment}


def build(context, folder):
    builder = _Builder(context, folder)
    text = (context / "Dockerfile").read_text().replace("\\\n", " ")
    for instruction, arguments in re.findall(r"^(\w+) +(.*)", text, re.MULTILINE):
        getattr(builder, f"do_{instruction.lower()}")(arguments)
    return builder.image


class _Builder:
    def __init__(self, context, folder):
        self._context, self._folder = context, folder
        self._stage = self.image = None

    def do_from(self, arguments):
        python, stage = re.fullmatch(r"python:([\d.]+)-slim(?: AS (\w+))?", arguments).groups()
        project = tomllib.loads((self._context / "pyproject.toml").read_text())["project"]
        assert python in SpecifierSet(project["requires-python"])
        # Every stage is built at the same path, since a virtual environment cannot be moved.
        if self.image:
            self.image.root.rename(self._folder / f"stage-{self._stage}")
        self._stage, self.image = stage, Image(self._folder / "root", {"PATH": "/usr/local/bin"})
        self.image.path("/usr/local/bin").mkdir(parents=True)
        self.image.path("/usr/local/bin/python").symlink_to(Path(sys.executable).resolve())

    def do_workdir(self, path):
        self.image.path(path).mkdir(parents=True, exist_ok=True)
        self.image.workdir = path

    def do_copy(self, arguments):
        *sources, target = arguments.split()
        origin, ignored = self._context, self._ignored
        if stage := re.fullmatch(r"--from=(\w+)", sources[0]):
            origin, ignored, sources = self._folder / f"stage-{stage[1]}", None, sources[1:]
        for source in (origin / each.lstrip("/") for each in sources):
            assert not (ignored and ignored(source.parent, [source.name])), f"{source} is ignored"
            if source.is_dir():
                options = {"symlinks": True, "ignore": ignored, "dirs_exist_ok": True}
                shutil.copytree(source, self.image.path(target), **options)
            else:
                shutil.copy(source, self.image.path(target))

    def _ignored(self, folder, names):
        """The last rule of .dockerignore that matches a path, or a folder above it, decides."""
        rules = (self._context / ".dockerignore").read_text().split()

        def is_ignored(path):
            paths = [path, *path.parents[:-1]]
            matching = [it for it in rules if any(fnmatch(each, it.lstrip("!")) for each in paths)]
            return matching and not matching[-1].startswith("!")

        return [it for it in names if is_ignored(Path(folder, it).relative_to(self._context))]

    def do_run(self, script):
        assert self.image.user == "root"
        for command in map(shlex.split, script.split("&&")):
            match command:
                # A test must not add users to this machine, so these two are only noted.
                case ["useradd", *_, user]:
                    self.image.users.add(user)
                case ["install", "--directory", "--owner", user, path]:
                    assert user in self.image.users
                    self.image.path(path).mkdir(parents=True)
                    self.image.owners[path] = user
                case _:
                    with offline_pip(self._folder) as variables:
                        options = self.image.process_options({})
                        options["env"] |= variables
                        output_of(*map(self.image.moved, command), **options)

    def do_env(self, arguments):
        pairs = shlex.split(Template(arguments).substitute(self.image.environment))
        self.image.environment |= dict(pair.split("=", 1) for pair in pairs)

    def do_user(self, user):
        assert user in self.image.users
        self.image.user = user

    def do_volume(self, path):
        self.image.volumes.append(path)

    def do_expose(self, port):
        self.image.ports.append(port)

    def do_entrypoint(self, arguments):
        self.image.entrypoint = json.loads(arguments)  # under a shell, SIGTERM would not reach it

    def do_cmd(self, arguments):
        self.image.command = json.loads(arguments)
