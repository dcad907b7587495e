import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import evalstats as es
from tests.reporting.designs import sliced
from tests.samples import cancer_run, fold_scores

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def test_a_report_needs_no_network_fits_a_phone_and_has_a_dark_mode(browser, awkward, tmp_path):
    scores = np.random.default_rng(0).uniform(0.7, 0.9, (30, 10))
    crowded = es.compare(fold_scores({f"{number:_>60}": row for number, row in enumerate(scores)}))
    for result in (es.compare(cancer_run()), crowded, *awkward.values()):
        address = es.report(result, tmp_path / "report.html").as_uri()
        page, requests = browser.new_page(viewport={"width": 360, "height": 740}, offline=True), []
        page.on("request", lambda request, seen=requests: seen.append(request.url))
        page.on("console", lambda message, seen=requests: seen.append(message.text))  # a blocked load shows here
        page.goto(address)
        assert requests == [address]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator(".headline").bounding_box()["y"] < 740
        page.emulate_media(color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 20, 20)"
        page.close()


def test_nothing_scrolls_out_of_view_on_a_desktop_and_the_first_screen_holds_the_picture(browser, awkward, tmp_path):
    page = browser.new_page(viewport={"width": 1000, "height": 800}, offline=True)
    for result in (awkward["decision"], sliced()):
        page.goto(es.report(result, tmp_path / "report.html").as_uri())
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        assert not any(
            page.locator(".table").evaluate_all("all => all.map(each => each.scrollWidth > each.clientWidth)")
        )
    for part in (".answer", ".alerts", "figure svg"):
        box = page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < 800
