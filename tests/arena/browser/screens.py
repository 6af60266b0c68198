"""A phone's width and a desktop's, which every page must fit."""

PHONE, DESKTOP = 360, 1280


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
