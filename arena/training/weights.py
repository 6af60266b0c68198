"""Putting weights into a policy."""

import os
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.files import decode
from arena.measuring.tuning.parts import Place, replaced, walk
from arena.players import PlayerSpec, load_policy
from meta.shipped_weights import SHIPPED_WEIGHTS
from meta.trained import TrainedSelector
from meta.weights import weights_from_text
from policies.policy import Policy, PolicyError

WeightsSpec = str | os.PathLike[str]
"""The path of a file that `rps train` wrote, that file's text, or the word `shipped`."""

MAX_WEIGHTS_BYTES = 50_000_000


def with_weights(policy: PlayerSpec, weights: WeightsSpec) -> Policy:
    """A copy of a policy in which every `TrainedSelector` has these weights.

    Args:
        policy: A policy, its name, or `file.py:name`. It must hold a `TrainedSelector`
            among its constructor arguments, at any depth.
        weights: The path of a file that `rps train` wrote, its text, or `"shipped"`.

    Example:
        >>> from meta import Bank, Ensemble
        >>> mine = with_weights(Ensemble([Bank()], TrainedSelector()), "shipped")
        >>> mine.selector.weights == SHIPPED_WEIGHTS
        True
    """
    text = weights_text(weights)
    changed = load_policy(policy)
    selectors = trained_selectors(changed)
    if not selectors:
        raise ArenaError(
            f"{policy if isinstance(policy, str) else changed.label()} holds no TrainedSelector, "
            "so it has no use for weights; choose champion, or Ensemble(pool, TrainedSelector())"
        )
    for place, selector in selectors.items():
        if "weights" not in selector.arguments():
            raise ArenaError(f"{type(selector).__name__} needs a constructor argument `weights`")
        changed = replaced(changed, place, selector.replace(weights=text))
    return changed


def trained_selectors(policy: Policy) -> dict[Place, Any]:
    """The policy's trained selectors, by their places in its arguments."""
    return {
        place: part() if part is TrainedSelector else part
        for place, part in walk(policy)
        if isinstance(part, TrainedSelector) or part is TrainedSelector
    }


def weights_text(weights: WeightsSpec) -> str:
    """The text of those weights, checked."""
    if weights == "shipped":
        return SHIPPED_WEIGHTS
    if not isinstance(weights, str | os.PathLike):
        raise ArenaError(f"weights must be a path or a file's text, not {weights!r:.60}")
    is_text = isinstance(weights, str) and weights.lstrip("\ufeff \r\n").startswith("{")
    text = str(weights) if is_text else _read(Path(weights).expanduser())
    try:
        weights_from_text(text)
    except PolicyError as error:
        reason = str(error).replace("the text of ", "")
        raise ArenaError(str(error) if is_text else f"{weights}: {reason}") from error
    return text


def _read(path: Path) -> str:
    refusal = f"{path} holds no weights; give a file that `rps train` wrote"
    try:
        with path.open("rb") as file:
            data = file.read(MAX_WEIGHTS_BYTES + 1)
    except OSError as error:
        raise ArenaError(
            f"cannot read {path!s:.300}: {error.strerror}; give a file that `rps train` wrote"
        ) from error
    if len(data) > MAX_WEIGHTS_BYTES:
        raise ArenaError(refusal)
    return decode(data, refusal)
