"""The reports and the web game, in real headless Chromium."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from arena.explaining import explain
from arena.matches.match import Forfeit, Match
from arena.matches.referee import play_match
from arena.readers import read_recording
from arena.report import write_report
from arena.results.evaluation import Evaluation
from arena.results.tournament import Tournament
from arena.runs.plan import Entrant, Plan
from policies.rules import Rules

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
ODD = "</script><img src=x onerror=\"document.title='ran'\">&amp;{{7*7}}"
LONG = "w" * 80

pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="no Chromium on PATH; install it to test the pages"
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        flags = FLAGS + ["--no-sandbox"] * as_root
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def page(browser):
    """A page of a phone's width, which must log no error and never scroll sideways."""
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        yield page
        assert not errors
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def open_report(page, tmp_path, result):
    write_report(result, path := tmp_path / "page.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert requests == [path.as_uri()]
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


def test_the_game_by_mouse_and_keyboard(page, address, tmp_path):
    page.goto(address)
    page.get_by_role("button", name="scissors").click()
    expect(page.locator("#verdict")).to_have_text("You lose: rock beats scissors.")
    page.keyboard.type("xlR" + "p" * 40)
    expect(page.locator("#lessons")).to_contain_text("You played paper")
    expect(page.locator(".table b")).to_have_text(["28", "1", "1"])
    expect(page.get_by_role("button", name="paper")).to_be_disabled()
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "game.csv")
    match = read_recording(tmp_path / "game.csv").match
    assert (match.rounds, match.margin) == (30, 27)
    expect(page.locator("#error")).to_be_hidden()


def test_the_settings_start_new_games(page, address):
    page.goto(address)
    expect(page.locator("#moves button")).to_have_count(3)
    expect(page.get_by_label("Moves remembered")).to_be_hidden()
    page.select_option("[name=signs]", "5")
    expect(page.locator("#moves button")).to_have_count(5)
    page.focus("[name=opponent]")
    page.keyboard.type("lp")
    expect(page.locator(".table b")).to_have_text(["1", "0", "1"])
    expect(page.locator("#name")).to_have_text("rock")

    page.select_option("[name=opponent]", "link_network")
    page.get_by_label("Moves remembered").fill("2")
    wanted = {"opponent": "link_network", "memory": 2, "draws_lose": True}
    with page.expect_response(
        lambda r: wanted.items() <= r.request.post_data_json.items()
    ) as start:
        page.get_by_label("draws as losses").check()
    assert start.value.ok

    page.select_option("[name=opponent]", "dllu1")
    expect(page.locator("#moves button")).to_have_count(3)


def test_the_page_notices_a_move_that_breaks_its_seal(page, address):
    def swap_move(route):
        route.fulfill(json=route.fetch().json() | {"theirs": 2, "proof": "scissors 00"})

    page.route("**/move", swap_move)
    page.goto(address)
    page.get_by_role("button", name="paper").click()
    expect(page.locator("#error")).to_contain_text("does not match its seal")
