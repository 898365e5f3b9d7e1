"""A number kept outside the database, which restoring a backup cannot take back unseen.

It is the name of an empty file. Copying an old folder over this one cannot overwrite a name, so the
newer file stays. If the folder was removed first, the restored file has a new time of birth.
"""

import ctypes
import os
import struct
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from nuntius.logs import log

_STATX_BTIME, _BTIME_OFFSET, _STATX_SIZE = 0x800, 80, 256


@dataclass(frozen=True)
class Witness:
    folder: Path

    @classmethod
    def beside(cls, database: Path) -> Self:
        database = database.resolve()
        return cls(database.with_name(f".{database.name}.witness"))

    def mark(self) -> int:
        """The highest that it has been told, or 0."""
        return max(self._marks(), default=0)

    def identity(self) -> str:
        """Survives a rename, a restart and `chown`, but differs in any copy."""
        mark = self.mark()
        return _birth_of(self.folder / str(mark)) if mark else "missing"

    def note(self, mark: int) -> None:
        """Call it after the commit, so that a crash cannot leave the witness ahead."""
        try:
            if (last := self.mark()) == 0:
                self.begin(mark)
            elif last < mark:
                with suppress(FileNotFoundError):  # another worker on this machine was first
                    (self.folder / str(last)).rename(self.folder / str(mark))
        except OSError as error:
            log.warning("witness_not_written", folder=str(self.folder), cause=error.strerror)

    def begin(self, mark: int) -> None:
        """Start the witness afresh, with a new identity."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        if os.geteuid() == 0:  # or one command under sudo would lock the service out
            owner = self.folder.parent.stat()
            os.chown(self.folder, owner.st_uid, owner.st_gid)
        self.forget()
        (self.folder / str(mark)).touch()
        for folder in (self.folder, self.folder.parent):
            _sync(folder)

    def forget(self) -> None:
        for mark in self._marks():
            (self.folder / str(mark)).unlink(missing_ok=True)

    def _marks(self) -> list[int]:
        try:
            return [int(file.name) for file in self.folder.iterdir() if file.name.isdecimal()]
        except FileNotFoundError:
            return []


def _birth_of(path: Path) -> str:
    """A file's creation time, since Linux reuses inode numbers. `os.stat` does not give it."""
    statx = getattr(ctypes.CDLL(None), "statx", None)
    found = ctypes.create_string_buffer(_STATX_SIZE)
    if statx and statx(0, os.fsencode(path.absolute()), 0, _STATX_BTIME, found) == 0:
        [known] = struct.unpack_from("I", found)
        if known & _STATX_BTIME:
            return "born {}.{:09}".format(*struct.unpack_from("qI", found, _BTIME_OFFSET))
    return f"inode {path.stat().st_ino}"


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
