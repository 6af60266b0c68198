"""A phone's width and a desktop's, which every page must fit."""

import pytest

PHONE, DESKTOP = 360, 1280


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


# For what our script alone decides, with no layout, focus or history in it.
one_browser = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
