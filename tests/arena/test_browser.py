"""The reports and the web game, in real browsers, at a phone's width and a desktop's."""

import re
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from arena.explaining import explain
from arena.matches.match import Forfeit, Match
from arena.matches.referee import play_match
from arena.readers import read_recording
from arena.report import write_report
from arena.results.evaluation import Evaluation
from arena.results.tournament import Tournament
from arena.runs.plan import Entrant, Plan
from policies.rules import Rules

PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "firefox": ["firefox-esr", "firefox"],
}
PHONE, DESKTOP = 360, 1280
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The panel takes the window's focus, which a simulated click does not give back.
NO_DOWNLOAD_PANEL = {
    "browser.download.alwaysOpenPanel": False,
    "browser.download.panel.shown": True,
}
ODD = "</script><img src=x onerror=\"document.title='ran'\">&amp;{{7*7}}"
LONG = "w" * 80

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, playwright, downloads):
    path = next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)
    if not path:
        pytest.skip(f"no {request.param} on PATH; install it to test the pages there")
    options = {"executable_path": path, "downloads_path": downloads}
    if request.param == "chromium":
        launched = playwright.chromium.launch(args=FLAGS, **options)
    else:
        # This channel drives an ordinary Firefox, over WebDriver BiDi.
        options["firefox_user_prefs"] = NO_DOWNLOAD_PANEL
        launched = playwright.firefox.launch(channel="moz-firefox", **options)
    with closing(launched):
        try:
            launched.new_context().close()
        except Error as error:
            if "unknown command" not in error.message:
                raise
            pytest.skip(f"this Playwright is too new for this Firefox: {error.message}")
        yield launched


