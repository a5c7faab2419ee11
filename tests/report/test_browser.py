"""The report in headless Chromium. Run with `pytest -m browser`."""

import shutil
from dataclasses import replace

import pytest

from aletheia.frontends.report import page
from tests.conftest import posix_only

pytestmark = pytest.mark.browser

ROWS = ".memory > summary"
CLASS_NAMES = "all => all.map(each => each.className)"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    on_path = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(filter(None, on_path), None))


@pytest.fixture
def show(browser, tmp_path):
    """Opens an overview's page, and fails the test if that logs an error or requests anything."""
    file, faults, tabs = tmp_path / "report.html", [], []

    def on_request(request):
        if request.url.partition("#")[0] != file.as_uri():
            faults.append(request.url)

    def open_page(overview, address="", **options):
        file.write_bytes(page(overview))
        tab = browser.new_page(offline=True, **options)
        tabs.append(tab)
        tab.on("request", on_request)
        for event in ("console", "pageerror", "dialog", "popup"):
            tab.on(event, lambda fault: faults.append(str(fault)))
        tab.goto(file.as_uri() + address)
        return tab

    open_page.faults = faults
    yield open_page
    for tab in tabs:
        tab.close()
    assert faults == []


def states(tab):
    return [each.split()[1] for each in tab.eval_on_selector_all(".memory", CLASS_NAMES)]


def focused(tab):
    return tab.evaluate("document.activeElement.id || document.activeElement.textContent")


@posix_only
@pytest.mark.parametrize("bypass_csp", [False, True])
def test_hostile_text_stays_text_even_without_the_policy(app, hostile, show, bypass_csp):
    tab = show(app.project.overview(), "#tag=<img src=x>&order=__proto__", bypass_csp=bypass_csp)
    tab.click("#clear")
    for summary in tab.locator(ROWS).all():
        summary.click()
    tab.locator(".tile", has_text="<img").click()
    tab.select_option("#tag", "__proto__")
    tab.click(ROWS)
    for shown in (".body", "del", "ins", ".claim"):
        assert hostile in tab.text_content(shown)
    assert 'x" onfocus="window.pwned=1 &lt;b' in tab.text_content(".about")
    assert tab.locator("img, a, link, iframe, [onload], [onerror], [onfocus]").count() == 0
    assert tab.evaluate("[window.pwned, document.scripts.length]") == [None, 2]


def test_the_policy_refuses_markup_from_a_string(app, show):
    tab = show(app.project.overview())
    attempt = (
        "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.name } }"
    )
    assert tab.evaluate(attempt) == "TypeError"
    assert tab.get_by_role("heading", name="Nothing is remembered yet").is_visible()
    assert "0 of 1 source file" in tab.text_content("#coverage-summary")
    assert all("Trusted" in fault for fault in show.faults)
    show.faults.clear()


def test_search_filters_and_pictures(app, team, show):
    app.project.recall("checksum")
    tab = show(app.project.overview())
    assert tab.text_content("#health-summary") == "3 of 7 memories need a look."
    for control, value, expected in [
        ("#state", "attention", ["broken", "stale", "check"]),
        ("#kind", "decision", ["agreed"]),
        ("#tag", "sums", ["ok"]),
        ("#folder", "lib/net/", ["check", "agreed"]),
    ]:
        tab.select_option(control, value)
        assert states(tab) == expected
        tab.click("#clear")
    tab.fill("#search", "WAIT tuesdays")
    assert (states(tab), tab.text_content("#count")) == (["unanchored"], "1 of 7 memories")
    tab.fill("#search", "zebra")
    assert tab.is_visible("#no-match")
    tab.click("#clear")
    tab.select_option("#order", "served")
    assert states(tab)[0] == "ok"

    tile = tab.get_by_role("button", name="app/ 2/2 files covered")
    assert tile.get_attribute("title") == "app/: 1 broken, 1 holds"
    tile.click()
    assert states(tab) == ["ok", "broken"]
    tab.locator("#ring .broken").dispatch_event("click")
    tab.reload()
    assert states(tab) == ["broken"]
    tab.get_by_role("button", name="Broken the code", pressed=True).click()
    tab.get_by_role("button", name="all", exact=True).click()
    assert len(states(tab)) == 7


def test_the_keyboard_alone(app, team, show):
    tab = show(app.project.overview(), permissions=["clipboard-read", "clipboard-write"])

    def press(*keys):
        for key in keys:
            tab.keyboard.press(key)

    press("Tab", "Enter")
    assert focused(tab) == "list-title"
    press("/", "l", "i", "b", "/", "ArrowDown", "ArrowDown")
    assert tab.input_value("#search") == "lib/"
    assert "Dialling" in focused(tab)
    press("Enter")
    assert "8080" in tab.text_content("ins")
    press("Tab", "Tab", "Tab", "Tab", "Enter")
    tab.get_by_text("Copied").first.wait_for()
    assert tab.evaluate("navigator.clipboard.readText()") == f"aletheia confirm {team['check']}"
    tab.focus(".tile")
    press("Enter")
    assert tab.locator("#crumbs :focus").count() == 1


def test_dark_mode_and_a_narrow_window(app, team, show):
    tab = show(app.project.overview(), color_scheme="dark", viewport={"width": 320, "height": 700})
    red = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4))"
    assert tab.evaluate(red) < 50
    tab.get_by_role("button", name="Dark mode", pressed=True).click()
    assert tab.evaluate(red) > 200
    for summary in tab.locator(ROWS).all():
        summary.click()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320


def test_ten_thousand_memories_are_drawn_a_page_at_a_time(app, show):
    app.remember("It sends", "symbol:app/upload.py::Uploader.send")
    overview = app.project.overview()
    [profile] = overview.profiles
    files = tuple(f"src/part{number % 40}/file{number}.py" for number in range(10_000))
    profiles = tuple(replace(profile, paths=(file,)) for file in files)
    tab = show(replace(overview, profiles=profiles, source_files=files))
    assert tab.locator(ROWS).count() == 25
    assert tab.locator("*").count() < 2_000
    tab.click("#next")
    assert tab.text_content("#page-number") == "Page 2 of 400"
    assert "file25.py" in focused(tab)
    tab.click("#more-tiles")
    assert tab.locator(".tile").count() == 40
    tab.fill("#search", "file9999")
    assert tab.text_content("#count") == "1 of 10,000 memories"
