"""The built site, and the viewer's own page, in Chromium."""

import functools
import json
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from grader import viewer
from pkb.host.wire import HANDSHAKE, STATELESS
from tests.site.building import BUILDERS, build, copy_course
from tests.site.frames import HOSTILE, everywhere

ANOTHER_HOST = re.compile(r"^https?://(?!127\.0\.0\.1:)")
PHONE = {"width": 360, "height": 740}
expect.set_options(timeout=30_000)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module", params=BUILDERS)
def site(request, tmp_path_factory):
    """The site's folder and address. As on GitHub Pages, it is not at the root of its host."""
    folder = build(copy_course(tmp_path_factory.mktemp(request.param)), request.param)
    handler = functools.partial(QuietHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.fixture
def visit(browser):
    """Open a page. The test fails on any console error, and on any request to another host."""
    faults, contexts = [], []

    def refuse(route):
        faults.append(f"requested {route.request.url}")
        route.abort()

    def open_page(url, **options):
        contexts.append(browser.new_context(**options))
        contexts[-1].route(ANOTHER_HOST, refuse)
        page = contexts[-1].new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def shown(page, selector):
    return page.locator(selector).locator("visible=true")


def press(page, name):
    page.get_by_role("button", name=name).locator("visible=true").first.click()


def frame_in(page):
    return json.loads(shown(page, ".trace-inspector pre").text_content())


def test_step_through_a_case_and_switch_era(visit, site):
    page = visit(f"{site[1]}guide/trace-lab/")
    assert frame_in(page)["method"] == "initialize"
    press(page, "Next")
    assert frame_in(page)["result"]["protocolVersion"] == HANDSHAKE
    press(page, "sampling/createMessage")
    assert "02:00" in frame_in(page)["params"]["messages"][0]["content"]["text"]
    expect(shown(page, ".trace-summary")).to_contain_text("Now the server asks")

    press(page, "Stateless")
    assert frame_in(page)["method"] == "server/discover"
    page.get_by_role("link", name="Sampling refused").locator("visible=true").first.click()
    expect(shown(page, ".trace-command")).to_contain_text("--case sampling-refused")
    expect(shown(page, ".trace-era")).to_have_attribute("data-era", STATELESS)
    page.go_back()
    expect(shown(page, ".trace-command")).to_contain_text("--case resource-to-sampling")

    press(page, "Side by side")
    left, right = (era.bounding_box() for era in shown(page, ".trace-era").all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] <= right["x"]


def test_play_runs_to_the_end_and_stops(visit, site):
    page = visit("about:blank")
    page.clock.install()  # Before the page loads, or the theme's own timers go wrong.
    page.goto(f"{site[1]}guide/trace-lab/#summarize-and-save")
    press(page, "Play")
    expect(shown(page, ".trace-play")).to_have_text("Pause")
    page.clock.run_for(60_000)
    expect(shown(page, ".trace-play")).to_have_text("Play")
    assert frame_in(page)["result"]["content"][0]["text"] == "saved: Bread in brief"


def test_a_lessons_viewer_by_keyboard(visit, site):
    page = visit(f"{site[1]}lesson07/")
    page.get_by_role("button", name="Side by side").focus()
    page.keyboard.press("Tab")
    for key in ("ArrowDown", "ArrowRight", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    assert frame_in(page)["method"] == "notifications/initialized"
    expect(page.locator(":focus")).to_have_attribute("aria-current", "step")
    page.keyboard.press("End")
    expect(page.locator(":focus")).to_be_in_viewport()
    page.keyboard.press("Home")
    assert frame_in(page)["method"] == "initialize"


def test_frames_can_be_read_without_javascript(visit, site):
    page = visit(f"{site[1]}guide/trace-lab/", java_script_enabled=False)
    expect(shown(page, ".trace-era")).to_have_count(12)
    page.locator(".trace-step summary").first.click()
    assert json.loads(shown(page, ".trace-json").text_content())["method"] == "initialize"


def test_search_finds_an_error_message(visit, site):
    page = visit(site[1])
    if page.locator("input[name=query]").count():
        page.locator("input[name=query]").click()
    else:  # Zensical has a button, which opens a dialog.
        page.locator(".md-search__button").click()
        expect(page.get_by_placeholder("Search")).to_be_focused()
    page.keyboard.type("McpError", delay=50)
    page.locator("a[href*='troubleshooting/'][href*='mcperror']").first.click()
    expect(page.locator("h1")).to_contain_text("Troubleshooting")


def test_solutions_take_two_deliberate_clicks(visit, site):
    page = visit(f"{site[1]}lesson07/")
    page.get_by_role("link", name="Solutions and common mistakes").click()
    answer = page.locator("article pre").first
    expect(answer).to_be_hidden()
    page.get_by_text("Show the answer").first.click()
    expect(answer).to_be_visible()


def test_every_page_fits_a_phone(visit, site):
    folder, address = site
    page = visit(address, viewport=PHONE, color_scheme="dark")
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    for path in sorted(folder.rglob("index.html")):
        if path.parent.name != "solutions":
            page.goto(address + path.relative_to(folder).as_posix())
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path


def test_a_script_in_a_sample_note_stays_text(visit, site):
    page = visit(f"{site[1]}guide/trace-lab/#prompt-to-sampling")
    shown(page, "[data-to=model] button").click()
    expect(shown(page, ".trace-inspector")).to_contain_text('<script>alert("hello")</script>')
    expect(page.locator(".trace script")).to_have_count(0)


def test_the_viewers_own_page_shows_hostile_text_as_text(visit, tmp_path):
    frames = everywhere(HOSTILE)
    path = tmp_path / "trace.html"
    path.write_text(viewer.page(HOSTILE, {HANDSHAKE: frames, STATELESS: []}), encoding="utf-8")
    page = visit(path.as_uri())
    seen = []
    for step in page.locator(".trace-steps .trace-step").all():
        step.click()
        if step.get_attribute("data-kind") != "aside":
            seen.append(frame_in(page))
    assert seen == [frame["message"] for frame in frames]
    assert page.evaluate("window.hacked") is None
    expect(page.locator(".trace :is(script, img)")).to_have_count(0)
