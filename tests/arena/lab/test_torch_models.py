"""PyTorch's modules as forecasters. `test_stored_models.py` tests the runner without PyTorch.

Run as a script, this writes the fixture of a new version of the stored format.
"""

import json
import sys

import numpy as np
import pytest

from agent import ExportError, export_source
from arena import ArenaError, dataset, forecaster_from, play_match, trace
from meta import Ensemble, Variants, round_features, row_features
from policies import Copy, Rules

torch = pytest.importorskip("torch")
nn = torch.nn
torch.set_num_threads(1)
POOL = [Variants([Copy()], strict=False, incremented=False)]
MATCH = play_match("random", "frequency", Rules(rounds=24))


class Apply(nn.Module):
    def __init__(self, function, layer=None):
        super().__init__()
        self.function, self.layer = function, layer or nn.Identity()

    def forward(self, x):
        return self.function(self.layer(x))


class Looped(nn.Module):
    def __init__(self, cell):
        super().__init__()
        self.cell, self.first = cell, nn.Parameter(torch.randn(1, cell.hidden_size))

    def forward(self, x):
        state = self.first.repeat(x.size(0), 1)
        for step in range(x.size(1)):
            state = self.cell(x[:, step], state)
        return state


def outputs_of(layer):
    return Apply(lambda answer: answer[0], layer)


def flip():
    return Apply(lambda x: x.transpose(1, 2))


def causal(width, out, kernel, dilation=1):
    padding = nn.ConstantPad1d(((kernel - 1) * dilation, 0), 0.0)
    return nn.Sequential(flip(), padding, nn.Conv1d(width, out, kernel, dilation=dilation), flip())


