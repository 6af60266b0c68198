"""The reports, in real browsers."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from arena.measuring.evaluation import Evaluation
from arena.measuring.tournament import Tournament
from arena.report import write_report
from arena.running.match import Forfeit, Match
from arena.running.plan import Entrant, Plan
from arena.running.referee import play_match
from arena.studying.explaining import explain
from policies.rules import Rules
from tests.arena.browser.screens import DESKTOP, PHONE, assert_fits

ODD = "</script><img src=x onerror=\"document.title='ran'\">&amp;{{7*7}}"
LONG = "w" * 80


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
