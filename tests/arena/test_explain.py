import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.errors import ArenaError
from arena.measuring.course import lead_taken, phases
from arena.measuring.evaluation import evaluate
from arena.running.match import Forfeit, Match
from arena.running.referee import play_match
from arena.showing.page import write_report
from arena.studying.explaining import explain, survey
from arena.studying.explaining.candidates import named_player
from arena.studying.explaining.luck import chance_of_losing_by
from arena.studying.explaining.predictors import MAX_STUDIED
from arena.studying.explaining.profile import profiles
from meta.ensemble import Ensemble
from meta.fallback import RandomFallback
from meta.pool import Variants
from meta.selectors import TopRows
from policies.catalogue import POLICIES
from policies.policy import Policy, PolicyError
from policies.rules import Rules
from policies.transforms import Counter, Incremented

CHEAP = [POLICIES[name].policy for name in ("rock", "copy", "frequency", "transition_matrix")]
SMALL = RandomFallback(Ensemble([Variants(CHEAP)], TopRows()))
RECORDED = Path(__file__).parents[1] / "data" / "recorded_games.jsonl"


def match_of(first, second, signs=3):
    moves = bytes(list(first)), bytes(list(second))
    return Match(("Ann", "Bo"), Rules(signs, max(len(first), 1)), None, moves)


