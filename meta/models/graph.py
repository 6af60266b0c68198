"""A model as a graph of ONNX operators, and its stored form: versioned JSON, with no pickle."""

import base64
import io
import json
import zipfile
import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from meta.models.layers import RECURRENT_STEPS, RecurrentLayer
from meta.models.operators import ONNX_OPERATORS
from meta.models.trees import SumOfTrees
from policies.policy import PolicyError

MODEL_FORMAT = "rps-ensemble model"
MODEL_VERSION = 1


class ModelLayout(NamedTuple):
    """How a model is asked, and what its answers mean.

    Attributes:
        name: The model's, for tables.
        answers: "chances" or "logits" of the `classes`, or "payoff": what a row will earn.
        classes: What each column of an answer stands for.
        rounds: How many of the latest rounds it is given as a sequence; 0 for a plain line.
        padded: Whether that is a window that it reads afresh, with zeros before the match.
            Otherwise the sequence starts short, and recurrent layers carry their state.
    """

    name: str
    answers: str
    classes: list[int]
    rounds: int = 0
    padded: bool = False


class ModelGraph(NamedTuple):
    """Nodes in the order in which they run, each `[operator, inputs, outputs, attributes]`.

    Values go by name: the `constants`, "x" for the model's input, and the nodes' outputs. The
    last node's first is the answer, and `hidden` is what the last layer reads.
    """

    layout: ModelLayout
    nodes: list[list[Any]]
    constants: dict[str, Any]
    hidden: str

    def started(self) -> Callable[[Any], tuple[Any, Any]]:
        """A function from the input to the answer and `hidden`, for one match."""
        # OpenBLAS can be three times slower until one large product has touched all its buffer.
        np.ones((512, 320), np.float32).dot(np.ones((320, 512), np.float32))
        operators = [self._operator(kind) for kind, *_ in self.nodes]

        def run(x: Any) -> tuple[Any, Any]:
            values = {**self.constants, "x": x, "": None}
            for operate, (_, inputs, outputs, settings) in zip(operators, self.nodes, strict=True):
                result = operate(*[values[name] for name in inputs], **settings)
                results = result if isinstance(result, tuple) else [result]
                values.update(zip(outputs, results, strict=False))
            return values[outputs[0]], values[self.hidden]

        return run

    def _operator(self, kind: str) -> Callable[..., Any]:
        if kind in RECURRENT_STEPS:
            return RecurrentLayer(kind, carries=not self.layout.padded)
        return SumOfTrees() if kind == "SumOfTrees" else ONNX_OPERATORS[kind]


def graph_to_text(graph: ModelGraph) -> str:
    """JSON, with the constants as a compressed NumPy archive in base 64."""
    np.savez_compressed(archive := io.BytesIO(), *graph.constants.values())
    document = {
        "format": MODEL_FORMAT,
        "version": MODEL_VERSION,
        "layout": graph.layout._asdict(),
        "nodes": graph.nodes,
        "hidden": graph.hidden,
        "constants": list(graph.constants),
        "arrays": base64.b64encode(archive.getvalue()).decode(),
    }
    return json.dumps(document)


@lru_cache(maxsize=8)
def graph_from_text(text: str) -> ModelGraph:
    """The graph in such a text, or a `PolicyError` that says what is wrong with it."""
    try:
        document = json.loads(text)
        if document["format"] != MODEL_FORMAT:
            raise ValueError("another format")
        if (version := document["version"]) <= MODEL_VERSION:
            with np.load(io.BytesIO(base64.b64decode(document["arrays"]))) as arrays:
                constants = dict(zip(document["constants"], arrays.values(), strict=True))
            layout = ModelLayout(**document["layout"])
            return ModelGraph(layout, document["nodes"], constants, document["hidden"])
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise PolicyError(
            "this text is no stored model, or it is damaged; make one with arena.forecaster_from"
        ) from error
    raise PolicyError(f"this model has format version {version}; upgrade rps-ensemble to read it")
