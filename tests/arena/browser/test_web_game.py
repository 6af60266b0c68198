"""The web game, in real browsers."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from arena.studying.readers import read_recording
from tests.arena.browser.screens import DESKTOP, PHONE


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
