"""The layers of a network: dense, convolving, pooling and recurrent, with ONNX's conventions."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

Step = Callable[[Any, Any, Any], tuple[Any, Any]]
"""Gives the next hidden state and cell, from what it reads and the last ones.

Each has a column for each sequence. It reads the input, the hidden state and a 1 for the bias.
"""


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


def _lstm(weights: Any, recurrence: Any, given_bias: Any, recalled_bias: Any) -> Step:
    matrix = np.hstack([weights, recurrence, given_bias + recalled_bias])
    matrix[: len(matrix) // 4 * 3] *= 0.5

    def step(read: Any, hidden: Any, cell: Any) -> tuple[Any, Any]:
        gates = matrix.dot(read).reshape(4, *hidden.shape)
        taken, shown, kept, new = np.tanh(gates, gates)
        gates[:3] += 1  # Twice the logistic function. All is in place, which is far faster.
        taken *= new
        taken += np.multiply(kept, cell, kept)
        cell = taken * 0.5
        shown *= np.tanh(cell, new)
        return shown * 0.5, cell

    return step


def _gru(weights: Any, recurrence: Any, given_bias: Any, recalled_bias: Any) -> Step:
    last, width = 2 * recurrence.shape[1], weights.shape[1]
    matrix = np.hstack([weights, recurrence, given_bias + recalled_bias])[:last] * 0.5
    recalling = np.hstack([recurrence, recalled_bias])[last:] * 0.5

    def step(read: Any, hidden: Any, cell: Any) -> tuple[Any, Any]:
        gates = matrix.dot(read).reshape(2, *hidden.shape)
        kept, new = np.add(np.tanh(gates, gates), 1, gates)
        new *= recalling.dot(read[width:])
        new += weights[last:].dot(read[:width]) + given_bias[last:]
        np.tanh(new, new)
        return new + 0.5 * kept * (hidden - new), cell

    return step


RECURRENT_STEPS = {"LSTM": _lstm, "GRU": _gru}


class RecurrentLayer:
    """ONNX's `LSTM` or `GRU` for one match.

    If it `carries` its state, each call takes up only the sequence's last step, the earlier
    ones having been the last in earlier calls. A move so costs one step however long the match.
    """

    def __init__(self, kind: str, carries: bool) -> None:
        self._make_step, self._carries = RECURRENT_STEPS[kind], carries
        self._steps: list[Step] = []
        self._state: Any = None
        self._outputs: deque[Any] = deque()

    def __call__(self, x: Any, *inputs: Any, hidden_size: int, **settings: Any) -> tuple[Any, ...]:
        weights, recurrence, biases, _, *initial = inputs + (None,) * (6 - len(inputs))
        if not self._steps:
            biases = np.tile(0 * weights[..., 0], 2) if biases is None else biases
            for *matrices, both in zip(weights, recurrence, biases, strict=True):
                self._steps.append(self._make_step(*matrices, *both.reshape(2, -1, 1)))
        zeros = np.zeros((hidden_size, x.shape[1]), np.float32)
        directions = []
        for way, step in enumerate(self._steps):
            order = -1 if way else 1
            state: Any = [zeros if each is None else each[way].T for each in initial]
            lines = x[::order]
            if self._carries and self._state is not None:
                state, lines = self._state, x[-1:]
            for line in lines:
                self._state = state = step(np.vstack([line.T, state[0], zeros[0] + 1]), *state)
                self._outputs.append(state[0])
            while len(self._outputs) > len(x):
                self._outputs.popleft()
            directions.append((np.array(self._outputs)[::order], *state))
        outputs, hidden, cell = (
            np.array(e).swapaxes(-1, -2) for e in zip(*directions, strict=True)
        )
        return outputs.swapaxes(0, 1), hidden, cell
