"""The code, the OpenAPI document and docs/reasons.md know the same reasons.

mypy holds the code to `nuntius.reasons`, and so does the `service` fixture with what is stored.
"""

import re
from pathlib import Path
from typing import get_args

import nuntius
from nuntius.reasons import LeftOutReason, Reason, ReminderReason, TopUpReason, TurnedDownReason
from tests.support.marks import on_sqlite

SOURCE = Path(nuntius.__file__).parent
MANUAL = (SOURCE.parent / "docs/reasons.md").read_text()
TURNED_DOWN, OF_MESSAGES, LEFT_OUT, OF_REMINDERS = (
    set(get_args(each)) for each in (TurnedDownReason, Reason, LeftOutReason, ReminderReason)
)


def explained_under(heading):
    section = MANUAL.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    return set(re.findall("`(.*?)`", " ".join(first_cells))) - {"reason"}


def codes_in(schema):
    return set(schema.get("enum") or [schema["const"]])


def test_the_manual_explains_each_reason_and_no_other():
    assert explained_under("Turned down") == TURNED_DOWN
    assert explained_under("Messages") == OF_MESSAGES - TURNED_DOWN
    assert explained_under("Left out of a second try") == LEFT_OUT
    assert explained_under("Reminders") == OF_REMINDERS
    assert explained_under("Top-ups") == set(get_args(TopUpReason))


@on_sqlite
def test_every_reason_field_in_the_document_lists_its_codes(service):
    shapes = service.http.get("/v1/openapi.json").json()["components"]["schemas"]
    listed = {
        name: codes_in(shape["properties"]["reason"]["anyOf"][0])
        for name, shape in shapes.items()
        if "reason" in shape.get("properties", {})
    }

    assert listed.pop("TopUp") == set(get_args(TopUpReason))
    of_messages = {name for name, codes in listed.items() if codes == OF_MESSAGES}
    assert of_messages == {"Text", "EmailRecipient", "Delivery"}
    assert all(listed[name] == TURNED_DOWN for name in listed.keys() - of_messages)
    assert codes_in(shapes["Batch"]["properties"]["left_out"]["propertyNames"]) == LEFT_OUT
    page = service.http.get("/v1/docs").text
    assert {code for code in OF_MESSAGES | LEFT_OUT if f"<code>{code}</code>" not in page} == set()


def test_no_reason_is_listed_that_the_code_never_gives():
    others = (path for path in SOURCE.rglob("*.py") if path.name not in {"reasons.py", "words.py"})
    quoted = set(re.findall(r'"(\w+)"', "".join(path.read_text() for path in others)))

    assert (OF_MESSAGES | LEFT_OUT | OF_REMINDERS) - quoted == set()
