"""The layers of a network: dense, convolving, pooling and recurrent, with ONNX's conventions."""

from collections import deque
from typing import Any

import numpy as np


def logistic(x: Any) -> Any:
    """1 / (1 + exp(-x)), by a route that cannot overflow."""
    return np.tanh(x * 0.5) * 0.5 + 0.5


def fully_connected(x: Any, matrix: Any) -> Any:
    """`x @ matrix`, as one product where NumPy would take one for each sequence."""
    if matrix.ndim != 2:
        return x @ matrix
    return x.reshape(-1, len(matrix)).dot(matrix).reshape(*x.shape[:-1], -1)


def _patches(x: Any, kernel_shape: Any, filling: float, **settings: Any) -> Any:
    """What the kernel covers at each place: batch, channel, the place, and the kernel's axes."""
    axes = len(kernel_shape)
    strides, dilations = (settings.get(name, [1] * axes) for name in ("strides", "dilations"))
    spans = [(size - 1) * step + 1 for size, step in zip(kernel_shape, dilations, strict=True)]
    pads = np.reshape(settings.get("pads", [0] * 2 * axes), (2, axes)).T.tolist()
    if settings.get("auto_pad") == "SAME_UPPER":
        pads = [((span - 1) // 2, span // 2) for span in spans]
    if np.any(pads):
        x = np.pad(x, [(0, 0), (0, 0), *pads], constant_values=filling)
    view = np.lib.stride_tricks.sliding_window_view(x, spans, range(2, x.ndim))  # type: ignore
    return view[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]


def convolve(x: Any, kernels: Any, bias: Any = 0, group: int = 1, **settings: Any) -> Any:
    """ONNX's `Conv`, along any number of axes."""
    patches = _patches(x, filling=0, **settings | {"kernel_shape": kernels.shape[2:]})
    summed = (1, *range(x.ndim, patches.ndim)), range(1, kernels.ndim)
    groups = zip(np.split(patches, group, axis=1), np.split(kernels, group), strict=True)
    outputs = np.concatenate([np.tensordot(*pair, summed) for pair in groups], axis=-1)
    return np.moveaxis(outputs + bias, -1, 1)


def max_pool(x: Any, **settings: Any) -> Any:
    """ONNX's `MaxPool`."""
    return _patches(x, filling=-np.inf, **settings).max(tuple(range(2 - x.ndim, 0)))


def mean_pool(x: Any, **settings: Any) -> Any:
    """ONNX's `AveragePool`, counting the padding as PyTorch does."""
    return _patches(x, filling=0, **settings).mean(tuple(range(2 - x.ndim, 0)))


def _squash(gates: Any) -> None:
    """`logistic` in place: a new array of a pool's size costs as much as the arithmetic."""
    gates *= 0.5
    np.tanh(gates, gates)
    gates *= 0.5
    gates += 0.5


def _lstm_step(given: Any, recalled: Any, hidden: Any, cell: Any) -> tuple[Any, ...]:
    given += recalled
    _squash(given[:3])
    taken, shown, kept, new = given
    taken *= np.tanh(new, new)
    cell = kept * cell + taken
    return shown * np.tanh(cell, new), cell


def _gru_step(given: Any, recalled: Any, hidden: Any, cell: Any) -> tuple[Any, ...]:
    given[:2] += recalled[:2]
    _squash(given[:2])
    kept, reset, new = given
    new += reset * recalled[2]
    np.tanh(new, new)
    return new + kept * (hidden - new), cell


RECURRENT_STEPS = {"LSTM": _lstm_step, "GRU": _gru_step}


class RecurrentLayer:
    """ONNX's `LSTM` or `GRU` for one match.

    If it `carries` its state, each call takes up only the sequence's last step, the earlier
    ones having been the last in earlier calls. A move so costs one step however long the match.
    """

    def __init__(self, kind: str, carries: bool) -> None:
        self._step = RECURRENT_STEPS[kind]
        self._carries = carries
        self._state: Any = None
        self._outputs: deque[Any] = deque()

    def __call__(self, x: Any, *inputs: Any, hidden_size: int, **settings: Any) -> tuple[Any, ...]:
        weights, recurrence, biases, _, *initial = inputs + (None,) * (6 - len(inputs))
        # Sequences run along the last axis here, so that each gate is one block of memory.
        by_gate = -1, hidden_size, x.shape[1]
        zeros = np.zeros(by_gate[1:], np.float32)
        directions = []
        for way, order in enumerate((1, -1)[: len(weights)]):
            state: Any = [zeros if each is None else each[way].T for each in initial]
            steps = x[::order]
            if self._carries and self._state is not None:
                state, steps = self._state, x[-1:]
            for step in steps:
                parts = weights[way].dot(step.T), recurrence[way].dot(state[0])
                if biases is not None:
                    for part, bias in zip(parts, biases[way].reshape(2, -1, 1), strict=True):
                        part += bias
                self._state = state = self._step(*(p.reshape(by_gate) for p in parts), *state)
                self._outputs.append(state[0])
            while len(self._outputs) > len(x):
                self._outputs.popleft()
            directions.append((np.array(self._outputs)[::order], *state))
        outputs, hidden, cell = (
            np.array(e).swapaxes(-1, -2) for e in zip(*directions, strict=True)
        )
        return outputs.swapaxes(0, 1), hidden, cell
