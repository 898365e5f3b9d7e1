"""One address's pace, on a clock of the test's own."""

from types import SimpleNamespace

from nuntius.dispatch import recipients
from nuntius.dispatch.recipients import Recipients


def test_posts_to_one_address_keep_their_order_though_each_comes_back_late(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(recipients, "time", SimpleNamespace(monotonic=lambda: clock.now))
    paced, due, posted = Recipients(), [(clock.now, n) for n in range(30)], []

    while due:
        clock.now, post = due.pop(0)
        paced.forget_the_past(open_calls=())
        if (wait := paced.book(post, "one address", gap=1)) is None:
            posted.append((post, round(clock.now - 1000)))
        else:
            due = sorted([*due, (clock.now + wait + (0.02, 0.1)[post % 2], post)])

    assert posted == [(n, n) for n in range(30)]
