import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.services import skipping_if_unavailable
from tests.support.services.processes import UnavailableError

expect.set_options(timeout=30_000)


# For a module only: while Playwright runs, this thread can start no event loop.
@pytest.fixture(scope="module")
def browser():
    with skipping_if_unavailable():
        if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
            raise UnavailableError("no chromium on PATH: `apt-get install chromium fonts-noto-cjk`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the content policy, or a request to another host."""
    faults = []

    def note_message(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_context() as context:
        context.route(lambda url: not url.startswith("http://127.0.0.1:"), refuse)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", note_message)
        yield page
    assert not faults
