import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def open_offline(report, width):
    """The page in headless Chromium. It must log nothing, fetch nothing and fit the width."""
    playwright = pytest.importorskip("playwright.sync_api")
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": width, "height": 800})
        trouble, requests = [], []
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert trouble == []
        assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
