"""scikit-learn's, LightGBM's and XGBoost's models as forecasters."""

import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, preprocessing
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from agent import ExportError, export_source, make_agent
from arena import ArenaError, dataset, evaluate, forecaster_from, play_match, screen, trace
from meta import Ensemble, Variants, champion, round_features, row_features
from meta.models.graph import graph_from_text
from policies import Copy, Frequency, NGram, Rules, check_policy

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
POOL = [Variants([Frequency(), NGram(), Copy()], strict=False)]


def lightgbm():
    return pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=8, n_jobs=1, verbose=-1)


def xgboost():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=8, n_jobs=1)


def boosting():
    return ensemble.HistGradientBoostingClassifier(max_iter=4)


MODELS = {
    "logistic": linear_model.LogisticRegression,
    "sgd": lambda: linear_model.SGDClassifier("log_loss", random_state=0),
    "mlp": lambda: MLPClassifier((8, 8), max_iter=5, random_state=0),
    "tree": lambda: DecisionTreeClassifier(random_state=0),
    "forest": lambda: ensemble.RandomForestClassifier(4, random_state=0),
    "extra trees": lambda: ensemble.ExtraTreesClassifier(4, random_state=0),
    "boosting": lambda: ensemble.GradientBoostingClassifier(n_estimators=2, random_state=0),
    "lightgbm": lightgbm,
    "xgboost": xgboost,
    "one against the rest": lambda: OneVsRestClassifier(linear_model.LogisticRegression()),
    # After a scaler, values fall within a rounding error of the trees' limits.
    "scaled boosting": lambda: make_pipeline(preprocessing.StandardScaler(), boosting()),
    "scaled lightgbm": lambda: make_pipeline(preprocessing.MinMaxScaler(), lightgbm()),
    "scaled xgboost": lambda: make_pipeline(preprocessing.RobustScaler(), xgboost()),
}


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    with pytest.importorskip("threadpoolctl").threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def data():
    rivals = ("frequency", "beat_last", "copy", "random")
    return dataset([play_match("random", o, Rules(rounds=100)) for o in rivals], POOL, jobs=1)


def fitted(model, examples, **settings):
    return forecaster_from(model.fit(examples.X, examples.y), examples, **settings)


@pytest.mark.parametrize("classes", [3, 2])
@pytest.mark.parametrize("name", MODELS)
def test_numpy_answers_as_the_library_does_on_unseen_lines(data, name, classes):
    examples, unseen = data.flat(lines=600), data.flat().X
    model = MODELS[name]().fit(examples.X, examples.y if classes == 3 else examples.y == 1)
    run = graph_from_text(forecaster_from(model, examples).model).started()
    for lines in (unseen[::7], unseen[-65:], unseen[-2:]):  # Trees sift many lines, and walk few.
        np.testing.assert_allclose(run(lines)[0], model.predict_proba(lines), atol=1e-4)


@pytest.mark.filterwarnings("error:X does not have valid feature names")
@pytest.mark.parametrize("name", ["logistic", "lightgbm", "xgboost"])
def test_a_model_fitted_on_a_dataframe_is_converted(data, name):
    examples = data.flat(lines=200)
    frame = pd.DataFrame(examples.X, columns=examples.names)
    assert isinstance(forecaster_from(MODELS[name]().fit(frame, examples.y), examples).model, str)
    with pytest.raises(ArenaError, match="in another order"):
        forecaster_from(MODELS[name]().fit(frame.iloc[:, ::-1], examples.y), examples)


def test_settings_that_change_no_answer_do_not_stop_the_conversion(data):
    model = make_pipeline("passthrough", xgboost().set_params(objective="multi:softmax"))
    assert isinstance(fitted(model, data.flat(lines=200)).model, str)


@pytest.mark.parametrize(
    ("model", "features", "label"),
    [
        (linear_model.LogisticRegression(), row_features, lambda y: y),
        (linear_model.LogisticRegression(), row_features, lambda y: y == 1),
        (linear_model.RidgeClassifier(), row_features, lambda y: y == 1),
        (linear_model.RidgeClassifier(), round_features, lambda y: y),
        (KNeighborsClassifier(), round_features, lambda y: y),
    ],
)
def test_a_fitted_model_wins(data, model, features, label):
    examples = data.flat(features, lines=2000)
    forecaster = forecaster_from(model.fit(examples.X, label(examples.y)), examples)
    assert play_match(Ensemble(POOL, forecaster), "beat_last", Rules(rounds=60)).margin > 40


def test_the_forecast_of_a_move_is_the_librarys_even_without_every_class():
    match = play_match("random", lambda mine, theirs: 2 * (len(mine) % 2), Rules(rounds=30))
    examples = dataset(match, POOL).flat(round_features)
    model = linear_model.LogisticRegression()
    forecasts = trace(Ensemble(POOL, fitted(model, examples)), match).forecast
    np.testing.assert_allclose(
        forecasts[["rock", "scissors"]], model.predict_proba(examples.X), atol=1e-4
    )


