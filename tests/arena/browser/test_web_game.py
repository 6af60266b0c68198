"""The web game, in real browsers."""

import threading

import pytest
from playwright.sync_api import expect

from arena.play.lobby import Lobby
from arena.play.server import GameServer
from policies.rules import Rules
from tests.arena.browser.screens import DESKTOP, one_browser
from tests.arena.reading import read_one


@pytest.fixture
def game(page):
    """The page, ready for the first move against rock."""
    with GameServer(Lobby("rock", Rules(rounds=15), seed=0)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        page.goto(server.url)
        expect(page.locator("#moves button")).to_have_count(3)
        yield page
        server.shutdown()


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


def saved(page, downloads, button="#save"):
    """Click Save, and read the file. It watches the folder, as Firefox reports no download."""
    before = set(downloads.iterdir())
    page.click(button)
    for _ in range(600):
        page.wait_for_timeout(100)
        for path in set(downloads.iterdir()) - before:
            if path.suffix in ("", ".csv") and path.stat().st_size:
                return read_one(path).match
    pytest.fail("nothing was saved")


def test_the_game_by_mouse_and_keyboard(game, downloads):
    game.set_viewport_size({"width": DESKTOP, "height": 740})
    game.get_by_role("button", name="scissors").click()
    expect(game.locator("#verdict")).to_have_text("You lose: rock beats scissors.")
    game.keyboard.type("xlR" + "p" * 12 + "sppp")
    expect(game.locator("#verdict")).to_have_text("You won the game, 12 to 2.")
    expect(game.locator("#lessons")).to_contain_text("rock can read you")
    expect(game.locator(".table b")).to_have_text(["12", "1", "2"])
    expect(game.get_by_role("button", name="paper")).to_be_disabled()
    match = saved(game, downloads)
    assert (match.rounds, match.margin) == (15, 10)
    expect(game.locator("#error")).to_be_hidden()


def test_a_setting_starts_a_game_and_keeps_the_last(game, downloads):
    game.keyboard.type("pp")
    expect_round(game, 3)
    game.focus("[name=opponent]")
    game.keyboard.type("link_n")
    expect_round(game, 1, "link_network")
    expect(game.locator("#games li")).to_have_text(["Against rock: 2 to 0 after round 2ResumeSave"])
    game.get_by_label("draws as losses").check()
    game.select_option("[name=signs]", "5")
    type_memory(game, "100")
    expect(game.locator("#memory-error")).to_contain_text("from 1 to 50")
    type_memory(game, "2rps")
    expect_round(game, 4, "link_network")
    expect(game.locator("#memory-error")).to_be_hidden()
    expect(game.locator("#playing")).to_contain_text("5 signs, memory 2")
    assert saved(game, downloads).rules.signs == 5

    game.reload()
    expect_round(game, 4, "link_network")
    expect(game.get_by_label("Moves remembered")).to_have_value("2")
    expect(game.get_by_label("draws as losses")).to_be_checked()
    assert saved(game, downloads, "#games button:text('Save')").margin == 2
    game.get_by_role("button", name="Resume").click()
    expect_round(game, 3)
    expect(game.locator("#moves button")).to_have_count(3)


def test_no_accident_loses_a_game(game):
    game.keyboard.type("pps")
    expect_round(game, 4)
    game.goto(game.url.partition("#")[0] + "?again")  # As in a new tab.
    expect_round(game, 4)
    game.route("**/state", lambda route: route.abort(), times=1)
    game.reload()
    expect(game.locator("#error")).to_contain_text("did not answer")
    game.keyboard.type("r")
    expect_round(game, 5)
    expect(game.locator("#error")).to_be_hidden()
    game.dblclick("#restart")
    expect_round(game, 1)
    game.get_by_role("button", name="Resume").click()
    expect(game.locator(".table b")).to_have_text(["2", "1", "1"])


@one_browser
def test_a_game_ends_early_with_a_result_and_can_go_on(game):
    choose(game, "frequency")
    game.keyboard.type("r" * 3)
    game.click("#learn")
    expect(game.locator("#lessons")).to_contain_text("in 3 rounds")
    game.keyboard.type("r" * 9)
    game.dblclick("#end")
    expect(game.locator("#verdict")).to_contain_text("frequency won the game")
    expect(game.locator("#lessons")).to_contain_text("You always played rock (12 of 12")
    game.get_by_role("button", name="Play on").click()
    expect_round(game, 13, "frequency")


@pytest.mark.parametrize("lost", [1, 2])
@one_browser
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


@one_browser
def test_the_page_notices_a_move_that_breaks_its_seal(game):
    game.evaluate(
        """() => {
            const real = fetch;
            window.fetch = async (...request) => {
                const state = await (await real(...request)).json();
                Object.assign(state.recent[0], { theirs: 2, proof: "scissors 00" });
                return Response.json(state);
            };
        }"""
    )
    game.get_by_role("button", name="paper").click()
    expect(game.locator("#error")).to_contain_text("does not match its seal")
