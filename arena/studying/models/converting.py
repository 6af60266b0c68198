"""`forecaster_from`: a library's fitted model as a forecaster, in NumPy wherever that agrees."""

import copy
import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from arena.errors import ArenaError
from arena.running.limits import MAX_ROUNDS
from arena.studying.models.examples import Examples
from arena.studying.models.graphs import UnknownPartError, scikit_graph, torch_graph
from meta.forecaster import softmax_rows
from meta.models.fitted import FittedModel, ModelRun
from meta.models.graph import ModelGraph, ModelLayout, graph_from_text, graph_to_text

TOLERANCE = 1e-4
REACHES = (1, 2, 4, 8, 16, 32, 64)
"""How many rounds a convolution over a sequence may look back, the present one included."""
SAMPLE_LINES, SAMPLE_SEQUENCES = 2000, 4


@dataclass
class LibraryModel:
    """A model that its own library runs. `not_exportable` says why NumPy cannot."""

    model: Any
    layout: ModelLayout
    not_exportable: str = ""

    def started(self) -> Callable[[Any], tuple[Any, Any]]:
        """As `ModelGraph.started`. With no last layer in sight, the input stands in for it."""
        return lambda x: (_answers(self.model, x), x)


def forecaster_from(model: Any, examples: Examples, **settings: float) -> FittedModel:
    """A fitted model as a forecaster that can be screened, ranked, traced and exported.

    The model is copied, and converted to NumPy if that gives the same answers on the examples.
    Otherwise its library runs it, a warning says why, and only the export is refused.

    Args:
        model: A classifier with scikit-learn's interface, or a PyTorch module. A module gives
            three logits or chances, or one number: the payoff that it expects of a row.
        examples: What it was fitted on, or others of the same kind, from a `Dataset`.
        settings: `learning_rate`, `focus` and `sharpness`, as for `meta.FittedModel`.

    >>> from sklearn.linear_model import LogisticRegression
    >>> from arena import dataset, play_match
    >>> from policies import Copy, Rules
    >>> examples = dataset(play_match("random", "beat_last", Rules(rounds=50)), [Copy()]).flat()
    >>> forecaster_from(LogisticRegression().fit(examples.X, examples.y), examples)
    <FittedModel(LogisticRegression)>
    """
    if not isinstance(examples, Examples):
        raise ArenaError("give the model's examples too, as Dataset.flat or sequences gave them")
    model = copy.deepcopy(getattr(model, "best_estimator_", model))
    if _is_torch(model):
        model = model.cpu().float().eval()
    is_sequence = examples.y.ndim == 2
    count = SAMPLE_SEQUENCES if is_sequence else SAMPLE_LINES
    sample = examples.X[:: -(-len(examples.X) // count)]
    # A second line shows a module that mixes lines up, even where the examples have only one.
    sample = np.concatenate([np.flip(sample[:1], 1), sample]) if _is_torch(model) else sample
    with warnings.catch_warnings(action="ignore"):  # The converters warn of their own insides.
        layout, expected = _layout(model, sample, examples)
        try:
            stored: Any = _converted(model, sample, layout, expected)
        except Exception as error:
            stored = LibraryModel(model, layout, _refusal(layout.name, error))
            logging.getLogger(__name__).warning("It plays, but %s", stored.not_exportable)
    return FittedModel(stored, examples.features, **settings)


def _is_torch(model: Any) -> bool:
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)


def _answers(model: Any, x: Any) -> Any:
    """The library's own answer, with the classes along the last axis."""
    if _is_torch(model):
        import torch

        with torch.no_grad():
            answer = model(torch.tensor(x))
        # A recurrent module may return its state too.
        return (answer[0] if isinstance(answer, tuple | list) else answer).numpy()
    if hasattr(model, "feature_names_in_"):
        import pandas as pd

        x = pd.DataFrame(x, columns=model.feature_names_in_)
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(x))
    if hasattr(model, "decision_function"):
        scores = np.asarray(model.decision_function(x))
        return scores if scores.ndim == 2 else np.stack([-scores, scores], axis=1)
    return 1.0 * (np.asarray(model.predict(x))[:, None] == model.classes_)