@pytest.mark.parametrize("name", ["mlp", "boosting"])
@pytest.mark.parametrize("features", [row_features, round_features])
def test_it_learns_in_a_match_and_starts_afresh_in_the_next(name, features):
    noise = dataset(play_match("random", "random", Rules(rounds=60)), POOL).flat(features)
    fixed = fitted(MODELS[name](), noise)
    learning = fixed.replace(learning_rate=0.5)
    match = play_match("random", "beat_last", Rules(rounds=120))
    first, second = (screen(match, [fixed, learning], POOL).log_losses[0] for _ in range(2))
    assert first[1] < first[0] - 0.1
    assert first.tolist() == second.tolist()


def last_moves(rows, records, mine, theirs):
    return np.eye(3)[mine[-1]] if mine else np.zeros(3)


@pytest.mark.parametrize("features", [row_features, last_moves])
def test_the_export_needs_numpy_alone_and_plays_the_same(data, features, tmp_path):
    forecaster = fitted(MODELS["forest"](), data.flat(features, 600), learning_rate=0.1)
    policy = Ensemble(POOL, forecaster)
    (path := tmp_path / "submission.py").write_text(export_source(policy))
    assert not {"sklearn", "onnx", "arena"} & {
        line.split()[1].partition(".")[0]
        for line in path.read_text().splitlines()
        if line.strip().startswith(("import ", "from "))
    }
    played = [
        [agent({"step": n, "lastOpponentAction": n % 2}, {"agentSeed": 1}) for n in range(40)]
        for agent in (runpy.run_path(str(path))["agent"], make_agent(policy))
    ]
    assert played[0] == played[1]


def test_it_is_a_forecaster_like_any_other(data):
    model, examples = linear_model.LogisticRegression(), data.flat(lines=600)
    forecaster = fitted(model, examples, learning_rate=0.1)
    model.coef_[:] = 0  # The forecaster has its own copy.
    check_policy(Ensemble(POOL, forecaster), rounds=10)
    assert evaluate(Ensemble(POOL, forecaster), "rock", games=1, rounds=40, jobs=1).score == 1
    traced = trace(champion(selectors=[forecaster]), play_match("rock", "rock", Rules(rounds=5)))
    name = "FittedModel(LogisticRegression, learning_rate=0.1)"
    assert traced.selector_scores[name].notna().all(axis=None)


class Homemade:
    def fit(self, X, y):
        return self

    def predict_proba(self, X):
        return np.tile([0.8, 0.1, 0.1], (len(X), 1))


def test_any_other_model_plays_in_a_worker(data):
    policy = Ensemble(POOL, fitted(Homemade(), data.flat(round_features)))
    assert evaluate(policy, "rock", games=1, rounds=5, jobs=1).mean_margin == 5


@pytest.mark.parametrize(
    ("model", "part"),
    [
        (KNeighborsClassifier(), "KNeighborsClassifier"),
        (make_pipeline(preprocessing.Binarizer(), DecisionTreeClassifier()), "Binarizer"),
    ],
)
def test_its_export_is_refused_by_the_name_of_the_part(data, model, part, caplog):
    policy = Ensemble(POOL, fitted(model, data.flat(lines=300)))
    assert part in caplog.text
    with pytest.raises(ExportError, match=f"NumPy cannot run {part}"):
        export_source(policy)


def test_a_conversion_that_disagrees_is_not_exported(data, monkeypatch):
    from meta.models.operators import ONNX_OPERATORS

    monkeypatch.setitem(ONNX_OPERATORS, "Relu", np.abs)
    with pytest.raises(ExportError, match="its answers are off by"):
        export_source(Ensemble(POOL, fitted(MODELS["mlp"](), data.flat(lines=300))))


def test_without_the_extra_the_refusal_names_it(data, monkeypatch):
    monkeypatch.setitem(sys.modules, "skl2onnx", None)
    with pytest.raises(ExportError, match="the extra 'models'"):
        export_source(Ensemble(POOL, fitted(MODELS["tree"](), data.flat(lines=50))))


def test_faults_are_named(data):
    examples, tree = data.flat(lines=60), DecisionTreeClassifier
    cases = {
        "no fitted classifier": (linear_model.Ridge().fit(examples.X, examples.y), examples),
        "is not fitted yet": (tree(), examples),
        "fails on these examples": (tree().fit(examples.X[:, :3], examples.y), examples),
        "the classes of y": (tree().fit(examples.X, examples.y - 1), examples),
        "give the model's examples": (tree().fit(examples.X, examples.y), examples.X),
    }
    for message, arguments in cases.items():
        with pytest.raises(ArenaError, match=message):
            forecaster_from(*arguments)
