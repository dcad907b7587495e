import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import evalstats as es
from tests.reporting.designs import of_cancer, sliced
from tests.samples import fold_scores, noisy_scores

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
# Of 40 characters, with no place at which a browser would break them.
LONG_NAMES = [f"gradient_boosting_with_all_features_{end}" for end in ("base", "wide", "deep")]


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def desktop(browser):
    return browser.new_page(viewport={"width": 1000, "height": 800}, offline=True)


def scrolling(page):
    """With everything unfolded, the start of each thing that scrolls sideways."""
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    return page.locator("html, .table").evaluate_all(
        "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.innerText.slice(0, 200))"
    )


def test_a_report_needs_no_network_fits_a_phone_and_has_a_dark_mode(browser, awkward, tmp_path):
    scores = np.random.default_rng(0).uniform(0.7, 0.9, (30, 10))
    crowded = es.compare(fold_scores({f"{number:_>60}": row for number, row in enumerate(scores)}))
    page, requests = browser.new_page(viewport={"width": 360, "height": 740}, offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: requests.append(message.text))  # a blocked load shows here
    page.emulate_media(color_scheme="dark")
    for number, result in enumerate([of_cancer(), crowded, *awkward.values()]):
        address = es.report(result, tmp_path / f"{number}.html", full=True).as_uri()
        requests.clear()
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator(".headline").bounding_box()["y"] < 740
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 20, 20)"
        assert requests == [address]


def test_nothing_scrolls_out_of_view_on_a_desktop_and_the_first_screen_holds_the_picture(desktop, awkward, tmp_path):
    for result in (awkward["decision"], sliced()):
        desktop.goto(es.report(result, tmp_path / "report.html").as_uri())
        assert scrolling(desktop) == []
    for part in (".answer", ".alerts", "figure svg"):
        box = desktop.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < 800


@pytest.mark.parametrize(
    ("kind", "length"), [("gate", 40), ("two models", 40), ("three models", 40), ("three models", 24)]
)
def test_long_names_make_nothing_scroll_sideways_on_a_desktop(kind, length, desktop, tmp_path):
    """Names of 40 characters are numbered in a table of pairs. Those of 24 are not, and stand three in a row."""
    old, new, third = (name[-length:] for name in LONG_NAMES)
    table = noisy_scores(1500).rename(columns={"old": old, "new": new})
    table["sales_region"] = np.resize(["Europe and Middle East", "North America", "Asia-Pacific"], len(table))
    table[new] = table[new].mask(table["sales_region"] == "Asia-Pacific", 1 - table[new])
    if kind == "three models":
        table[third] = table[old] ** 2
    predictions = es.read_predictions(table, keep="sales_region", threshold=0.5)
    if kind == "gate":
        result = es.gate(predictions, new, old, margin={"error": 0.01, "roc_auc": 0.01}, by="sales_region")
    else:
        result = es.compare(predictions, metric="error", by="sales_region", rope=0.01)
    desktop.goto(es.report(result, tmp_path / "report.html").as_uri())
    assert scrolling(desktop) == []