def _layout(model: Any, sample: Any, examples: Examples) -> tuple[ModelLayout, Any]:
    """What the model's answers mean, and those to the sample. Refuses one that cannot play."""
    name = type(model.steps[-1][1] if hasattr(model, "steps") else model).__name__
    if not (_is_torch(model) or hasattr(model, "classes_") or hasattr(model, "predict_proba")):
        raise ArenaError(f"{name} is no fitted classifier or PyTorch module; fit one on X and y")
    columns = list(getattr(model, "feature_names_in_", examples.names))
    if columns != examples.names and {*columns} <= {*examples.names}:
        raise ArenaError(
            f"{name} was fitted on some of the features, or in another order, and play gives all; "
            "choose them in a pipeline, or in a function of features"
        )
    try:
        expected = _answers(model, sample)
    except Exception as error:
        raise ArenaError(
            f"{name} fails on these examples ({error!s:.200}); give those that it was fitted on"
        ) from error
    lines = sample.shape[: examples.y.ndim]
    classes = np.asarray(getattr(model, "classes_", range(3))).tolist()
    widths = [(len(classes),), *[(1,), ()] * bool(_is_torch(model) and examples.row[0] >= 0)]
    if expected.shape not in [(*lines, *width) for width in widths] or not {*classes} <= {0, 1, 2}:
        raise ArenaError(
            f"{name} answers {expected.shape} for an X of {sample.shape}, with the classes "
            f"{classes!s:.40}; it must give the classes of y, 0, 1 and 2, for each item of y"
            + ", or be fitted on flat(window=N) if it answers once"
            * (len(lines) == 2)
        )
    if not np.isfinite(expected).all():
        raise ArenaError(f"{name} answers with NaN or infinity; fit it again")
    is_sequence = examples.y.ndim == 2
    if is_sequence:
        _require_causal(model, name, sample, expected)
    expected = expected.reshape(*lines, -1)
    are_chances = expected.min() >= 0 and np.allclose(expected.sum(axis=-1), 1, atol=TOLERANCE)
    kind = "chances" if are_chances else "logits" if expected.shape[-1] > 1 else "payoff"
    rounds = MAX_ROUNDS if is_sequence else examples.window
    return ModelLayout(name, kind, [*map(int, classes)], rounds, examples.window > 0), expected


def _require_causal(model: Any, name: str, sample: Any, expected: Any) -> None:
    early = np.s_[-1:, : -(-sample.shape[1] // 2)]
    if not np.allclose(_answers(model, sample[early]), expected[early], 1e-3, TOLERANCE):
        raise ArenaError(
            f"{name} reads later rounds or other sequences, which it will not have in play; use "
            "batch_first=True, one direction and padding on the left, or fit it on flat(window=N)"
        )


def _converted(model: Any, sample: Any, layout: ModelLayout, expected: Any) -> str:
    """The stored text of a graph that answers the sample as the library does."""
    convert = torch_graph if _is_torch(model) else scikit_graph
    graph, is_sequence = convert(model, sample, layout), layout.rounds and not layout.padded
    if len(layout.classes) == 2 and graph.started()(sample)[0].size == len(sample):
        # Some linear models give the second class's logit alone.
        graph.constants["both"] = np.array([-1, 1], np.float32)
        graph.nodes.append(["Mul", ["answer", "both"], ["logits"], {}])
    for rounds in REACHES if is_sequence else [layout.rounds]:
        text = graph_to_text(graph._replace(layout=layout._replace(rounds=rounds)))
        gaps = _gaps(graph_from_text(text), sample, expected)
        if not (gap := next((gap for gap in gaps if not gap <= TOLERANCE), 0)):
            return text
    raise ValueError(f"in NumPy its answers are off by {gap:.2g}")


def _gaps(graph: ModelGraph, sample: Any, expected: Any) -> Iterator[float]:
    """How far the graph's answers are from the expected ones: in each round, for sequences."""
    if expected.ndim == 3:
        run = ModelRun(graph)
        answers = (run.answer(lines)[0] for lines in sample.swapaxes(0, 1))
        pairs = zip(answers, expected.swapaxes(0, 1), strict=True)
    else:
        pairs = zip([graph.started()(sample)[0].reshape(expected.shape)], [expected], strict=True)
    # Of logits only the differences count, and only if they are not vast.
    meaning = softmax_rows if graph.layout.answers == "logits" else np.asarray
    return (np.abs(meaning(found) - meaning(wanted)).max() for found, wanted in pairs)


def _refusal(name: str, error: Exception) -> str:
    if isinstance(error, ArenaError):
        return f"{name} cannot be exported yet: {error}, and make the forecaster again"
    is_part = isinstance(error, UnknownPartError)
    cause = f"NumPy cannot run {error}" if is_part else f"its conversion fails ({error!s:.160})"
    return (
        f"{name} cannot be exported: {' '.join(cause.split())}; "
        "use linear models, scalers, trees, or dense, convolution, GRU and LSTM layers"
    )
