"""Why a request is refused. What is wrong with its input is said in sentences, by place."""

from collections.abc import Iterable
from itertools import islice

from pydantic import ValidationError

MOST_PROBLEMS_LISTED = 20
CODE_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"


class Refusal(Exception):
    pass


class Invalid(Refusal):
    """Bad input, as sentences keyed by place, such as `recipients.3.to`."""

    def __init__(self, *problems: tuple[str, str]) -> None:
        self.problems = problems[:MOST_PROBLEMS_LISTED]
        self.errors: dict[str, list[str]] = {}
        for place, sentence in self.problems:
            self.errors.setdefault(place, []).append(sentence)
        super().__init__(
            " ".join(f"{place}: {' '.join(said)}" for place, said in self.errors.items())
        )

    @classmethod
    def from_pydantic(cls, error: ValidationError, whole: str) -> "Invalid":
        """`whole` names the place of a problem that belongs to no one field."""
        found = error.errors(include_input=False, include_url=False)
        return cls(
            *(
                (".".join(map(str, problem["loc"]))[:200] or whole, _sentence(problem["msg"]))
                for problem in found[:MOST_PROBLEMS_LISTED]
            )
        )


def _sentence(message: str) -> str:
    if message == "Extra inputs are not permitted":
        return "There is no such field."
    if CODE_PATTERN in message:
        return "Use up to 64 letters, digits, dots, dashes and underscores, with no spaces."
    return message.removeprefix("Value error, ").rstrip(".") + "."


def refuse_any(problems: Iterable[tuple[str, str]]) -> None:
    if found := list(islice(problems, MOST_PROBLEMS_LISTED)):
        raise Invalid(*found)


class Problems:
    """Gathers what each `with` block finds, so that one answer can list them all."""

    def __init__(self) -> None:
        self._found: list[tuple[str, str]] = []

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if not isinstance(error, Invalid):
            return False
        self._found += error.problems
        if len(self._found) >= MOST_PROBLEMS_LISTED:
            self.refuse_any()
        return True

    def refuse_any(self) -> None:
        refuse_any(self._found)


class NotFound(Refusal):
    pass


class Conflict(Refusal):
    """The record is not in a state that allows this."""
