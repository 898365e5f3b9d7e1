"""Pages in a real browser, with htmx running and nothing fetched from beyond this machine."""

import os
import re
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.support import scripts
from tests.support.browser import DESKTOP, PHONE
from tests.support.listening import listening
from tests.support.servers import NotInstalled
from tests.support.staff import PASSWORD
from tests.support.waiting import PATIENCE

OF_APPEARANCE = [
    "color-contrast",
    "link-in-text-block",
    "scrollable-region-focusable",
    "target-size",
]
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


# Puts another page's markup in the tab, with the buttons that its script would reveal.
_SHOW = """markup => {
  const page = new DOMParser().parseFromString(markup, "text/html");
  page.querySelectorAll("[data-copy], [data-print]").forEach(button => button.hidden = false);
  document.title = page.title;
  document.body.replaceWith(page.body);
}"""
# Of rows, items and options that differ only in their words and addresses, leaves two.
_THIN_OUT = """() => {
  const shape = node => node.nodeType != Node.ELEMENT_NODE ? !!node.data.trim() : [
    node.tagName, node.getAttribute("class"), node.getAttributeNames(),
    [...node.childNodes].map(shape),
  ];
  for (const list of document.querySelectorAll("tbody, ul, ol, select, svg")) {
    const seen = {};
    for (const child of [...list.children]) {
      const key = JSON.stringify(shape(child));
      if ((seen[key] = (seen[key] || 0) + 1) > 2) child.remove();
    }
  }
}"""

expect.set_options(timeout=PATIENCE * 1000)


class _Unlogged(WSGIRequestHandler):
    def log(self, *_):
        pass


def served(service):
    """The app at `service.url`, on threads of this process. It sends nothing by itself."""
    server = make_server(
        "127.0.0.1",
        service.port,
        lambda *request: service.app(*request),
        threaded=True,
        request_handler=_Unlogged,
    )
    return listening(server)


@contextmanager
def opened(browser, url, *, javascript=True, viewport=DESKTOP, standins=(), **options):
    """A tab. A script error, a breach of the security policy or a foreign request fails it."""
    faults = []

    def refuse(route):
        faults.append(f"A request for {route.request.url}")
        route.abort()

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    with browser.new_context(
        base_url=url, java_script_enabled=javascript, viewport=viewport, **options
    ) as context:
        context.set_default_timeout(PATIENCE * 1000)
        # Playwright matches a pattern itself. With a function, every request would wait for us.
        ours = "|".join(re.escape(f"{each}/") for each in (url, *standins))
        context.route(re.compile(f"^(?!{ours})"), refuse)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", note)
        yield tab
    assert faults == []


@pytest.fixture
def open_tab(service, browser):
    """Opens a signed-out tab, as `open_tab(javascript=False, viewport=PHONE)`.

    One database is enough for a browser: override `database` in the test's module.
    """
    try:
        scripts.axe()
    except NotInstalled as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))
    with served(service), ExitStack() as stack:
        yield lambda **options: stack.enter_context(opened(browser, service.url, **options))


def sign_in(tab, email, password=PASSWORD, at="/console/sign-in"):
    tab.goto(at)
    tab.get_by_label("E-mail address").fill(email)
    tab.get_by_label("Password").fill(password)
    press(tab, "Sign in")
    tab.wait_for_load_state()


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def follow(tab, name):
    tab.get_by_role("link", name=name, exact=True).first.click()


def accessibility_faults(tab, only=WCAG_AA):
    """Whatever axe finds on the page as it stands, however minor."""
    if not tab.evaluate("'axe' in window"):
        tab.evaluate(scripts.axe().decode())
    options = {"runOnly": only, "resultTypes": ["violations"], "preload": False}
    found = tab.evaluate("options => axe.run(options).then(all => all.violations)", options)
    return [f"{each['id']}: {node['html'][:160]}" for each in found for node in each["nodes"]]


def faults_wide_and_narrow(tab, pages):
    """Light on a desktop, then dark on a phone for the rules that colour and size can change.

    `pages` holds responses by name. Each is shown inside the page that the tab is on, since all
    share one stylesheet, and loading axe afresh costs more than running it.
    """
    faults = []
    for scheme, viewport, rules in (("light", DESKTOP, WCAG_AA), ("dark", PHONE, OF_APPEARANCE)):
        tab.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        tab.set_viewport_size(viewport)
        for name, page in pages.items():
            tab.evaluate(_SHOW, page.text)
            found = ["too wide"] * scrolls_sideways(tab)
            tab.evaluate(_THIN_OUT)
            found += accessibility_faults(tab, rules)
            faults += [f"{name}, {scheme}: {each}" for each in found]
    return faults


def scrolls_sideways(tab):
    return tab.evaluate("document.documentElement.scrollWidth > innerWidth")
