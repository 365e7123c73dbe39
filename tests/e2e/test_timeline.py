"""The timeline in headless Chromium. SCREENSHOT=docs/timeline.png also makes that picture."""

from __future__ import annotations

import itertools
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright
from timeline_data import BRANCHES, WEEKS, Json, Log, record_weeks, session_id, spread

RETRIES, PASSKEYS = 6, 8  # positions in WEEKS
AWKWARD = [
    "</script><script>document.title = 'ran'</script><!--",
    '<img src="picture.png"> <b>bold</b> &amp; {{data}}',
    "תקן את הבאג בקובץ upload.py עכשיו",
    "Répare l’écran 認証エラー " + "x" * 300,
]


class Timeline(unittest.TestCase):
    browser: Browser
    root: Path
    recorded: list[Json]
    weeks: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.recorded = record_weeks(Log(cls.root, "recorded"))
        log = Log(cls.root, "weeks")
        log.take_in(spread(cls.recorded))
        cls.weeks = log.page("weeks.html")
        chromium = os.environ.get("CHROMIUM_BIN") or shutil.which("chromium")
        assert chromium, "install chromium, or set CHROMIUM_BIN"
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = playwright.chromium.launch(executable_path=chromium)
        cls.addClassCleanup(cls.browser.close)
        expect.set_options(timeout=30_000)

    def open(self, path: Path, width: int = 1400, **options: Any) -> Page:
        """Any error, breach of the page's policy or request for anything else fails the test."""
        self.page = page = self.browser.new_page(
            viewport={"width": width, "height": 720}, locale="en-GB", timezone_id="UTC", **options
        )
        faults: list[str] = []
        self.addCleanup(lambda: self.assertEqual(faults, []))
        self.addCleanup(page.close)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: faults.append(message.text))
        own = path.as_uri()
        page.on("request", lambda asked: faults.extend({asked.url.partition("#")[0]} - {own}))
        page.goto(path.as_uri())
        return page

    def session(self, number: int) -> Locator:
        return self.page.locator(f'.session[data-id="{session_id(number)}"]')

    def shown(self) -> Locator:
        return self.page.locator(".session:not([hidden])")

    def assert_apart(self, selector: str) -> None:
        script = "all => all.map(each => each.getBoundingClientRect().toJSON())"
        boxes = self.page.eval_on_selector_all(selector, script)
        self.assertGreater(len(boxes), 1)
        for a, b in itertools.combinations(boxes, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            self.assertLess(min(across, down), 0.5, (a, b))

    def test_weeks_of_sparse_work_are_legible(self) -> None:
        page = self.open(self.weeks)
        expect(self.shown()).to_have_count(len(WEEKS))
        self.assert_apart(".session:not([hidden])")
        self.assert_apart("#ticks span")
        steps = "".join(each[3] for each in WEEKS)
        for kind, step in [("commit", "C"), ("compaction", "Z"), ("delegation", "D")]:
            expect(page.locator("#totals")).to_contain_text(f"{steps.count(step)} {kind}s")
            expect(self.session(RETRIES).locator(f".{kind}")).to_be_visible()
        self.assertCountEqual(page.locator(".lane b").all_inner_texts(), BRANCHES.values())
        page.select_option("#grouping", "cluster")
        lanes = page.locator(".lane b").all_inner_texts()
        self.assertLessEqual({"upload", "auth", "billing", "search"}, set(lanes))
        expect(page.locator("#links .continues")).to_have_count(2)

    def test_a_click_opens_the_recap_and_its_links_lead_on(self) -> None:
        page = self.open(self.weeks)
        self.session(RETRIES).click()
        for text in ["retries fail after a 503", "test_gives_up", "src/upload/retry.py", "Update"]:
            expect(page.locator("#recap")).to_contain_text(text)
        expect(page.locator("#links .shared")).to_have_count(2)
        if picture := os.environ.get("SCREENSHOT"):
            folder = page.locator("#recap").get_by_text(str(self.root))
            folder.evaluate("line => { line.textContent = '~/code/parcel' }")
            page.screenshot(path=picture)
        page.locator("#recap .link", has_text="resumable").click()
        page.reload()
        expect(page.locator("#recap h2")).to_contain_text("resumable")

    def test_no_work_stands_under_another_days_label(self) -> None:
        page = self.open(self.weeks, width=700)
        page.click("#zoom-all")
        expect(page.locator("#grid .boundary")).to_have_count(5)
        wrong = page.evaluate("""() => [...document.querySelectorAll("#ticks .day")].flatMap(
            (label) => state.shown.filter((session) => {
                const x = state.layout.x(session.from) + 2 - parseFloat(label.style.left);
                const day = `${new Date(session.start).getDate()}`;
                return x >= 0 && x < label.offsetWidth && label.textContent.split(" ")[0] !== day;
            }).map((session) => session.title))""")
        self.assertEqual(wrong, [])
        self.assertGreaterEqual(page.locator("#ticks .day").count(), 5)

    def test_the_recap_moves_nothing_and_has_the_essentials_in_sight(self) -> None:
        page = self.open(self.weeks, permissions=["clipboard-read", "clipboard-write"])
        before = self.session(RETRIES).bounding_box()
        self.session(RETRIES).click()
        self.assertEqual(self.session(RETRIES).bounding_box(), before)
        for text in ["src/upload/retry.py", "One test still fails", str(self.root / "parcel")]:
            expect(page.locator("#recap").get_by_text(text).first).to_be_in_viewport()
        for kind in ["commit", "compaction", "delegation"]:
            expect(page.locator(f"#recap li:has(.{kind})")).to_contain_text(re.compile(r"\d:\d\d"))
        page.click("#recap .resume button")
        self.assertIn(session_id(RETRIES), page.evaluate("navigator.clipboard.readText()"))

    def test_a_lane_or_a_topic_filters_and_keeps_the_period(self) -> None:
        page = self.open(self.weeks)
        days = page.locator("#ticks span").all_inner_texts()
        page.locator(".lane button", has_text=BRANCHES["upload"]).click()
        expect(self.shown()).to_have_count(4)
        self.assertEqual(page.locator("#ticks span").all_inner_texts(), days)
        page.click("#chosen button")
        expect(self.shown()).to_have_count(len(WEEKS))
        self.session(RETRIES).click()
        page.locator("#recap button.chip").first.click()
        expect(self.session(PASSKEYS)).to_be_hidden()
        expect(self.session(RETRIES)).to_be_visible()
        self.assertEqual(page.locator("#ticks span").all_inner_texts(), days)

    def test_a_short_id_opens_a_session_and_back_returns_to_it(self) -> None:
        page = self.open(self.weeks)
        page.goto(f"{self.weeks.as_uri()}#{session_id(RETRIES)[:8]}")
        expect(page.locator("#recap h2")).to_have_text(WEEKS[RETRIES][1])
        self.session(0).click()
        expect(page.locator("#recap h2")).to_have_text(WEEKS[0][1])
        page.go_back()
        expect(page.locator("#recap h2")).to_have_text(WEEKS[RETRIES][1])

    def test_a_narrow_window(self) -> None:
        page = self.open(self.weeks, width=640)
        page.click("#zoom-all")
        is_cut = "all => all.some(b => b.scrollHeight > b.clientHeight + 2)"
        self.assertFalse(page.eval_on_selector_all(".lane b", is_cut))
        self.session(RETRIES).click()
        page.locator("#recap section").last.scroll_into_view_if_needed()
        expect(page.locator("#recap h2")).not_to_be_in_viewport()
        expect(page.locator("#recap .close")).to_be_in_viewport(ratio=1)

    def test_filters_and_search(self) -> None:
        page = self.open(self.weeks)
        page.fill("#search", "PASSKEY.py")
        expect(self.shown()).to_have_count(1)
        self.session(PASSKEYS).click()
        expect(page.locator("#recap mark").first).to_have_text("passkey.py")
        page.fill("#search", "no such thing")
        expect(page.locator("#nothing")).to_be_visible()
        page.keyboard.press("Escape")
        expect(self.shown()).to_have_count(len(WEEKS))
        chip = page.locator("#types button", has_text="troubleshooting")
        chip.click()
        expect(self.shown()).to_have_count(int(chip.locator("small").inner_text()))
        page.select_option("#grouping", "type")
        expect(page.locator(".lane b")).to_have_text(["troubleshooting"])

    def test_the_keyboard_alone_will_do(self) -> None:
        page = self.open(self.weeks)
        press = page.keyboard.press
        press("Home")
        for _ in range(5):
            press("+")
        self.assertLess(self.shown().count(), 4)
        for number in range(1, len(WEEKS)):
            press("ArrowRight")
            expect(self.session(number)).to_be_focused()
        press("Enter")
        expect(page.locator("#recap h2")).to_have_text(WEEKS[-1][1])
        for key in ["Escape", "0", "Home", "ArrowDown"]:
            press(key)
        expect(page.locator("#recap")).to_be_hidden()
        expect(page.locator(".session:focus")).not_to_have_attribute("data-id", session_id(0))
        press("/")
        page.keyboard.type("passkeys\n")
        expect(self.session(PASSKEYS)).to_be_focused()

    def test_dragging_pans_and_opens_nothing(self) -> None:
        page = self.open(self.weeks)
        page.click("#zoom-in")
        before = self.session(RETRIES).bounding_box()
        assert before
        page.mouse.move(before["x"] + 20, before["y"] + 20)
        page.mouse.down()
        page.mouse.move(before["x"] + 120, before["y"] + 20, steps=4)
        page.mouse.up()
        after = self.session(RETRIES).bounding_box()
        assert after
        self.assertAlmostEqual(after["x"] - before["x"], 100, delta=1)
        expect(page.locator("#recap")).to_be_hidden()
        page.click("#overview-plot", position={"x": 2, "y": 10})
        expect(self.session(0)).to_be_visible()

    def test_the_theme_follows_the_system_and_the_button(self) -> None:
        page = self.open(self.weeks, color_scheme="dark")
        expect(page.locator("body")).not_to_have_css("background-color", "rgb(255, 255, 255)")
        page.click("#theme")
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")

    def test_recorded_text_stays_text(self) -> None:
        log = Log(self.root, "awkward")
        for number, text in enumerate(AWKWARD):
            log.prompt(session_id(number), text)
        page = self.open(log.page("awkward.html"), width=420)
        for number, text in enumerate(AWKWARD):
            self.session(number).click()
            self.assertEqual(page.locator("#recap .quote p").last.text_content(), text)
            expect(page.locator("#recap h2")).to_have_css(
                "direction", "rtl" if "ת" in text else "ltr"
            )
            self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), 420)
            page.keyboard.press("Escape")
        self.assertEqual(page.title(), "parcel · hookctl timeline")
        page.fill("#search", "ecran 認証")
        expect(self.shown()).to_have_count(1)

    def test_an_empty_log_gives_a_page_that_says_so(self) -> None:
        page = self.open(Log(self.root, "empty").page("empty.html"))
        for key in ["ArrowLeft", "+", "0", "Escape"]:
            page.keyboard.press(key)
        expect(page.locator("#nothing")).to_contain_text("No sessions")

    def test_a_thousand_sessions(self) -> None:
        log = Log(self.root, "year")
        log.take_in(spread(self.recorded, copies=72))
        page = self.open(log.page("year.html"))
        self.assertLess(self.shown().count(), 60)
        expect(self.shown().last.locator(".label")).to_be_visible()
        page.click("#zoom-all")
        expect(self.shown()).to_have_count(72 * len(WEEKS))
        self.assert_apart(".session:not([hidden])")
        self.assert_apart("#ticks span")
        page.fill("#search", "passkeys")
        expect(page.locator("#totals")).to_contain_text("72 of 1,008 sessions")
