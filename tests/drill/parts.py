"""What the SMSC took of each text and said of each part, held against the text's record."""

from collections import defaultdict


class Parts:
    def __init__(self, smsc, sends):
        self._taken = defaultdict(list)
        for submit in smsc.submits:
            if submit.taken:
                self._taken[f"+{submit.to}"].append(submit)
        self.recipients = self._taken.keys()
        self._receipts = {each.submit.index: each.state for each in smsc.deliveries}
        self._joined = {text.to: text.body for text in smsc.received}
        self._wordings = {to: it.wording for it in sends if it.kind != "code" for to in it.to}

    def wrong_about(self, to, state, segments):
        """For a text of which at least one part arrived, so that it cannot have `failed`."""
        parts = self._taken[to]
        numbers = [part.number for part in parts]
        receipts = [self._receipts.get(part.index) for part in parts]
        if len(set(numbers)) < len(numbers):
            yield f"A part for {to} arrived twice: {numbers}."
        if any(part.total != segments for part in parts):
            yield f"{to} was priced at {segments} segments, and sent as {parts[0].total}."
        if to in self._joined and self._wordings.get(to) not in (None, self._joined[to]):
            yield f"The parts for {to} join as {self._joined[to]!r}."
        if state != "unknown" and state != _true_state(to in self._joined, receipts):
            yield f"{to} is {state}. Of {segments} parts, {numbers} arrived, with {receipts}."


def _true_state(is_whole, receipts):
    """Every receipt has been acknowledged by now, so one that had no effect has been lost."""
    if "UNDELIV" in receipts:
        return "undelivered"
    if not is_whole:
        return "unknown"
    return "delivered" if set(receipts) == {"DELIVRD"} else "sent"
