"""The report in headless Chromium, and in any Firefox on PATH. Run with `pytest -m browser`."""

import os
import shutil
from dataclasses import replace
from functools import cache

import pytest

from aletheia.frontends.report import page
from aletheia.instructions.answers import Answer
from tests.conftest import posix_only

pytestmark = pytest.mark.browser

ROWS = ".memory > summary"
CLASS_NAMES = "all => all.map(each => each.className)"
QUIET_FIREFOX = {
    "app.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "toolkit.telemetry.enabled": False,
}

# Firefox is slow to start and cannot emulate everything, so it gets the main tests only.
in_firefox_too = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def on_path(*names):
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    """Starts each browser once. Playwright turns off their background networking."""
    from playwright.sync_api import sync_playwright

    @cache
    def launched(name):
        if name == "chromium":
            program = on_path("chromium", "chromium-browser", "google-chrome")
            return playwright.chromium.launch(executable_path=program)
        return playwright.firefox.launch(
            channel="moz-firefox",  # an ordinary Firefox, over WebDriver BiDi
            executable_path=on_path("firefox-esr", "firefox") or pytest.skip("no Firefox on PATH"),
            firefox_user_prefs=QUIET_FIREFOX,
            env=os.environ | {"HOME": str(tmp_path_factory.mktemp("firefox"))},
        )

    with sync_playwright() as playwright:
        yield launched


@pytest.fixture
def browser(launch, request):
    return launch(getattr(request, "param", "chromium"))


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


def go_back(tab):
    wait = "new Promise(done => { addEventListener('hashchange', () => done()); history.back() })"
    tab.evaluate(wait)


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
    for shown in (".body", "details:not([open]) > pre", ".claim"):
        assert hostile in tab.text_content(shown)
    assert hostile[-30:] in tab.text_content("ins")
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


@in_firefox_too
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


@in_firefox_too
def test_back_undoes_one_step_and_a_reload_loses_nothing(app, team, show):
    app.git("add", "-A")
    app.git("commit", "-qm", "Use another port", env={"GIT_AUTHOR_NAME": "Grace"})
    tab = show(app.project.overview())
    assert "counts once" in tab.text_content(".note")
    tab.select_option("#state", "attention")
    tab.select_option("#folder", "lib/net/")
    tab.click(ROWS)
    tab.wait_for_url(f"**/*open={team['check']}")
    tab.locator("#search").press_sequentially("zebra")
    assert states(tab) == []
    go_back(tab)
    tab.reload()
    assert "changed by Grace" in tab.text_content(".change")
    assert "Use another port" in tab.text_content(".change")
    assert "added by Test" in tab.text_content(".about")
    go_back(tab)
    assert states(tab) == ["broken", "stale", "check"]
    go_back(tab)
    assert len(states(tab)) == 7


@in_firefox_too
def test_a_shared_link_opens_at_the_list_on_a_phone(app, team, show):
    tab = show(app.project.overview(), "#folder=./lib/net", viewport={"width": 360, "height": 640})
    assert states(tab) == ["check", "agreed"]
    assert 0 < tab.locator(ROWS).first.bounding_box()["y"] < 600
    tab.click("#legend .check")
    tab.get_by_role("button", name="Show 1 memory").click()
    assert 0 < tab.locator(ROWS).bounding_box()["y"] < 600


def test_a_search_takes_paths_lines_and_tags_as_people_paste_them(app, team, show):
    tab = show(app.project.overview())
    for typed in ("app/upload.py:19-20", "./app/upload.py", "upload.py:20:5", "#sums", "`251`"):
        tab.fill("#search", typed)
        assert states(tab) == ["ok"], typed
    tab.fill("#search", "app/upload.py:2")
    assert states(tab) == []


def test_a_folder_has_the_memories_that_list_gives_for_it(app, team, show):
    for path in ("api/v1/views.py", "api/v1/schema.sql", "api/v2/views.py", "web/main.ts"):
        app.write(path, "")
    for number, glob in enumerate(["api/**", "**/*.sql", "**", "api/*/views.py", "*.ts"]):
        app.remember(f"Rule {number}", kind="rule", scope=[glob], force=True)
    project = app.project
    tab = show(project.overview())
    for folder in ("api/v1/", "api/v2", "api/v1/views.py", "web", "lib/old.py", "lib/net/"):
        tab.goto(f"{tab.url.partition('#')[0]}#folder={folder}")
        tab.wait_for_function("() => history.state")
        shown = tab.locator(".about > code:first-of-type").all_text_contents()
        assert sorted(shown) == [each.id for each in project.list(path=folder)], folder


def test_the_worst_tile_comes_first_and_a_double_click_is_one(app, show):
    for number in range(30):
        app.write(f"lib/a/b/file{number}.py", f"def job{number}():\n    return {number}\n")
        app.write(f"app/part{number // 2}/file{number}.py", "")
    app.write("lib/other.py", "")
    app.remember("It has a job", "symbol:lib/a/b/file9.py::job9")
    app.write("lib/a/b/file9.py", "")
    tab = show(app.project.overview())
    tab.locator(".tile").first.dblclick()
    assert tab.input_value("#folder") == "lib/"
    tab.locator(".tile").first.click()
    assert tab.locator(".tile b").first.text_content() == "file9.py"


def test_lessons_statements_and_code_spans(app, show):
    app.remember("Write ``a `b` c`` and `d`, never ``e", kind="lesson")
    app.write("CLAUDE.md", "- There are 3 tries.\n- The sum is modulo 251.\n- Be kind.\n")
    false, true, advice = [entry.id for entry in app.project.queue().entries]
    answers = [
        Answer(false, "false", ["app/upload.py:3"], correction="There are 5 tries."),
        Answer(true, "true", ["app/upload.py:20"]),
        Answer(advice, "unprovable"),
    ]
    list(app.project.answer_all(answers))
    app.edit("app/upload.py", "251", "257")
    tab = show(app.project.overview())
    assert tab.locator(".lesson .claim code").all_text_contents() == ["a `b` c", "d"]
    tab.click(".document summary")
    first = tab.locator(".document li").first
    assert "Line 1 should say: There are 5 tries." in first.text_content()
    badges = tab.locator(".document li .badge").all_text_contents()
    assert badges[::2] == ["False", "Unprovable"]
    assert badges[1] in ("In doubt", "Stale")
    first.get_by_role("button").click()
    assert tab.text_content(".command code") == "aletheia audit --fix"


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
    press("/", "x")
    assert tab.input_value("#search") == "x"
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
    tab.reload()
    assert tab.text_content("#page-number") == "Page 2 of 400"
    tab.click("#more-tiles")
    assert tab.locator(".tile").count() == 40
    tab.fill("#search", "file9999")
    assert tab.text_content("#count") == "1 of 10,000 memories"