@pytest.fixture
def page(browser):
    """A page of a phone's width, which must log no error and never scroll sideways."""
    with browser.new_context(viewport={"width": PHONE, "height": 740}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: errors.append(message.text))
        yield page
        # Browsers log the requests that some tests break on purpose.
        assert not [error for error in errors if not error.startswith("Failed to load resource")]
        assert_fits(page)


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def open_report(page, tmp_path, result):
    write_report(result, path := tmp_path / "page.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert set(requests) <= {path.as_uri(), "data:,"}
    assert page.locator("img").count() == 0


def constant_players(kind, signs):
    """A run among players that each repeat one sign, the first being the one evaluated."""
    first, *others = (Entrant(name, name) for name in signs)
    sides = [(first,), tuple(others)] if kind == "evaluation" else [(first, *others), ()]
    plan = Plan(kind, *sides, 1, 0, Rules(rounds=30), {})
    return plan, [
        Match((a, b), plan.rules, seed, (bytes([signs[a]] * 30), bytes([signs[b]] * 30)))
        for (a, _), (b, _), seed in plan.slots(range(1))
    ]


def test_a_tournament_page(page, tmp_path):
    open_report(
        page, tmp_path, Tournament(*constant_players("tournament", {ODD: 1, "b": 0, LONG: 0}))
    )
    expect(page.locator("#standings tbody th")).to_have_text([f"1{ODD}", "2b", f"2{LONG}"])
    expect(page.locator("#cross tbody tr").first.locator("td")).to_have_text(["", "1-0-0", "1-0-0"])
    expect(page.locator("figcaption b")).to_have_text(["+30", "-15", "-15"])

    page.select_option("#match", label=f"{ODD} v b: +30 (game 1)")
    page.click("#next")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#position")).to_have_text("Round 3 of 30, margin +3")
    expect(page.locator("#move0")).to_have_text(f"{ODD}: paper, and wins")
    page.click("#back")
    expect(page.locator("#position")).to_have_text("Round 2 of 30, margin +2")
    page.locator("#round").fill("27")
    page.click("#run")
    expect(page.locator("#position")).to_have_text("Round 30 of 30, margin +30")
    expect(page.locator("#run")).to_have_text("Play")


def test_the_right_arrow_changes_the_round_and_never_the_match(page, tmp_path):
    open_report(
        page, tmp_path, Tournament(*constant_players("tournament", {"a": 1, "b": 0, "c": 0}))
    )
    for presses, focus in enumerate(["#match", "#round", "#next"], 2):
        page.focus(focus)
        page.keyboard.press("ArrowRight")
        expect(page.locator("#position")).to_contain_text(f"Round {presses} of")
    assert page.evaluate("document.getElementById('match').selectedIndex") == 0


@pytest.mark.parametrize("players", [7, 16])
def test_the_cross_table_shows_every_cell_and_name_whole(page, tmp_path, players):
    signs = {f"my_long_experiment_with_a_shared_prefix_v{n}": n % 3 for n in range(players)}
    open_report(page, tmp_path, Tournament(*constant_players("tournament", signs)))
    expect(page.locator("#cross td:visible")).to_have_count(players**2)
    hidden = """(all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1
        || each.getBoundingClientRect().right > innerWidth).length"""
    for width in (PHONE, 700, DESKTOP):
        page.set_viewport_size({"width": width, "height": 740})
        assert page.locator("#cross td, #cross th, figcaption span").evaluate_all(hidden) == 0
        assert_fits(page)


def test_an_evaluation_page_with_a_forfeit_before_the_first_round(page, tmp_path):
    plan, matches = constant_players("evaluation", {ODD: 1, "a": 0, "b": 0})
    matches[1] = replace(matches[1], moves=(b"", b""), forfeits=(Forfeit(0, 0, ODD),))
    open_report(page, tmp_path, Evaluation(plan, matches))
    expect(page.locator("#standings tbody th")).to_have_text(["b", "a"])
    expect(page.locator(".viewed:visible")).to_contain_text(f"forfeited at step 0: {ODD}")
    expect(page.locator("#position")).to_have_text("Round 0 of 0, margin 0")


def test_an_explanation_page_shows_what_led_each_round(page, tmp_path):
    match = play_match("bandit", "copy", Rules(rounds=40))
    explanation = explain(replace(match, players=("bandit", ODD)))
    open_report(page, tmp_path, explanation)
    assert ODD in page.title()
    expect(page.get_by_text("Plays like copy")).to_be_visible()
    page.locator("#round").fill("40")
    expect(page.locator("#leads")).to_contain_text(
        explanation.players[0].leaders.timeline("row")[-1]
    )


def test_a_review_page_hides_no_column(page, tmp_path):
    matches = [play_match("ngram", "meta_fix", rounds=150, seed=seed) for seed in range(4)]
    open_report(page, tmp_path, explain(matches, team="ngram", predictors=["meta_fix"], jobs=1))
    expect(page.locator("td", has_text="Counter(meta_fix)")).to_be_visible()
    cut = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1).length"
    assert page.locator(".scroll").evaluate_all(cut) == 0


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-c", "from arena.cli import main; main()", "play", "rock", "--web"]
    with subprocess.Popen(
        [*command, "--rounds", "30"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture
def game(page, address):
    """The page, ready for the first move against rock."""
    page.goto(address)
    expect(page.locator("#moves button")).to_have_count(3)
    return page


def expect_round(page, number, opponent="rock"):
    expect(page.locator("#seal")).to_contain_text(f"round {number} of")
    expect(page.locator("#name")).to_have_text(opponent)


def choose(page, opponent):
    page.select_option("[name=opponent]", opponent)
    expect_round(page, 1, opponent)


def type_memory(page, text):
    page.get_by_label("Moves remembered").click(position={"x": 20, "y": 20})
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)


def saved(page, downloads):
    """Click Save, and read the file. It watches the folder, as Firefox reports no download."""
    before = set(downloads.iterdir())
    page.click("#save")
    for _ in range(600):
        page.wait_for_timeout(100)
        for path in set(downloads.iterdir()) - before:
            if path.suffix in ("", ".csv") and path.stat().st_size:
                return read_recording(path).match
    pytest.fail("nothing was saved")


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_the_game_by_mouse_and_keyboard(game, downloads, width):
    game.set_viewport_size({"width": width, "height": 740})
    game.get_by_role("button", name="scissors").click()
    expect(game.locator("#verdict")).to_have_text("You lose: rock beats scissors.")
    game.keyboard.type("xlR" + "p" * 27 + "sppp")
    expect(game.locator("#verdict")).to_have_text("You won the game, 27 to 2.")
    expect(game.locator("#lessons")).to_contain_text("rock has played rock in every round")
    expect(game.locator(".table b")).to_have_text(["27", "1", "2"])
    expect(game.get_by_role("button", name="paper")).to_be_disabled()
    match = saved(game, downloads)
    assert (match.rounds, match.margin) == (30, 25)
    expect(game.locator("#error")).to_be_hidden()


def test_before_the_first_move_a_setting_applies_at_once(game, downloads):
    expect(game.get_by_label("Moves remembered")).to_be_hidden()
    choose(game, "link_network")
    game.get_by_label("draws as losses").check()
    game.select_option("[name=signs]", "5")
    expect(game.locator("#moves button")).to_have_count(5)
    type_memory(game, "2")
    game.keyboard.type("rps")
    expect_round(game, 4, "link_network")
    assert saved(game, downloads).rules.signs == 5

    game.reload()
    expect_round(game, 4, "link_network")
    expect(game.get_by_label("Moves remembered")).to_have_value("2")
    expect(game.get_by_label("draws as losses")).to_be_checked()
    game.select_option("[name=opponent]", "dllu1")
    game.click("#yes")
    expect_round(game, 1, "dllu1")
    expect(game.locator("#moves button")).to_have_count(3)


def test_a_typed_number_neither_ends_the_game_nor_shows_another(game, downloads):
    choose(game, "link_network")
    memory = game.get_by_label("Moves remembered")
    usual = memory.input_value()
    game.keyboard.type("rp")
    expect_round(game, 3, "link_network")
    type_memory(game, "7")
    game.keyboard.type("sr")
    assert saved(game, downloads).rounds == 4
    type_memory(game, "8")
    assert saved(game, downloads).rounds == 4
    game.click("#no")

    memory.focus()
    memory.evaluate("(field) => field.scrollIntoView({ block: 'end' })")
    game.keyboard.press("ControlOrMeta+a")
    game.keyboard.type("100")
    game.keyboard.press("Enter")
    expect(game.locator("#memory-error")).to_contain_text("from 1 to 50")
    expect(game.locator("#memory-error")).to_be_in_viewport(ratio=0.9)
    expect(memory).to_have_value(usual)
    expect_round(game, 5, "link_network")


def test_no_key_ends_a_game(game):
    game.keyboard.type("p")
    for number, focus in enumerate(["[name=opponent]", "[name=signs]", "#restart"], 3):
        game.focus(focus)
        for key in ["e", "d", "ArrowDown", "ArrowUp", "Space", "Space", "Enter", "Enter", "Escape"]:
            game.keyboard.press(key)
        game.keyboard.type("p")
        expect_round(game, number)
        expect(game.locator("[name=opponent]")).to_have_value("rock")
    game.click("#restart")
    expect(game.locator("#question")).to_contain_text("of 4 rounds against rock")
    game.click("#yes")
    expect_round(game, 1)


def test_a_reload_keeps_the_game_and_its_seal(game):
    game.keyboard.type("pps")
    expect_round(game, 4)
    game.reload()
    expect(game.locator(".table b")).to_have_text(["2", "0", "1"])
    game.keyboard.type("r")
    expect(game.locator("#history li")).to_have_count(4)
    expect(game.locator("#error")).to_be_hidden()


def test_the_lessons_keep_up_with_the_game(game):
    choose(game, "beat_last")
    game.keyboard.type("rps")
    game.click("#learn")
    expect(game.locator("#lessons")).to_contain_text("in 3 rounds")
    game.keyboard.type("rps" * 8)
    expect(game.locator("#lessons")).to_contain_text("After rock you play paper (9 of 9 times).")


@pytest.mark.parametrize("lost", [1, 2])
def test_play_goes_on_after_lost_replies(game, lost):
    game.evaluate(
        """(lost) => {
            const real = fetch;
            window.fetch = async (...request) => {
                const reply = await real(...request);
                if (lost-- > 0) throw new TypeError("lost");
                return reply;
            };
            window.said = [];
            const error = document.getElementById("error");
            new MutationObserver(() => said.push(error.textContent))
                .observe(error, { childList: true });
        }""",
        lost,
    )
    game.keyboard.type("psp")
    expect(game.locator(".table b")).to_have_text(["2", "0", "1"])
    expect(game.locator("#error")).to_be_hidden()
    assert "seal" not in game.evaluate("said.join()")


def test_the_page_notices_a_move_that_breaks_its_seal(game):
    game.evaluate(
        """() => {
            const real = fetch;
            window.fetch = async (...request) => Response.json(
                { ...await (await real(...request)).json(), theirs: 2, proof: "scissors 00" });
        }"""
    )
    game.get_by_role("button", name="paper").click()
    expect(game.locator("#error")).to_contain_text("does not match its seal")
