"""The one renderer: every e-mail's HTML, and the same words as plain text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape

from jinja2 import Environment, PackageLoader, select_autoescape

from nuntius.blocklist import preference_links
from nuntius.client.checks.emails import Action
from nuntius.content import markdown, markup
from nuntius.content.sanitising import LINK_STYLE

# Marks that stand for links which are filled in at sending. No input can imitate one, because input
# may not hold control characters.
UNSUBSCRIBE_LINK = "\x01unsubscribe\x01"
SECRET_LINK = "\x01secret\x01"
PREFERENCES_LINK = "\x01preferences\x01"

_PREFERENCES_TOKEN = re.compile(rf"\{{\{{? *{preference_links.TOKEN} *\}}?\}}")
_STAND_IN = "https://preferences.invalid/link"  # Markdown links only to a whole URL
_ANCHOR_OR_MARK = re.compile(f"(<a .*?</a>)|{PREFERENCES_LINK}", re.DOTALL)

_PREVIEW_LENGTH = 140
# Not Flask's Jinja environment, because e-mails are rendered on threads that have no app.
_templates = Environment(
    loader=PackageLoader("nuntius"), autoescape=select_autoescape(), auto_reload=False
)


@dataclass(frozen=True)
class Rendered:
    html: str
    text: str

    def with_links(self, links: Mapping[str, str | None]) -> "Rendered":
        html, text = self.html, self.text
        for mark, link in links.items():
            if link is not None:
                html, text = html.replace(mark, escape(link)), text.replace(mark, link)
        return Rendered(html, text)


def render(
    sender: str,
    subject: str,
    body: str | markup.Paragraph,
    action: Action | None,
    *,
    is_announcement: bool = False,
    link_is_secret: bool = False,
    fills_preferences: bool = False,
    is_markdown: bool = False,
) -> Rendered:
    """`body` is either text as it was typed, or a fragment that has already been sanitised.

    Raises TooLarge for Markdown past its limits.
    """
    parse = _as_one_document if is_markdown else markup.paragraphs
    if not isinstance(body, str):
        paragraphs = [body]
    elif fills_preferences and _PREFERENCES_TOKEN.search(body):
        paragraphs = [*map(_marked, parse(_PREFERENCES_TOKEN.sub(_STAND_IN, body)))]
    else:
        paragraphs = parse(body)
    plain = " ".join(each.text for each in paragraphs)
    values = {
        "sender": sender,
        "subject": subject,
        "paragraphs": paragraphs,
        "tag": "p" if isinstance(body, str) and not is_markdown else "div",
        "preview": plain.replace(PREFERENCES_LINK, "")[:_PREVIEW_LENGTH],
        "action_label": action and action.label,
        "action_url": action and (SECRET_LINK if link_is_secret else action.url),
        "unsubscribe_url": UNSUBSCRIBE_LINK if is_announcement else None,
    }
    return Rendered(
        _templates.get_template("mail/email.html").render(values),
        _templates.get_template("mail/email.txt").render(values),
    )


def _as_one_document(body: str) -> list[markup.Paragraph]:
    return [markdown.Document(body).fill({})]


def _marked(paragraph: markup.Paragraph) -> markup.Paragraph:
    """Put the preferences mark in place of its stand-in, and link any mark that is bare text."""
    html, text = (
        it.replace(_STAND_IN, PREFERENCES_LINK) for it in (paragraph.html, paragraph.text)
    )
    anchor = f'<a href="{PREFERENCES_LINK}" style="{LINK_STYLE}">{PREFERENCES_LINK}</a>'
    return markup.Paragraph(_ANCHOR_OR_MARK.sub(lambda found: found[1] or anchor, html), text)
