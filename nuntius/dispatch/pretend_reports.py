"""A test's bounce or WhatsApp failure comes after the message has been sent, as a real one does."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from nuntius import clock
from nuntius.dispatch.early_reports import ChangeT, EarlyReportLane
from nuntius.outbox import tasks
from nuntius.outbox.lines import Line

MAIL_LANE, WHATSAPP_LANE = "test-mail-reports", "test-whatsapp-statuses"
COMES_AFTER = timedelta(seconds=1)


def put_off(lane: str, line: Line, change: Any) -> None:
    """Queue one of the channel's state changes for later. It is stored as the row's subject."""
    subject, at = json.dumps(asdict(change)), clock.now() + COMES_AFTER
    tasks.add_unless_there(tasks.NewTask(lane, subject, Line(line.organisation_id), run_at=at))


def lane_for(
    kind: Callable[..., ChangeT], apply: Callable[[Sequence[ChangeT]], None]
) -> EarlyReportLane[ChangeT]:
    return EarlyReportLane(lambda subject: kind(**json.loads(subject)), apply)
