"""Headless Chromium. Run as a module, it succeeds only if there is one."""

import os
import shutil
import sys
from contextlib import contextmanager
from types import SimpleNamespace

from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def find_chromium():
    names = [os.environ["LFO_CHROMIUM"]] if os.environ.get("LFO_CHROMIUM") else _NAMES
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launched():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_OFFLINE)
        yield browser
        browser.close()


@contextmanager
def opened(browser, path):
    """The page, with its console's errors and its requests for anything but itself."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    seen = SimpleNamespace(page=page, errors=[], requests=[])

    def on_console(message):
        if message.type in ("error", "warning"):
            seen.errors.append(message.text)

    def on_request(request):
        if request.url != path.as_uri() and not request.url.startswith("data:"):
            seen.requests.append(request.url)

    page.on("console", on_console)
    page.on("pageerror", lambda error: seen.errors.append(error.message))
    page.on("request", on_request)
    page.set_default_timeout(180_000)
    page.goto(path.as_uri())
    yield seen
    page.close()


if __name__ == "__main__":
    sys.exit(find_chromium() is None)
