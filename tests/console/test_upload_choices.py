"""What the upload's preview says of opt-outs, personal links and quiet hours."""

from datetime import UTC, datetime, timedelta

from tests.support.marks import on_sqlite
from tests.support.product import created, numbers
from tests.support.sheets import upload
from tests.support.staff import hidden_fields, words_of

LIST = "\n".join(["phone", *numbers(3)])

pytestmark = on_sqlite


def previewed(admin, school, text="Hello", **fields):
    return upload(admin, school, LIST, text, **fields).headers["location"]


def test_the_kind_decides_who_is_left_out_and_is_kept_for_another_upload(service, school, admin):
    created(school.post("opt-out", {"channel": "sms", "to": numbers(1)[0], "kind": "announcement"}))
    announcement = previewed(admin, school, kind="announcement", urgent="y")
    personal = previewed(admin, school, "Fees", kind="transactional")

    assert "1 row is for someone who has opted out" in admin.read(announcement)
    assert "has opted out" in admin.get(f"{announcement}/left-out.csv").text
    assert "Send 3 texts" in admin.read(personal)
    assert "Kind An announcement, urgent" in words_of(admin.do(announcement))
    stored = service.sql("SELECT purpose, count(*) FROM messages WHERE is_urgent GROUP BY purpose")
    assert stored == [("announcement", 2)]
    again = hidden_fields(admin.get(previewed(admin, school, "{fee}", kind="transactional")))
    assert (again["kind"], "urgent" in again) == ("transactional", False)


def test_the_preview_shows_what_a_personal_link_does_to_price_and_grouping(
    service, school, admin, arkesel
):
    service.give_credit(school, 10)
    short, long = (previewed(admin, school, "x" * n + " {preferences_url}") for n in (10, 150))
    assert "It adds no segment to any text. Texts" in admin.read(short)

    service.connect(arkesel, "--group-size", 50)

    assert (
        "It makes 3 texts longer by a segment, which adds 3 credits to the cost. No two texts are"
        " alike, so they go one at a time instead of in groups of 50."
    ) in admin.read(long)
    admin.do(long)
    assert (len(service.sql("SELECT 1 FROM preference_links")), school.credit()) == (3, 4)


def test_the_preview_says_when_texts_held_for_quiet_hours_will_leave(service, school, admin):
    start, end = (datetime.now(UTC) + timedelta(hours=hours) for hours in (-1, 2))
    service.set("notify.quiet_hours", f"{start:%H:%M}-{end:%H:%M}")

    page = admin.read(previewed(admin, school))

    assert f"{end:%H:%M}." in page.partition("the texts will begin to leave on")[2][:30]
    assert "quiet hours" not in admin.read(previewed(admin, school, urgent="y"))
