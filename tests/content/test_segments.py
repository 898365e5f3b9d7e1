import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nuntius.client.checks.segments import Measure, from_gsm, measure, split, to_gsm
from nuntius.client.checks.wording import Finished

LINES = (Path(__file__).parent / "cases/segments.jsonl").read_text().splitlines()
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def evened(text):
    return Finished(text).evened().real


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES], ids=lambda case: case["why"])
def test_known_counts(case):
    measured = measure(case["text"])
    assert (measured.encoding, measured.segments) == (case["encoding"], case["segments"])


def test_names_each_character_that_forced_ucs2_once_in_order():
    assert measure("Yɛ’da wo ase ɛ 🎉 €’").forced_by == ("ɛ", "’", "🎉")


def test_nothing_is_free():
    assert measure("") == Measure("gsm7", 1, ())


def test_the_gsm_alphabet_has_127_basic_and_10_extension_characters():
    alphabet = [each for each in map(chr, range(0x2100)) if measure(each).encoding == "gsm7"]
    costs = [measure(each * 160).segments for each in alphabet]
    assert (costs.count(1), costs.count(3), len(costs)) == (127, 10, 137)


@pytest.mark.parametrize(
    ("narrow", "wide", "alone", "per_part"), [("a", "€", 160, 153), ("ɛ", "🎉", 70, 67)]
)
@seeded
@given(runs=st.lists(st.integers(0, 160), min_size=2, max_size=12))
def test_agrees_with_packing_one_character_at_a_time(narrow, wide, alone, per_part, runs):
    text = wide.join(narrow * run for run in runs)
    parts = [0]
    for character in text:
        width = 2 if character == wide else 1
        if parts[-1] + width > per_part:
            parts.append(0)
        parts[-1] += width
    assert measure(text).segments == (1 if sum(parts) <= alone else len(parts))


@pytest.mark.parametrize(
    ("fancy", "plain"),
    [
        ("Kwame’s “B” and Ama`s", "Kwame's \"B\" and Ama's"),
        ("Open 8–4 — daily…", "Open 8-4 - daily..."),
        ("GHS\u00a0450\tdue\u2009now", "GHS 450 due now"),
        ("\ufeffPay\u200b to\u200dday\u202c", "Pay today"),
        ("\u2066O\u02bcNeil\u2069\r\n\ufb01ne ＧＨＳ５ \u2126", "O'Neil\nfine GHS5 Ω"),
        ("It’s at https://x.example/a\u200b ‘now’", "It's at https://x.example/a 'now'"),
        ("Rene\u0301e", "Renée"),
        ("GH₵ 450, Gh¢20, GHS₵1 or ₵5", "GHS 450, GHS20, GHS1 or GHS5"),
    ],
)
def test_typography_becomes_gsm(fancy, plain):
    assert evened(fancy) == plain
    assert measure(plain).encoding == "gsm7"


@pytest.mark.parametrize(
    "text",
    ["Yɛ’da wo ase", "François", "50¢", "👩\u200d🏫", "ŋ\u0301", "1½ m²", "https://x.example/a–b"],
)
def test_what_would_change_the_meaning_is_left_alone(text):
    assert evened(text) == text


@seeded
@given(st.text(st.characters(max_codepoint=0x2FF, categories=["Ll", "Lu"])))
def test_no_letter_loses_its_accent(text):
    assert unicodedata.normalize("NFKD", evened(text)) == unicodedata.normalize("NFKD", text)


@seeded
@given(st.lists(st.sampled_from(["a" * 66, "a" * 152, "a", "€", "{", "ɛ", "🎉"]), max_size=12))
def test_a_text_splits_into_the_segments_that_it_was_priced_at(runs):
    text = "".join(runs)
    pieces, measured = split(text), measure(text)

    assert ("".join(pieces), len(pieces)) == (text, measured.segments)
    if measured.encoding == "gsm7":
        assert max(len(to_gsm(piece)) for piece in pieces) <= (153 if pieces[1:] else 160)
        assert from_gsm(to_gsm(text)) == text
    else:
        assert max(len(piece.encode("utf-16-be")) for piece in pieces) <= (
            134 if pieces[1:] else 140
        )
