"""From what a person or a spreadsheet typed to the digits to dial. It knows no numbering plan."""

import re
import unicodedata

_SENTENCES = {
    "empty": "The number is missing. Enter a mobile number.",
    "not_a_number": (
        "The number holds letters or symbols. Use digits only, with + before a country code."
    ),
    "several_numbers": "This looks like more than one number. Give one number only.",
    "digits_lost": (
        "A spreadsheet has turned the number into a decimal or scientific notation, and digits "
        "may be lost. Format the column as text and type the number again."
    ),
    "needs_country": (
        "The number is in national form, and the organisation has no country. "
        "Start it with + and the country code, or set the country."
    ),
    "not_e164": "The number must be in E.164 form: +, the country code, then digits only.",
    "too_short": "The number is too short. Check it for missing digits.",
    "too_long": (
        "The number is too long. Check it for extra digits, "
        "and start a foreign number with + and its country code."
    ),
    "invalid": (
        "No network has such a number. Check its digits, "
        "and start a foreign number with + and its country code."
    ),
    "not_mobile": "This is a landline or service number, which takes no texts. Use a mobile.",
}

_KEPT_AS_TEXT = re.compile(r"""['‘’](.*)|="(.*)\"""")  # a spreadsheet's two ways of doing so
_SCIENTIFIC = re.compile(r"([0-9])(?:[.,]([0-9]+))?[eE]\+?([0-9]+)")
_IN_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3}){2,}(\.0+)?")
_WHOLE_FLOAT = re.compile(r"([^.]+)\.0+")
_FRACTION = re.compile(r"[1-9][0-9]*\.[0-9]+")
_SEVERAL = re.compile(r"[0-9]{6}(?:[/,;&|]|or|and)\+?[0-9]{6}")
_PUNCTUATION = re.compile(r"[-.()\u2010-\u2015\u2212]")
_DIALLED = re.compile(r"\+?[0-9]+")


class BadNumber(Exception):
    """The message gives the cause and the fix, and never repeats the number."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code

    def __str__(self) -> str:
        return _SENTENCES[self.code]


def digits_of(typed: str) -> str | None:
    """For a search: what was typed of a number, with no punctuation. None if it is not one."""
    dialled = _PUNCTUATION.sub("", _visible(typed))
    return dialled if _DIALLED.fullmatch(dialled) else None


def to_dial(typed: str) -> str:
    """Only digits and a leading plus: phonenumbers would read letters as keypad digits."""
    cell = _without_spreadsheet_marks(_visible(typed))
    if not cell:
        raise BadNumber("empty")
    dialled = _PUNCTUATION.sub("", cell)
    if not _DIALLED.fullmatch(dialled):
        raise BadNumber("several_numbers" if _SEVERAL.search(dialled) else "not_a_number")
    return dialled


def _visible(typed: str) -> str:
    """Without spaces and invisible marks, and with any script's digits as 0 to 9."""
    packed = "".join(typed.split())
    if packed.isascii():
        return packed
    return "".join(
        str(unicodedata.decimal(character, character))
        for character in packed.replace("\N{FULLWIDTH PLUS SIGN}", "+")
        if unicodedata.category(character) != "Cf"
    )


def _without_spreadsheet_marks(cell: str) -> str:
    if kept := _KEPT_AS_TEXT.fullmatch(cell):
        cell = kept[1] or kept[2] or ""
    if scientific := _SCIENTIFIC.fullmatch(cell):
        first, rest, exponent = scientific.groups("")
        if len(rest) != int(exponent):
            raise BadNumber("digits_lost")
        return first + rest
    if _IN_THOUSANDS.fullmatch(cell):
        cell = cell.replace(",", "")
    if whole := _WHOLE_FLOAT.fullmatch(cell):
        return whole[1]
    if _FRACTION.fullmatch(cell):
        raise BadNumber("digits_lost")
    return cell
