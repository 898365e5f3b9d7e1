"""Names as people read them, to whom capitals and spacing make no difference."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping

from nuntius.errors import Invalid

END_OF_AN_ID = 6  # characters, which are random
_LONGEST_CODE_SHOWN = 30  # a public ID is longer


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def meant_by(typed: str, names: Collection[str]) -> str | None:
    """The name that `typed` means. An exact match wins, as `school` and `School` may both exist."""
    if typed in names:
        return typed
    alike = [name for name in names if folded(name) == folded(typed)]
    return alike[0] if len(alike) == 1 else None


def refuse_lookalike(place: str, new: str, taken: Collection[str]) -> None:
    for name in taken:
        if folded(name) == folded(new):
            raise Invalid((place, f"There is already {name}, which differs only in capitals."))


def told_apart(names: Mapping[str, str]) -> dict[str, str]:
    """Labels by ID or code, in order of name. Namesakes get the code, or the end of the ID."""
    plain = {key: folded(name) for key, name in names.items()}
    holders = Counter(plain.values())

    def label(key: str) -> str:
        if holders[plain[key]] == 1:
            return names[key]
        mark = key if len(key) <= _LONGEST_CODE_SHOWN else f"ID …{key[-END_OF_AN_ID:]}"
        return f"{names[key]} ({mark})"

    return {key: label(key) for key in sorted(names, key=lambda key: (plain[key], key))}
