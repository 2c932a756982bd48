"""A real browser, for the tests of everything that is shown on a page."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    """Chromium. Playwright holds an event loop while it is open, so it is closed after each module."""
    path = shutil.which("chromium")
    if path is None:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def outside():
    """The addresses beyond this machine that `page` asked for. It reaches none of them."""
    return []


@pytest.fixture
def page(browser, outside):
    """A tab that fails its test if a script throws, a dialog opens, or anything is asked of another machine."""
    errors = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    context = browser.new_context(viewport={"width": 1200, "height": 900})
    context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
    tab = context.new_page()
    tab.on("pageerror", lambda error: errors.append(error.stack or error.message))
    tab.on("dialog", lambda dialog: (errors.append(f"{dialog.type}: {dialog.message}"), dialog.dismiss()))
    yield tab
    context.close()
    assert not errors, f"Script errors: {errors}"
    assert not outside, f"Outside requests: {outside}"
