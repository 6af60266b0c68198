"""Real browsers, and a page in each."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.arena.browser.screens import PHONE, assert_fits

PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "firefox": ["firefox-esr", "firefox"],
}
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The panel takes the window's focus, which a simulated click does not give back.
NO_DOWNLOAD_PANEL = {
    "browser.download.alwaysOpenPanel": False,
    "browser.download.panel.shown": True,
}

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="package", params=PROGRAMS)
def browser(request, playwright, downloads):
    path = next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)
    if not path:
        pytest.skip(f"no {request.param} on PATH; install it to test the pages there")
    options = {"executable_path": path, "downloads_path": downloads}
    if request.param == "chromium":
        launched = playwright.chromium.launch(args=FLAGS, **options)
    else:
        # This channel drives an ordinary Firefox, over WebDriver BiDi.
        options["firefox_user_prefs"] = NO_DOWNLOAD_PANEL
        launched = playwright.firefox.launch(channel="moz-firefox", **options)
    with closing(launched):
        try:
            launched.new_context().close()
        except Error as error:
            if "unknown command" not in error.message:
                raise
            pytest.skip(f"this Playwright is too new for this Firefox: {error.message}")
        yield launched


@pytest.fixture
def page(browser):
    """A page of a phone's width, which must log no error and never scroll sideways."""
    with browser.new_context(viewport={"width": PHONE, "height": 740}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: errors.append(message.text))
        yield page
        # Browsers log the requests that some tests break on purpose.
        assert not [error for error in errors if not error.startswith("Failed to load resource")]
        assert_fits(page)
