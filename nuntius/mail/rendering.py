"""The one renderer: every e-mail's HTML, and the same words as plain text."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape

from jinja2 import Environment, PackageLoader, select_autoescape

from nuntius.content import markup
from nuntius.mail.requests import Action

# Where a link goes that is not stored with the words. No input may hold a control character.
UNSUBSCRIBE_LINK = "\x01unsubscribe\x01"
SECRET_LINK = "\x01secret\x01"

_PREVIEW_LENGTH = 140
# Not the app's, because a letter is written on a thread that has no app.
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
) -> Rendered:
    """A body is Markdown, or a fragment that has been made safe already."""
    paragraphs = markup.paragraphs(body) if isinstance(body, str) else [body]
    values = {
        "sender": sender,
        "subject": subject,
        "paragraphs": paragraphs,
        "tag": "p" if isinstance(body, str) else "div",
        "preview": " ".join(each.text for each in paragraphs)[:_PREVIEW_LENGTH],
        "action_label": action and action.label,
        "action_url": action and (SECRET_LINK if link_is_secret else action.url),
        "unsubscribe_url": UNSUBSCRIBE_LINK if is_announcement else None,
    }
    return Rendered(
        _templates.get_template("mail/email.html").render(values),
        _templates.get_template("mail/email.txt").render(values),
    )
