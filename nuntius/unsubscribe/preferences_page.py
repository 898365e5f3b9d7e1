"""`/p/<code>`: what one person gets from one organisation."""

from flask import Response, request
from werkzeug.wrappers import Response as Redirect

from nuntius import body_limits
from nuntius.blocklist import preference_links
from nuntius.notifications import preferences
from nuntius.notifications.preferences import Contact, Preferences
from nuntius.unsubscribe import pages

blueprint = pages.blueprint("preferences", "/p")

EVENTS_ON_A_PAGE = 20  # which keeps it under 30 KB, however long their names


@blueprint.get("/<path:tapped>")
def look(tapped: str) -> Response:
    standing, done = _admitted(tapped), request.args.get("done")
    start = max(0, request.args.get("from", 0, type=int))
    events = list(standing.events.items())
    if done:
        events = [(event, its) for event, its in events if any(it.state == "off" for it in its)]
    end = start + EVENTS_ON_A_PAGE
    return pages.show(
        "preferences_saved" if done else "preferences",
        organisation=standing.link.organisation.name,
        code=standing.link.code,
        contacts=standing.contacts,
        masked=_masked,
        events=events[start:end],
        is_outdated=standing.is_outdated,
        start=start,
        next_start=end if end < len(events) else None,
        provider_may_keep=[it for it in standing.contacts if it.channel == done],
    )


@blueprint.post("/<path:tapped>")
@body_limits.at_most(32 * 1024)
def save(tapped: str) -> Redirect:
    """The form says which boxes were ticked when it was shown, so what was touched is known."""
    request.max_content_length = body_limits.current()
    standing, form = _admitted(tapped), request.form
    unticked = set(form.get("ticked", "").split()).difference(form.getlist("keep"))
    resume, code = set(form.getlist("resume")), standing.link.code
    outcome = next((it.channel for it in standing.contacts if _needs_start(it, resume)), "saved")
    preferences.change(standing, unticked.union(form.getlist("stop")), resume)
    return pages.to_outcome(code, outcome)


def _admitted(tapped: str) -> Preferences:
    link = preference_links.find(tapped)
    pages.admit(link.code, preferences.locale_of(link))
    return preferences.of(link)


def _needs_start(contact: Contact, resume: set[str]) -> bool:
    kept = contact.kept_by_provider
    return kept is not None and contact.key(kept.stops) in resume


def _masked(address: str) -> str:
    """Enough for its owner to know it by, since a text may be forwarded with its link."""
    if "@" in address:
        return f"{address[0]}•••@{address.rpartition('@')[2]}"
    return f"•••{address[-3:]}"