def rps(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.mark.parametrize("bot", ["dllu1", "meta_fix", "bayes14"])
def test_an_original_bot_is_recognised_from_its_recorded_moves(bot):
    games = map(json.loads, RECORDED.read_text().splitlines())
    game = next(game for game in games if game["bot"] == bot)
    sides = (["RPS".index(move) for move in game[side][:300]] for side in ("opponent", "moves"))
    found = explain(match_of(*sides)).players[1].predictability
    assert bot in (found.resembles.policy, *found.also_fit)
    assert len(found.also_fit) < 8


def test_bots_that_a_match_cannot_tell_apart_are_all_named():
    explanation = explain(play_match("dllu1", "rock", Rules(rounds=100)))
    found = explanation.players[0].predictability
    assert {"beat_last", "paper"} <= {found.resembles.policy, *found.also_fit}
    assert "cannot tell" in repr(explanation)


@pytest.mark.parametrize("seat", [0, 1])
def test_the_best_row_really_beats_that_player(seat):
    rival = Incremented(POLICIES["last_match"].policy, 2)
    match = play_match(*[rival, "random"][:: -1 if seat else 1], Rules(rounds=300))
    best = explain(match).players[seat].predictability.predictors[0]
    assert best.row == "Counter(last_match) +2"
    row = Incremented(Counter(POLICIES[best.policy].policy), best.shift)
    assert play_match(row, rival, Rules(rounds=300), seed=1).margin > 250


@pytest.mark.parametrize("signs", [3, 4, 5])
def test_a_cycle_is_predicted_from_the_other_seat(signs):
    noise = np.random.default_rng(0).integers(signs, size=200).tolist()
    match = match_of([n % signs for n in range(200)], noise, signs)
    found = explain(match, predictors=["transition_matrix"]).players[0].predictability
    assert found.predictors[0].significant
    assert found.holdout_rate > (0.99 if signs != 4 else 0.5)


def test_random_players_are_seldom_called_predictable():
    rng = np.random.default_rng(0)
    matches = [match_of(*rng.integers(3, size=(2, 90)).tolist()) for _ in range(100)]
    cheap = list(map(named_player, CHEAP))
    players = [player for match in matches for player, _ in profiles(match, cheap)]
    assert sum(p.predictability.predictors[0].significant for p in players) <= 12
    assert sum(len(phases(match.payoffs)) > 1 for match in matches) <= 3
    assert np.mean([p.predictability.predictors[0].hit_rate for p in players]) > 0.38
    assert np.mean([p.predictability.holdout_rate for p in players]) == pytest.approx(
        1 / 3, abs=0.02
    )


def test_win_stay_is_found_as_a_habit():
    rng, payoff = np.random.default_rng(0), Rules().payoff
    theirs, mine = rng.integers(3, size=300).tolist(), [0]
    for their in theirs[:-1]:
        mine.append(mine[-1] if payoff[mine[-1], their] > 0 else int(rng.integers(3)))
    habit = explain(match_of(mine, theirs), predictors=[]).players[0].habits[0]
    assert str(habit).startswith("always repeated their own move after a win")


def test_turning_points_are_found_where_they_are():
    rng = np.random.default_rng(0)
    parts = [rng.choice([1, 0, -1], 300, p=p) for p in ([0.7, 0.2, 0.1], None, [0.1, 0.1, 0.8])]
    found = phases(np.concatenate(parts))
    assert [phase.last for phase in found] == pytest.approx([300, 600, 900], abs=25)
    assert sum(phase.margin for phase in found) == np.sum(parts)
    assert lead_taken(np.array([1, -1, -1, 1, 0, -1, -1])) == 6
    assert lead_taken(np.array([1, -1])) is None


@pytest.mark.parametrize("seat", [0, 1])
def test_our_own_match_is_played_again_exactly(seat):
    match = play_match(*[SMALL, "beat_last"][:: -1 if seat else 1], Rules(rounds=80), seed=5)
    leaders = explain(match, played_by={seat: SMALL}, predictors=[]).players[seat].leaders
    assert leaders.exact
    assert leaders.spans("fallback")[0][:2] == ("opening", 1)
    leads = leaders.totals("row") + leaders.totals("fallback")
    assert sum(lead.rounds for lead in leads) == 80
    assert sum(lead.margin for lead in leads) == abs(match.margin)

    elsewhere = explain(replace(match, seed=None), played_by={seat: SMALL}, predictors=[])
    assert not elsewhere.players[seat].leaders.exact
    assert "approximate" in repr(elsewhere)


def test_a_stored_preset_is_known_by_name(tmp_path):
    store = tmp_path / "runs.db"
    result = evaluate("bandit", "copy", games=1, rounds=40, jobs=1, store=store)
    answer = json.loads(rps("explain", store, "--match", result.match_ids[0], "--json").stdout)
    assert (answer["rounds"], answer["margin"]) == (40, result.matches[0].margin)
    assert answer["players"][0]["leaders"]["exact"]
    assert answer["players"][1]["resembles"] == "copy"
    assert explain(result, predictors=[]).team == "bandit"


def test_a_very_short_match_lists_no_predictors():
    text = repr(explain(play_match("rock", "paper", Rules(rounds=2)), predictors=["copy", "rock"]))
    assert "Too few rounds" in text
    assert "foresaw" not in text


def test_a_name_in_a_match_is_never_loaded(tmp_path):
    (bot := tmp_path / "bot.py").write_text("raise SystemExit")
    match = replace(match_of([0], [1]), players=(f"{bot}:policy", "Bo"), seed=1)
    assert explain(match).players[0].leaders is None


@pytest.mark.parametrize("rounds", [0, 1, 2])
def test_the_shortest_matches_are_explained(rounds):
    match = replace(match_of([1] * rounds, [0] * rounds), forfeits=(Forfeit(1, rounds, "it hung"),))
    explanation = explain(match)
    assert json.loads(json.dumps(explanation.to_dict(), allow_nan=False))["margin"] == rounds
    assert f"Bo forfeited at step {rounds}" in repr(explanation)
    assert ("<img" in explanation._repr_html_()) == bool(rounds)


def test_a_long_match_counts_whole_but_is_predicted_in_part():
    rounds = MAX_STUDIED + 1
    explanation = explain(match_of([1] * rounds, [0] * rounds), predictors=["rock"])
    assert explanation.margin == rounds
    assert "first 5,000 rounds" in explanation.notes[0]


def test_names_stay_text_and_the_input_is_safe(tmp_path):
    (path := tmp_path / "game.csv").write_text("[/bold]:smile:,<b>\x1b[2J\n" + "P,R\n" * 30)
    text = rps("explain", path).stdout
    assert "[/bold]:smile: beat <b>\\x1b[2J by 30 in 30 rounds." in text
    assert "<b>" not in explain(path)._repr_html_()
    assert "overwrite" in rps("explain", path, "--html", path).stderr
    assert explain(path).margin == 30


def test_survey_gives_a_row_a_player(tmp_path):
    with pytest.raises(ArenaError, match="there is no game in"):
        survey(tmp_path)
    noise = np.random.default_rng(0).integers(3, size=60)
    (tmp_path / "a.csv").write_text("Ann,Bo\n" + "".join(f"0,{move}\n" for move in noise))
    table = survey(tmp_path).set_index("name")
    assert table.significant.to_dict() == {"Ann": True, "Bo": False}
    assert (table.resembles["Ann"], table.holdout_rate["Ann"]) == ("rock", 1)


def shuffled(counts):
    """A match with so many of each pair of moves, in no order."""
    pairs = [pair for pair, count in counts.items() for _ in range(count)]
    return match_of(*np.random.default_rng(0).permutation(pairs).T.tolist())


def test_an_explanation_opens_with_its_conclusion(tmp_path):
    # Bo plays rock 432 times, paper 272 and scissors 295, and wins by 35.
    counts = {(0, 0): 144, (1, 0): 134, (2, 0): 154, (0, 1): 95, (1, 1): 87, (2, 1): 90}
    explanation = explain(
        shuffled(counts | {(0, 2): 95, (1, 2): 105, (2, 2): 95}), predictors=["rock", "paper"]
    )
    assert explanation.conclusion == [
        "Bo beat Ann by 35 in 999 rounds.",
        "A margin of 35 is within luck (1.4 standard deviations).",
        "Bo played rock 43% of the time, so always playing paper would have scored +137 on those "
        "moves.",
    ]
    assert " ".join(repr(explanation).split()).startswith(" ".join(explanation.conclusion))
    write_report(explanation, page := tmp_path / "page.html")
    assert page.read_text().index("scored +137") < page.read_text().index("Round by round")


def test_the_conclusion_takes_a_teams_side():
    match = match_of([0] * 60, [1] * 60)
    loser, winner = (explain(match, predictors=["rock"], team=t).conclusion for t in ("Ann", "Bo"))
    assert loser[1].startswith("A margin of 60 is beyond luck (9.5 standard deviations)")
    assert "always playing scissors" in loser[2]
    assert "always playing paper would have scored no more than Bo did" in winner[2]


@pytest.mark.parametrize("team", [None, "Bo"])
def test_a_leader_that_crashes_is_told_so_from_its_own_side(team):
    match = replace(match_of([0] * 159, [1] * 159), forfeits=(Forfeit(1, 159, "it crashed"),))
    explanation = explain(match, predictors=["rock"], team=team)
    assert explanation.conclusion == [
        "Bo forfeited at step 159, when 159 ahead after 159 rounds: it crashed.",
        "A forfeit loses whatever the margin, so that is what Bo has to mend.",
    ]
    assert "The margin of Bo" in repr(explanation)
    assert "-159" not in repr(explanation)


def test_the_conclusion_says_when_many_policies_fit_equally():
    ours = np.random.default_rng(0).integers(3, size=80).tolist()
    twins = ["copy", Incremented(POLICIES["beat_last"].policy, 2), "rock"]
    found = explain(match_of(ours, [0, *ours[:-1]]), predictors=twins, team="Ann")
    assert "The moves of Bo fit 2 policies equally (" in found.conclusion[-1]


@pytest.mark.parametrize("signs", [3, 4, 5])
@pytest.mark.parametrize("deficit", range(-4, 5))
def test_the_chance_of_a_loss_is_exact(signs, deficit):
    rules = Rules(signs)
    one_round = [rules.equilibrium @ (rules.payoff[:, 1] == result) for result in (-1, 0, 1)]
    margins = np.convolve(np.convolve(one_round, one_round), one_round)
    expected = margins[np.arange(-3, 4) <= -deficit].sum()
    assert chance_of_losing_by(deficit, 3, rules) == pytest.approx(expected)


def test_rows_that_play_alike_are_one_finding():
    noise = np.random.default_rng(0).integers(3, size=90).tolist()
    explanation = explain(match_of([0] * 90, noise), predictors=["paper", "rock", "scissors"])
    (only,) = explanation.players[0].predictability.predictors
    assert (only.row, only.margin) == ("Counter(rock)", 90)
    assert only.same_as == ("paper", "Counter(scissors) +1")


def test_one_verdict_covers_predictors_habits_and_the_holdout():
    noise = np.random.default_rng(0).integers(3, size=(2, 300)).tolist()
    cycling = repr(explain(match_of([0, 1, 2] * 100, noise[0]), predictors=["rock"], team="Bo"))
    assert "Predictable by habit alone" in cycling
    assert cycling.count("Not predictable") == 1
    early = explain(match_of([0] * 150 + noise[1][:150], noise[0]), predictors=["rock"])
    assert "Predictable only with hindsight" in repr(early)


def test_a_predictor_that_gives_no_distribution_is_named():
    class Twice(Policy):
        def predict(self):
            return np.array([1.0, 1.0, 0.0])

    with pytest.raises(PolicyError, match=r"Twice returned .* no distribution"):
        explain(match_of([0], [1]), predictors=[Twice()])
