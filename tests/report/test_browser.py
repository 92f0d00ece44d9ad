import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.report.chromium import find_chromium, launched, opened

PAGES = ["report.html", "patients/report.html"]


@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        stop = pytest.fail if os.environ.get("LFO_REQUIRE_CHROMIUM") else pytest.skip
        stop("No Chromium on PATH: install it, or set LFO_CHROMIUM to its path.")
    with launched() as browser:
        yield browser


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def faults(browser, path):
    with opened(browser, path) as seen:
        page = seen.page
        cells = page.locator("td").all_text_contents()
        found = {
            "console": seen.errors,
            "network": seen.requests,
            "markup": page.locator("script").count() or not {"<script>", "$x$"} <= set(cells),
            "image": page.evaluate("[...document.images].some(image => !image.naturalWidth)"),
            "link": page.evaluate("[...document.links].some(a => !document.querySelector(a.hash))"),
        }
    return {kind for kind, fault in found.items() if fault}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_opens_offline_without_errors_and_arms_stay_text(browser, hurried, name):
    assert faults(browser, hurried.folder / name) == set()


@pytest.mark.parametrize(
    ("sound", "spoilt", "expected"),
    [
        ("<td>&lt;script&gt;", "<td><script></script>", {"markup"}),
        ("<main>", "<main><script>1</script>", {"markup", "console"}),
        ("<main>", '<main><img src="SERVER/a.png">', {"network", "console", "image"}),
        ('id="forecasts"', "", {"link"}),
    ],
)
def test_a_spoilt_page_is_caught(browser, hurried, server, tmp_path, sound, spoilt, expected):
    page = (hurried.folder / PAGES[1]).read_text(encoding="utf-8")
    path = tmp_path / "spoilt.html"
    path.write_text(page.replace(sound, spoilt.replace("SERVER", server)), encoding="utf-8")
    assert faults(browser, path) == expected


def test_the_summary_fits_the_first_screen_even_when_nothing_converged(browser, hurried):
    with opened(browser, hurried.folder / PAGES[0]) as seen:
        box = seen.page.locator("#summary").bounding_box()
        assert box["y"] + box["height"] <= 800
        assert seen.page.evaluate("document.documentElement.scrollWidth") <= 1280
