"""Every version of the trained selector's network. Stored weights say which one is theirs.

A released version never changes. For other features or layers, write them in modules of
their own and add an entry here. Play and training then follow the version of the weights.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from meta.network import network_logits, network_shapes
from meta.track_records import TrackRecords


class NetworkVersion(NamedTuple):
    """What gives a set of weights its meaning."""

    features: Callable[..., Any]  # Takes the rows' labels, and then works as `TrackRecords`.
    shapes: Mapping[str, tuple[int, ...]]
    logits: Callable[..., Any]
    stored_names: Mapping[str, str]  # Of the arrays that a file names otherwise than the code.


NETWORK_VERSIONS = {
    1: NetworkVersion(
        TrackRecords,
        network_shapes(),
        network_logits,
        stored_names={
            "input": "read",
            "input_bias": "read_bias",
            "context": "summary",
            "context_bias": "summary_bias",
            "hidden": "mix",
            "context_to_hidden": "tell",
            "hidden_bias": "mix_bias",
            "attention": "attend",
            "context_to_readout": "mood",
            "readout": "judge",
            "readout_bias": "judge_bias",
            "output": "verdict",
            "skip_gate": "gain",
        },
    ),
}
