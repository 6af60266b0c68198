"""The reports, in real browsers."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from arena.measuring.evaluation import Evaluation
from arena.measuring.tournament import Tournament
from arena.running.match import Forfeit, Match
from arena.running.referee import play_match
from arena.showing.page import write_report
from arena.studying.explaining import explain
from policies.rules import Rules
from tests.arena.browser.screens import DESKTOP, PHONE, assert_fits, one_browser
from tests.arena.made_up import constant_players

ODD = "</script><img src=x onerror=\"document.title='ran'\">&amp;{{7*7}}"
LONG = "w" * 80


def open_report(page, tmp_path, result):
    write_report(result, path := tmp_path / "page.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert set(requests) <= {path.as_uri(), "data:,"}
    assert page.locator("img").count() == 0


def test_a_tournament_page(page, tmp_path):
    open_report(page, tmp_path, constant_players(Tournament, {ODD: 1, "b": 0, LONG: 0}))
    expect(page.locator(".barred .name")).to_have_text([ODD, "b", LONG])
    expect(page.locator("#cross tbody tr").first.locator("td")).to_have_text(["", "1-0-0", "1-0-0"])
    expect(page.locator("figcaption b")).to_have_text(["+30", "-15", "-15"])

    page.select_option("#match", label=f"{ODD} v b: +30 (game 1)")
    # The arrow changes the round, and never the match.
    for presses, focus in enumerate(["#match", "#round", "#next"], 2):
        page.focus(focus)
        page.keyboard.press("ArrowRight")
        expect(page.locator("#position")).to_have_text(f"Round {presses} of 30, margin +{presses}")
    expect(page.locator("#move0")).to_have_text(f"{ODD}: paper, and wins")
    page.click("#back")
    expect(page.locator("#position")).to_have_text("Round 3 of 30, margin +3")
    page.locator("#round").fill("27")
    page.click("#run")
    expect(page.locator("#position")).to_have_text("Round 30 of 30, margin +30")
    expect(page.locator("#run")).to_have_text("Play")


def test_a_cell_shows_its_pairing_and_back_returns_to_the_chosen_match(page, tmp_path):
    result = constant_players(Tournament, {f"p{n:02}": n % 3 for n in range(13)})
    open_report(page, tmp_path, result)
    expect(page.locator("#cross a[href]")).to_have_count(13 * 12)
    expect(page.locator("#position")).to_contain_text("Round 1 of")
    page.locator("#cross tbody tr").nth(11).locator("td").nth(1).click()
    for row in (11, 1):
        expect(page.locator("#outcome")).to_contain_text(result.standings[row].name)
    expect(page.locator("#viewed")).to_be_in_viewport()

    page.select_option("#match", label="p04 v p08: -30 (game 1)")
    if page.context.browser.browser_type.name == "chromium":
        page.goto("about:blank")
        page.go_back()
    else:  # Playwright loses a page that Firefox restores from memory.
        page.reload()
    expect(page.locator("#outcome")).to_have_text("p08 beat p04 by 30 in 30 rounds.")
    expect(page.locator("#match option:checked")).to_have_text("p04 v p08: -30 (game 1)")
    expect(page.locator("#viewed > svg")).to_have_attribute("aria-label", re.compile("-30$"))


@pytest.mark.parametrize("players", [7, 16])
def test_the_cross_table_shows_every_cell_and_name_whole(page, tmp_path, players):
    signs = {f"my_long_experiment_with_a_shared_prefix_v{n}": n % 3 for n in range(players)}
    open_report(page, tmp_path, constant_players(Tournament, signs))
    expect(page.locator("#cross a:visible")).to_have_count(players * (players - 1))
    hidden = """(all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1
        || each.getBoundingClientRect().right > innerWidth).length"""
    for width in (PHONE, 700, DESKTOP):
        page.set_viewport_size({"width": width, "height": 740})
        assert page.locator("#cross td, #cross th, figcaption span").evaluate_all(hidden) == 0
        assert_fits(page)


@one_browser
def test_an_evaluation_page_with_a_forfeit_before_the_first_round(page, tmp_path):
    result = constant_players(Evaluation, {ODD: 1, "a": 0, "b": 0})
    result.matches[1] = replace(result.matches[1], moves=(b"", b""), forfeits=(Forfeit(0, 0, ODD),))
    open_report(page, tmp_path, result)
    expect(page.locator(".barred .name")).to_have_text(["b", "a"])
    expect(page.locator("#outcome")).to_contain_text(f"forfeited at step 0: {ODD}")
    expect(page.locator("#position")).to_have_text("Round 0 of 0, margin 0")


@one_browser
def test_an_explanation_page_shows_what_led_each_round(page, tmp_path):
    match = play_match("bandit", "copy", Rules(rounds=40))
    explanation = explain(replace(match, players=("bandit", ODD)), predictors=["copy"])
    open_report(page, tmp_path, explanation)
    assert ODD in page.title()
    expect(page.get_by_text("Plays like copy")).to_be_visible()
    page.locator("#round").fill("40")
    expect(page.locator("#leads")).to_contain_text(
        explanation.players[0].leaders.decisions[-1]["row"]
    )


def test_a_review_names_the_winners_on_a_phones_first_screen_and_hides_no_column(page, tmp_path):
    teams = {"Night Owls": 175, "The Paper Tigers": 46} | {f"Team {n}": -60 - n for n in range(10)}
    matches = [
        Match(("Us", name), Rules(), None, (bytes(abs(by)), bytes([1 if by > 0 else 2] * abs(by))))
        for name, by in teams.items()
    ]
    open_report(page, tmp_path, explain(matches, predictors=["paper", "scissors"], jobs=1))
    cause = page.get_by_text("You lost to Night Owls (by 175) and The Paper Tigers (by 46)")
    expect(cause).to_be_in_viewport(ratio=1)
    expect(cause).to_contain_text("Night Owls and The Paper Tigers play like paper.")
    cut = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1).length"
    assert page.locator(".scroll").evaluate_all(cut) == 0
