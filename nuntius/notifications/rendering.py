"""From typed wording to a channel's words, and from those and a person's values to a note."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from nuntius.client.checks import wording
from nuntius.client.checks.notifications import WordsRequest, problems_with_parts
from nuntius.content import fragments, sanitising
from nuntius.errors import Invalid, refuse_any
from nuntius.fields import checked
from nuntius.notifications import values as values_
from nuntius.notifications.channels import Channel
from nuntius.notifications.values import Reader
from nuntius.providers.channels import slack_content
from nuntius.providers.channels.contract import Note, Words

MOST_PLACES = 200
MOST_FILLED_IN = 100_000  # characters; stops a long value being repeated without end
LONGEST_SUBJECT = 255


class Unfit(Exception):
    """A value cannot go where the wording puts it."""

    def __init__(self, token: str, sentence: str) -> None:
        super().__init__(sentence)
        self.token = token


def parse(channel: Channel, typed: WordsRequest, *, is_finished: bool = False) -> Words:
    """Call it outside any transaction, as it parses HTML and Markdown.

    Finished words may hold a user's own text, so a tag inside them does not make them HTML.
    """
    if "blocks" in channel.takes and not typed.blocks:
        typed = _unpacked(typed)
    given = typed.model_dump(include=set(WordsRequest.model_fields), exclude_none=True)
    refuse_any(problems_with_parts(given, channel.name, channel.label, channel.takes))
    if not is_finished:
        given |= {it: _fillable(it, given[it]) for it in ("subject", "body") if it in given}
    if tokens := given.pop("tokens", None):
        given["parameters"] = [f"{{{token}}}" for token in tokens]
    if "language" in given:
        given["language"] = given["language"].replace("-", "_")
    is_html = fragments.opens_with_a_tag if is_finished else fragments.holds_a_tag
    if "format" in channel.takes and is_html(given["body"]):
        given.setdefault("format", "html")
    words = Words(**given)
    if len(words.places) > MOST_PLACES:
        raise Invalid(("body", f"Wording may have {MOST_PLACES} places at most."))
    try:
        fragments.check(words.body, words.format)
    except sanitising.TooLarge as error:
        raise Invalid(("body", str(error))) from None
    return words


def _fillable(part: str, typed: str) -> str:
    """Refuse braces that look like a token but cannot be filled, as every reader would see them."""
    text = wording.with_plain_braces(typed)
    if unfillable := set(wording.TextWording(text).tokens) - set(wording.Wording(text).tokens):
        sentence = f"Name {{{min(unfillable)[:60]}}} with letters, digits and underscores alone."
        raise Invalid((part, sentence))
    return text


def _unpacked(typed: WordsRequest) -> WordsRequest:
    """Accept Slack's JSON as the body, which programs that used to post to Slack already have."""
    parts = slack_content.payload_in(typed.body or "")
    if parts is None:
        return typed
    if "attachments" in parts:
        raise Invalid(("body", "Slack's attachments cannot be sent. Put their words in blocks."))
    unpacked = checked(WordsRequest, **parts)
    return typed.model_copy(update={"body": unpacked.body, "blocks": unpacked.blocks})


def stored(words: Words) -> dict[str, Any]:
    return {part: said for part, said in asdict(words).items() if said}


def written(
    words: Words, values: Mapping[str, Any], reader: Reader, *, is_finished: bool = False
) -> dict[str, str]:
    """The text for each token. In finished words, braces that name no value stay as they are."""
    texts = {}
    for token in words.tokens:
        text = values_.as_text(values.get(token), reader)
        if text is None and not (is_finished and token not in values):
            is_missing = values.get(token) is None
            what = "a value" if is_missing else "text, a number or a moment"
            raise Unfit(token, f"The wording needs {what} for {token}.")
        texts[token] = f"{{{token}}}" if text is None else text
    if sum(len(texts[place]) for place in words.places) > MOST_FILLED_IN:
        longest = max(texts, key=lambda token: len(texts[token]))
        raise Unfit(longest, f"The values fill in more than {MOST_FILLED_IN:,} characters.")
    return texts


def same_for_all(words: Words, shared_values: Mapping[str, Any]) -> dict[str, str]:
    """The text for each token whose value reads the same to everyone, as a moment does not."""
    given = ((token, shared_values.get(token)) for token in words.tokens)
    return {token: values_.printable(value) for token, value in given if isinstance(value, str)}


def subject_of(note: Note) -> str:
    words = note.filled(note.words.subject).split(maxsplit=LONGEST_SUBJECT)
    return " ".join(words)[:LONGEST_SUBJECT]