# Each takes the number of features. "flat" and "sequences" say what it reads; a number, a window.
MODULES = {
    "dense": (
        "flat",
        lambda n: [
            *(nn.Linear(n, 4), nn.BatchNorm1d(4), nn.GELU(), nn.Dropout(), nn.LayerNorm(4)),
            *(nn.ELU(), nn.Linear(4, 3), nn.Softmax(1)),
        ],
    ),
    "lstm": (
        "sequences",
        lambda n: [outputs_of(nn.LSTM(n, 3, 2, batch_first=True)), nn.Linear(3, 3)],
    ),
    "gru": ("sequences", lambda n: [nn.GRU(n, 3, batch_first=True, bias=False)]),
    "convolutions around a gru": (
        "sequences",
        lambda n: [
            *(causal(n, 3, 2), nn.LeakyReLU(), outputs_of(nn.GRU(3, 4, batch_first=True))),
            *(causal(4, 3, 3, dilation=2), nn.LogSoftmax(-1)),
        ],
    ),
    "convolution over a window": (
        8,
        lambda n: [
            *(flip(), nn.Conv1d(n, 4, 2, padding="same"), nn.ReLU(), nn.MaxPool1d(2)),
            *(nn.Conv1d(4, 4, 2, stride=2, padding=1, groups=2), nn.Flatten(), nn.Linear(12, 3)),
        ],
    ),
    "picture of a window": (
        4,
        lambda n: [
            *(Apply(lambda x: x[:, None]), nn.Conv2d(1, 3, 3), nn.Tanh(), nn.AvgPool2d(2)),
            *(nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        ],
    ),
    "a cell over a window": (
        3,
        lambda n: [Looped(nn.GRUCell(n, 4)), nn.PReLU(), nn.SELU(), nn.Linear(4, 6), nn.GLU()],
    ),
    "both ways over a window": (
        5,
        lambda n: [
            outputs_of(nn.LSTM(n, 2, batch_first=True, bidirectional=True)),
            *(Apply(lambda x: x[:, -1] + x.mean(1)), nn.Linear(4, 3)),
        ],
    ),
}


def built(reads, layers, features):
    data = dataset(MATCH, POOL)
    if reads == "sequences":
        examples = data.sequences(features)
    else:
        examples = data.flat(features, window=0 if reads == "flat" else reads)
    torch.manual_seed(0)
    return nn.Sequential(*layers(examples.X.shape[-1])), examples


def own_forecasts(module, examples):
    answer = module.eval()(torch.tensor(examples.X))
    answer = (answer[0] if isinstance(answer, tuple) else answer).detach().reshape(-1, 3)
    return (answer if isinstance(module[-1], nn.Softmax) else answer.softmax(1)).numpy()


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("name", MODULES)
def test_forecasts_in_play_are_pytorchs(name):
    module, examples = built(*MODULES[name], round_features)
    forecaster = forecaster_from(module, examples)
    assert isinstance(forecaster.model, str)
    assert module.training  # The user's own is as it was.
    forecasts = trace(Ensemble(POOL, forecaster), MATCH).forecast
    np.testing.assert_allclose(forecasts, own_forecasts(module, examples), atol=1e-4)


def test_a_recurrent_scorer_keeps_a_state_for_each_row():
    def layers(width):
        return [outputs_of(nn.LSTM(width, 4, batch_first=True)), nn.Linear(4, 1), nn.Flatten()]

    module, examples = built("sequences", layers, row_features)
    traced = trace(Ensemble(POOL, forecaster_from(module, examples)), MATCH)
    expected = module(torch.tensor(examples.X)).detach().numpy().T
    np.testing.assert_allclose(traced.selector_scores, expected, atol=1e-4)


def test_an_unknown_layer_plays_but_is_not_exported():
    def layers(width):
        return [nn.Linear(width, 3), Apply(lambda x: x.cumsum(1))]

    module, examples = built("sequences", layers, round_features)
    policy = Ensemble(POOL, forecaster_from(module, examples))
    np.testing.assert_allclose(
        trace(policy, MATCH).forecast, own_forecasts(module, examples), 1e-3, 1e-4
    )
    with pytest.raises(ExportError, match="the operator CumSum in 1"):
        export_source(policy)


def test_a_convolution_that_reaches_too_far_is_not_exported():
    match = play_match("random", "frequency", Rules(rounds=200))
    examples = dataset(match, POOL).sequences(round_features)
    forecaster = forecaster_from(causal(examples.X.shape[2], 3, 2, dilation=190), examples)
    with pytest.raises(ExportError, match="off by"):
        export_source(Ensemble(POOL, forecaster))


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        (lambda n: [outputs_of(nn.GRU(n, 3))], "batch_first"),
        (lambda n: [flip(), nn.Conv1d(n, 3, 3, padding=1), flip()], "reads later rounds"),
        (lambda n: [nn.Linear(n, 3), Apply(lambda x: x[:, -1])], "window=N"),
        (lambda n: [nn.Linear(n, 3), Apply(lambda x: x / 0)], "NaN or infinity"),
    ],
)
def test_a_module_that_cannot_play_as_it_was_fitted_is_refused(layers, message):
    with pytest.raises(ArenaError, match=message):
        forecaster_from(*built("sequences", layers, round_features))  # Only one sequence.


if __name__ == "__main__":
    from sklearn.ensemble import GradientBoostingClassifier

    stored = {}
    for name, parts in MODULES.items():
        module, examples = built(*parts, round_features)
        stored[name] = forecaster_from(module, examples), own_forecasts(module, examples)
    examples = dataset(MATCH, POOL).flat(round_features)
    trees = GradientBoostingClassifier(n_estimators=2).fit(examples.X, examples.y)
    stored["trees"] = forecaster_from(trees, examples), trees.predict_proba(examples.X)
    models = {
        name: {"text": forecaster.model, "forecasts": forecasts.astype(float).round(6).tolist()}
        for name, (forecaster, forecasts) in stored.items()
    }
    json.dump({"moves": [[*each] for each in MATCH.moves], "models": models}, sys.stdout)
