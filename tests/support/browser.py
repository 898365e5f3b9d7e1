"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.servers import NotInstalled

PHONE = {"width": 390, "height": 844}
DESKTOP = {"width": 1280, "height": 900}
# The headless shell has no window to draw, and takes a third of the time.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser"]
# No emulated graphics card, and no new process for each page.
OPTIONS = ["--disable-gpu", "--disable-software-rasterizer", "--disable-site-isolation-trials"]


def chromium():
    """A context manager that gives the browser."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        raise NotInstalled(f"Chromium is not installed. On Debian: apt-get install {PROGRAMS[0]}")
    return _launched(program)


@contextmanager
def _launched(program):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OPTIONS)
        yield browser
        browser.close()
