import io

import numpy as np
import pytest

from arena import plots
from arena.errors import ArenaError
from arena.measuring.evaluation import Evaluation
from arena.measuring.tournament import Tournament
from arena.running.match import Match
from arena.running.referee import play_match
from arena.studying.explaining import explain
from policies.rules import Rules
from tests.arena.made_up import constant_players


@pytest.fixture(scope="module")
def field():
    return constant_players(Tournament, {"rock": 0, "paper": 1, "stone": 0, "scissors": 2}, 2)


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return figure.axes


def test_standings_show_each_score_and_interval(field):
    (axes,) = drawn(plots.standings(field))
    assert [text.get_text() for text in axes.get_yticklabels()] == [s.name for s in field.standings]
    best = field.standings[0].record
    assert list(axes.lines[1].get_xdata()) == list(best.score_interval)
    assert list(axes.lines[2].get_xdata()) == [best.score]


def test_the_heat_map_is_each_row_against_each_column(field):
    scores = drawn(plots.cross_table(field))[0].images[0].get_array()
    names = list(field.cross_table)
    assert scores[names.index("paper"), names.index("rock")] == 1
    assert scores[names.index("rock"), names.index("paper")] == 0


def test_margin_curves_end_at_the_mean_margins(field):
    ends = [axes.lines[-1].get_ydata()[-1] for axes in drawn(plots.margin_curves(field))]
    assert ends == pytest.approx([s.record.mean_margin for s in field.standings])

    evaluation = constant_players(Evaluation, {"rock": 0, "paper": 1, "scissors": 2})
    panels = drawn(plots.margin_curves(evaluation))
    assert {a.get_title("left"): a.lines[-1].get_ydata()[-1] for a in panels} == {
        "paper": -30,
        "scissors": 30,
    }
    with pytest.raises(ArenaError, match="only a tournament"):
        plots.cross_table(evaluation)


def test_a_name_is_not_typeset_as_mathematics():
    match = Match(("$\\oops{$", "Bo"), Rules(), None, (b"\1\1\0", b"\0\0\1"))
    (axes,) = drawn(plots.margin_curve(match))
    assert np.array_equal(axes.lines[1].get_ydata(), [0, 1, 2, 1])


def test_plots_of_an_explanation():
    explanation = explain(play_match("bandit", "copy", Rules(rounds=40)), predictors=["copy"])
    assert (
        drawn(plots.predictors(explanation))[1].get_yticklabels()[0].get_text() == "Counter(copy)"
    )
    figure = plots.leaders(explanation)
    longest = explanation.players[0].leaders.totals("row")[0]
    assert drawn(figure)[0].get_yticklabels()[0].get_text()[:30] == longest.name[:30]
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(ArenaError, match="played_by"):
        plots.leaders(explanation, seat=1)
