"""From a library's model to ONNX, by the library's own converter, and from ONNX to our graph."""

import copy
import io
import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.errors import import_extra
from meta.models.graph import ModelGraph, ModelLayout
from meta.models.layers import RECURRENT_STEPS
from meta.models.operators import ONNX_OPERATORS

OPSET = 17
KNOWN = {
    *ONNX_OPERATORS,
    *RECURRENT_STEPS,
    "Constant",
    "LinearClassifier",
    "TreeEnsembleClassifier",
}
SCIKIT_PARTS = re.compile(
    r"sklearn\.(linear_model|neural_network|tree|ensemble\._(forest|gb|hist)|feature_selection)"
    r"|sklearn\..*(Scaler|Normalizer|\.PCA|LinearSVC|LinearDiscriminantAnalysis|Pipeline"
    r"|ColumnTransformer|OneVsRestClassifier)$|lightgbm\.|xgboost\."
)
DIVIDING = ("StandardScaler", "RobustScaler", "MaxAbsScaler")
BOOSTERS = {
    "LGBMClassifier": ("lightgbm.operator_converters.LightGbm", "convert_lightgbm"),
    "XGBClassifier": ("xgboost.operator_converters.XGBoost", "convert_xgboost"),
}


class UnknownPartError(Exception):
    """The runner lacks something. The message names it."""


def torch_graph(module: Any, sample: Any, layout: ModelLayout) -> ModelGraph:
    """A PyTorch module as a graph."""
    import torch

    onnx = import_extra("onnx", "models")
    axes = {0: "lines", 1: "rounds"} if layout.rounds and not layout.padded else {0: "lines"}
    # The newer exporter takes many seconds, and unrolls a recurrent layer over the sample's length.
    torch.onnx.export(
        module,
        (torch.tensor(sample[:2]),),
        file := io.BytesIO(),  # type: ignore[arg-type]
        dynamo=False,
        opset_version=OPSET,
        input_names=["x"],
        dynamic_axes={"x": axes},
    )
    graph = onnx.load_from_string(file.getvalue()).graph
    return _from_onnx(graph, graph.output[0].name, layout)


def scikit_graph(model: Any, sample: Any, layout: ModelLayout) -> ModelGraph:
    """A classifier with scikit-learn's interface as a graph."""
    model = copy.deepcopy(model)
    inner = model.get_params().values() if hasattr(model, "get_params") else ()
    parts = [model, *(part for part in inner if hasattr(part, "fit"))]
    for part in parts:
        # By name, since for some other parts the converter never ends.
        if not SCIKIT_PARTS.match(f"{type(part).__module__}.{type(part).__name__}"):
            raise UnknownPartError(type(part).__name__)
    to_onnx = import_extra("skl2onnx", "models").to_onnx
    for part in parts:
        _register_booster(part)
        _round_limits_down(part)
        _plainer(part)
    # Dividing, as a scaler does, keeps each value on its side of a tree's split.
    options = {type(part): {"div": "div"} for part in parts if type(part).__name__ in DIVIDING}
    opsets = {"": OPSET, "ai.onnx.ml": 3}
    graph = to_onnx(model, sample[:1], options=options, target_opset=opsets).graph
    by_class = [node.input[0] for node in graph.node if node.op_type == "ZipMap"]
    return _from_onnx(graph, by_class[-1] if by_class else graph.output[-1].name, layout)


def _register_booster(part: Any) -> None:
    """Tell skl2onnx of the converter that onnxmltools has for LightGBM or XGBoost."""
    from skl2onnx import update_registered_converter
    from skl2onnx.common.shape_calculator import calculate_linear_classifier_output_shapes

    if (name := type(part).__name__) not in BOOSTERS:
        return
    module, function = BOOSTERS[name]
    convert = getattr(import_extra(f"onnxmltools.convert.{module}", "models"), function)
    options = {"nocl": [True, False], "zipmap": [True, False]}
    shapes = calculate_linear_classifier_output_shapes
    update_registered_converter(type(part), name, shapes, convert, options=options)


def _plainer(part: Any) -> None:
    """Take out what changes no answer, but stops the converter."""
    if hasattr(part, "steps"):
        part.steps = [step for step in part.steps if step[1] not in (None, "passthrough")]
    if hasattr(part, "get_booster"):
        part.get_booster().feature_names = None
        if part.objective == "multi:softmax":
            part.set_params(objective="multi:softprob")


def _round_limits_down(part: Any) -> None:
    """Two kinds of tree keep 64-bit limits. ONNX would round some up, past a value they split."""

    def rounded(limits: Any) -> list[float]:
        near = (exact := np.array(limits, float)).astype(np.float32)
        return np.where(near > exact, np.nextafter(near, -np.inf), near).tolist()

    for tree in itertools.chain(*getattr(part, "_predictors", ())):  # HistGradientBoosting's.
        tree.nodes["num_threshold"] = rounded(tree.nodes["num_threshold"])
    if lightgbm := getattr(part, "booster_", None):
        text = re.sub(r"\ntree_sizes=.*", "", lightgbm.model_to_string())
        limits = re.compile(r"(?<=\nthreshold=).+")
        text = limits.sub(lambda line: " ".join(map(str, rounded(line[0].split()))), text)
        lightgbm.model_from_string(text)


