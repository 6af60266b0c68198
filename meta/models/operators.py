"""The ONNX operators (opset 17) that stored models may use, in NumPy.

Each takes its node's inputs in order, with `None` for one left out, and its attributes by name.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from meta.models.layers import convolve, fully_connected, logistic, max_pool, mean_pool

_ONNX_TYPES = {1: np.float32, 6: np.int32, 7: np.int64, 9: np.bool_, 11: np.float64}


def _log_softmax(x: Any, axis: int = -1) -> Any:
    x = x - x.max(axis, keepdims=True)
    return x - np.log(np.exp(x).sum(axis, keepdims=True))


def _erf(x: Any) -> Any:
    """Abramowitz and Stegun's formula 7.1.26, which is right to 1.5e-7."""
    t = 1 / (1 + 0.3275911 * np.abs(x))
    series = 0
    for term in (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592):
        series = (series + term) * t
    return np.sign(x) * (1 - series * np.exp(-x * x))


def _elu(x: Any, alpha: float = 1) -> Any:
    return np.where(x > 0, x, alpha * np.expm1(np.minimum(x, 0)))


def _gemm(a: Any, b: Any, c: Any = 0, alpha: float = 1, beta: float = 1, **flips: int) -> Any:
    a, b = a.T if flips.get("transA") else a, b.T if flips.get("transB") else b
    return alpha * a.dot(b) + beta * c


def _reshape(x: Any, shape: Any, allowzero: int = 0) -> Any:
    return x.reshape([size if size or allowzero else x.shape[i] for i, size in enumerate(shape)])


def _slice(x: Any, starts: Any, ends: Any, axes: Any = None, steps: Any = None) -> Any:
    index = [slice(None)] * x.ndim
    for i, axis in enumerate(range(len(starts)) if axes is None else axes):
        index[axis] = slice(starts[i], ends[i], None if steps is None else steps[i])
    return x[tuple(index)]


def _pad(x: Any, pads: Any, value: Any = None, mode: str = "constant") -> Any:
    filling: Any = {} if value is None else {"constant_values": value}
    return np.pad(x, pads.reshape(2, -1).T, mode, **filling)  # type: ignore[call-overload]


def _reduction(reduce: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axes=None, keepdims=1: reduce(
        x, None if axes is None else tuple(axes), keepdims=bool(keepdims)
    )


def _layer_norm(x: Any, scale: Any, bias: Any = 0, axis: int = -1, epsilon: float = 1e-5) -> Any:
    axes = tuple(range(axis % x.ndim, x.ndim))
    x = x - x.mean(axes, keepdims=True)
    return x / np.sqrt((x * x).mean(axes, keepdims=True) + epsilon) * scale + bias


def _batch_norm(x: Any, *by_channel: Any, epsilon: float = 1e-5, **training: Any) -> Any:
    scale, bias, mean, variance = (each.reshape(-1, *[1] * (x.ndim - 2)) for each in by_channel)
    return (x - mean) / np.sqrt(variance + epsilon) * scale + bias


def _split(x: Any, sizes: Any = None, axis: int = 0, count: int = 1) -> Any:
    return tuple(np.split(x, count if sizes is None else sizes.cumsum()[:-1], axis))


def _normalized(x: Any, p: float = 2, axis: int = -1) -> Any:
    sizes = np.linalg.norm(x, p, axis, keepdims=True)
    return x / np.where(sizes, sizes, 1)


def _class_chances(scores: Any, post_transform: str) -> Any:
    """How ONNX's classifiers end. One column stands for the second of two classes."""
    if post_transform == "SOFTMAX":
        return np.exp(_log_softmax(scores))
    scores = logistic(scores) if post_transform == "LOGISTIC" else scores
    return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores


ONNX_OPERATORS: dict[str, Callable[..., Any]] = {
    "Abs": np.abs,
    "Add": np.add,
    "ArrayFeatureExtractor": lambda x, columns: x[..., columns.ravel()],
    "AveragePool": mean_pool,
    "BatchNormalization": _batch_norm,
    "Cast": lambda x, to: x.astype(_ONNX_TYPES[to], copy=False),
    "Clip": lambda x, low=None, high=None: np.clip(x, low, high),
    "Concat": lambda *parts, axis: np.concatenate(parts, axis),
    "ConstantOfShape": lambda shape, value: np.full(shape, value[0]),
    "Conv": convolve,
    "Div": lambda a, b: a // b if a.dtype.kind == "i" else a / b,
    "Elu": _elu,
    "Equal": np.equal,
    "Erf": _erf,
    "Exp": np.exp,
    "Expand": lambda x, shape: x * np.ones(shape, x.dtype),
    "Flatten": lambda x, axis=1: x.reshape(math.prod(x.shape[:axis]), -1),
    "Gather": lambda x, indices, axis=0: x.take(indices, axis),
    "Gemm": _gemm,
    "GlobalAveragePool": lambda x: x.mean(tuple(range(2, x.ndim)), keepdims=True),
    "Identity": lambda x: x,
    "LayerNormalization": _layer_norm,
    "LeakyRelu": lambda x, alpha=0.01: np.where(x > 0, x, alpha * x),
    "Log": np.log,
    "LogSoftmax": _log_softmax,
    "LpNormalization": _normalized,
    "MatMul": fully_connected,
    "MaxPool": max_pool,
    "Mod": np.mod,
    "Mul": np.multiply,
    "Neg": np.negative,
    "Normalizer": lambda x, norm: _normalized(x, {"L1": 1, "L2": 2, "MAX": np.inf}[norm]),
    "Not": np.logical_not,
    "PRelu": lambda x, slope: np.where(x > 0, x, slope * x),
    "Pad": _pad,
    "Pow": np.power,
    "Reciprocal": np.reciprocal,
    "ReduceMax": _reduction(np.max),
    "ReduceMean": _reduction(np.mean),
    "ReduceSum": _reduction(np.sum),
    "Relu": lambda x: np.maximum(x, 0),
    "Reshape": _reshape,
    "Scaler": lambda x, offset, scale: (x - offset) * scale,
    "Selu": lambda x: 1.050701 * _elu(x, 1.6732632),
    "Shape": lambda x: np.array(x.shape),
    "Sigmoid": logistic,
    "Slice": _slice,
    "Softmax": lambda x, axis=-1: np.exp(_log_softmax(x, axis)),
    "Softplus": lambda x: np.logaddexp(x, 0),
    "Split": _split,
    "Sqrt": np.sqrt,
    "Squeeze": lambda x, axes=None: x.squeeze(None if axes is None else tuple(axes)),
    "Sub": np.subtract,
    "Tanh": np.tanh,
    "Tile": np.tile,
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "Where": np.where,
    # The converter writes ONNX's linear and tree classifiers with this one.
    "ClassChances": _class_chances,
}
