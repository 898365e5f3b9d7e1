import json
from pathlib import Path

import pytest

from nuntius.content.addresses import BadAddress, normalise

CASES = [
    *map(json.loads, (Path(__file__).parent / "cases/emails.jsonl").read_text().splitlines()),
    {"typed": "ama@faß.example", "address": "ama@xn--fa-hia.example", "why": "not fass.example"},
    {"typed": "ɛsi@example.com", "address": None, "why": "SES and Resend refuse it"},
    {"typed": "kofi@example.com <ama@example.com>", "address": None, "why": "which one?"},
    {"typed": "ama@example.com\n", "address": None, "why": "a line break, even at the end"},
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_an_address_is_normalised_or_refused(case):
    if case["address"]:
        assert normalise(case["typed"]) == case["address"]
    else:
        with pytest.raises(BadAddress):
            normalise(case["typed"])