def _needed(graph: Any, output: str) -> list[Any]:
    """The nodes that the output depends on, in their order."""
    wanted, needed = {output}, []
    for node in reversed(graph.node):
        if wanted & set(node.output):
            wanted |= set(node.input) - {""}
            needed.append(node)
    return needed[::-1]


def _from_onnx(graph: Any, output: str, layout: ModelLayout) -> ModelGraph:
    """The part of an ONNX graph that gives that output, as our runner takes it."""
    from onnx import numpy_helper

    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    nodes: list[list[Any]] = []
    for node in _needed(graph, output):
        given = _attributes(node)
        if node.op_type not in KNOWN or given.get("ceil_mode"):
            # PyTorch names a node by the attributes that lead to its layer: /encoder/0/Einsum.
            path = ".".join(node.name.split("/")[1:-1])
            kind = node.op_type + " with ceil_mode" * given.get("ceil_mode", 0)
            raise UnknownPartError(f"the operator {kind}" + f" in {path}" * bool(path))
        inputs = ["x" if name == graph.input[0].name else name for name in node.input]
        nodes += _rewritten(node.op_type, inputs, [*node.output], given, constants)
    nodes.append(["Identity", [output], ["answer"], {}])
    hidden = "x"
    for kind, inputs, *_ in nodes:
        if kind in ("MatMul", "Gemm") and inputs[1] in constants:
            hidden = inputs[0]
    used = {name for _, inputs, *_ in nodes for name in inputs}
    return ModelGraph(layout, nodes, {k: v for k, v in constants.items() if k in used}, hidden)


def _attributes(node: Any) -> dict[str, Any]:
    from onnx import TensorProto, helper, numpy_helper

    def plain(value: Any) -> Any:
        if isinstance(value, TensorProto):
            return numpy_helper.to_array(value)
        return value.decode() if isinstance(value, bytes) else value

    return {each.name: plain(helper.get_attribute_value(each)) for each in node.attribute}


def _rewritten(
    kind: str, inputs: list[str], outputs: list[str], given: dict[str, Any], constants: dict
) -> Iterator[list[Any]]:
    """A node as the runner's nodes, with the arrays among its attributes as constants."""

    def named(*arrays: Any) -> list[str]:
        added = {f"{outputs[0]}:{index}": array for index, array in enumerate(arrays)}
        constants.update(added)
        return [*inputs, *added]

    def floats(name: str) -> Any:
        return np.array(given[name], np.float32)

    scores = [f"{outputs[0]}:scores"]
    if kind == "Constant":
        constants[outputs[0]] = given["value"]
    elif kind == "ConstantOfShape":
        yield [kind, named(given["value"]), outputs, {}]
    elif kind == "Scaler":
        yield [kind, named(floats("offset"), floats("scale")), outputs, {}]
    elif kind == "LinearClassifier":
        matrix = floats("coefficients").reshape(len(given["intercepts"]), -1).T
        yield ["Gemm", named(matrix, floats("intercepts")), scores, {}]
    elif kind == "TreeEnsembleClassifier":
        yield ["SumOfTrees", named(*_trees(given)), scores, {}]
    elif kind == "Split":
        yield [kind, inputs, outputs, given | {"count": len(outputs)}]
    else:
        yield [kind, inputs, outputs, given]
    if kind.endswith("Classifier"):
        yield ["ClassChances", scores, outputs[1:], {"post_transform": given["post_transform"]}]


def _trees(given: dict[str, Any]) -> tuple[Any, ...]:
    """ONNX's lists of nodes as the arrays of `SumOfTrees`."""
    modes = np.array(given["nodes_modes"])
    if not np.isin(modes, [b"LEAF", b"BRANCH_LEQ", b"BRANCH_LT"]).all():
        raise UnknownPartError("a tree that splits by category")
    trees, ids = np.array(given["nodes_treeids"]), np.array(given["nodes_nodeids"])
    stride = ids.max() + 1
    by_key = np.argsort(keys := trees * stride + ids)

    def listed(tree_ids: Any, node_ids: Any) -> Any:
        return by_key[np.searchsorted(keys[by_key], np.multiply(tree_ids, stride) + node_ids)]

    # The roots come first, and then the two children of each inner node, side by side.
    is_inner = modes != b"LEAF"
    branches = (np.array(given[f"nodes_{side}nodeids"]) for side in ("true", "false"))
    children = np.stack([listed(trees[is_inner], each[is_inner]) for each in branches], axis=1)
    roots = np.setdiff1d(np.arange(len(ids)), children)
    order = np.concatenate([roots, children.ravel()])
    lefts = np.argsort(order)
    lefts[is_inner] = len(roots) + 2 * np.arange(len(children))

    limits = np.array(given["nodes_values"], np.float32)
    limits = np.where(modes == b"BRANCH_LT", np.nextafter(limits, -np.inf), limits)
    limits[~is_inner] = np.inf
    values = np.zeros((len(ids), max(given["class_ids"]) + 1), np.float32)
    leaves = listed(given["class_treeids"], given["class_nodeids"])
    np.add.at(values, (leaves, given["class_ids"]), given["class_weights"])
    # Every line reaches one leaf of the first tree, so those can hold the starting values.
    values[~is_inner & (trees == trees[0])] += np.float32(given.get("base_values", 0))
    features = np.array(given["nodes_featureids"]) * is_inner
    return np.arange(len(roots)), features[order], limits[order], lefts[order], values[order]
