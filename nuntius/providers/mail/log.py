"""Sends nothing: writes each letter to the data folder as an `.eml` file."""

from collections.abc import Callable
from typing import ClassVar

from nuntius.providers.mail import mime
from nuntius.providers.mail.contract import (
    Accepted,
    Answer,
    DriverSettings,
    Letter,
    NotTaken,
    Surroundings,
    Tested,
    unpaced,
)


class Logged(Accepted):
    """The answer for an e-mail that was written to a file and sent to nobody."""


class Log:
    settings: ClassVar[type[DriverSettings]] = DriverSettings
    knows_repeats: ClassVar[bool] = False
    carries_attachments: ClassVar[bool] = True
    usual_pace: ClassVar[int | None] = None

    def __init__(self, settings: DriverSettings, surroundings: Surroundings) -> None:
        self._folder = surroundings.data_dir / "mail"

    def send(self, letter: Letter, admit: Callable[[], None] = unpaced) -> Answer:
        admit()
        draft = self._folder / f"{letter.key}.draft"
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with draft.open("wb") as file:
                file.writelines(mime.in_pieces(letter))
            draft.rename(draft.with_suffix(".eml"))  # so that nobody reads half of one
        except OSError as error:
            return NotTaken("unreachable", f"The file could not be written: {error.strerror}.")
        return Logged()

    def test(self) -> Tested:
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            return Tested(False, f"{self._folder} cannot be used: {error.strerror}.")
        return Tested(True, f"Messages are written to {self._folder}.")
