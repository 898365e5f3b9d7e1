from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuntius.notifications.mutes import is_muted
from tests.support.notifications import AMA, notify, outcomes, put
from tests.support.product import errors_of


@given(st.text("ab*", min_size=1, max_size=7), st.text("ab", min_size=1, max_size=6))
def test_a_pattern_matches_as_a_shell_would_match_it(pattern, event):
    assert is_muted([pattern], event, "email") == fnmatchcase(event, pattern)
    assert is_muted([f"{pattern}:email"], event, "email") == fnmatchcase(event, pattern)
    assert not is_muted([f"{pattern}:sms"], event, "email")


@pytest.mark.parametrize("typed", ["order_shipped:sms", " order_shipped : SMS ", "order_*:s*"])
def test_an_event_is_muted_on_one_channel(school, twilio, typed):
    put(school, "person/7", **AMA, muted=[typed])

    muted = outcomes(school, notify(school, ["7"], ["sms", "inbox"]))
    another = outcomes(school, notify(school, ["7"], ["sms"], event="absent"))

    assert list(muted.values()) == ["skipped muted", "sent"]
    assert list(another.values()) == ["sent"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("absent:text", "There is no such channel"),
        ("sms:absent", "There is no such channel"),
        ("absent:sms:email", "There is no such channel"),
        ("absent:", "a channel after"),
        (":sms", "an event before"),
        ("fee reminder:sms", "An event is"),
        ("_absent", "An event is"),
        ("a" * 65, "An event is"),
        ("", "An event is"),
    ],
)
def test_an_entry_that_could_never_match_is_refused(school, entry, cause):
    refused = school.request("PUT", "person/7", json={"muted": ["sms", entry]})

    assert cause in errors_of(refused)["muted.1"][0]


def test_a_product_keeps_two_hundred_entries_at_most(school):
    entries = [f"event_{n}" for n in range(201)]

    assert (
        "200" in errors_of(school.request("PUT", "person/7", json={"muted": entries}))["muted"][0]
    )
    assert school.request("GET", "person/7").status_code == 404


def test_a_stored_entry_that_would_now_be_refused_still_opens(service, school):
    put(school, "person/7", **AMA)
    service.sql("UPDATE notification_people SET muted = :muted", muted='["_odd", "inbox"]')

    assert put(school, "person/7", name="Ama")["muted"] == ["_odd", "inbox"]
    assert list(outcomes(school, notify(school, ["7"], ["inbox"])).values()) == ["skipped muted"]
