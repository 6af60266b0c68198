"""The players that have names."""

from arena.errors import ArenaError
from policies.kaggle_bots import CopyOpponent, CounterReactionary, Reactionary, Statistical
from policies.policy import Policy
from policies.userland.snapshot import fingerprint

LEAGUE_PREFIX = "league:"
LEARNER_PREFIX = "learner:"
SEEDED_PREFIXES = (LEAGUE_PREFIX, LEARNER_PREFIX)
KAGGLE_POLICIES: dict[str, Policy] = {
    "copy_opponent": CopyOpponent(),
    "reactionary": Reactionary(),
    "counter_reactionary": CounterReactionary(),
    "statistical": Statistical(),
}
KAGGLE_BOTS = ("rock", "paper", "scissors", *KAGGLE_POLICIES)


def named_policies() -> dict[str, Policy]:
    """Every base policy, preset, sparring ensemble and built-in Kaggle bot."""
    from arena.league.medals import MEDAL_ENSEMBLES
    from meta.presets import PRESETS
    from policies.catalogue import POLICIES

    entries = POLICIES | PRESETS | MEDAL_ENSEMBLES
    return {name: entry.policy for name, entry in entries.items()} | KAGGLE_POLICIES


def policy_name(policy: Policy) -> str:
    """A policy's name in results: that of the preset which it equals, or else its label."""
    from meta.presets import PRESETS

    for name, entry in PRESETS.items():
        # The label is quick to compare, but only the fingerprint sees all arguments and code.
        if policy.label() == entry.policy.label() and (
            fingerprint(policy) == fingerprint(entry.policy)
        ):
            return name
    return policy.label()


def seeded_policy(name: str) -> Policy:
    """The opponent that `league:SEED` or `learner:SEED` stands for."""
    from arena.league import league_opponent, learner_opponent

    kind, _, seed = name.partition(":")
    if not (seed.isdecimal() and len(seed) < 19):
        raise ArenaError(f"{name!r:.60} needs a seed that is a whole number, as in {kind}:7")
    return (league_opponent if kind == "league" else learner_opponent)(int(seed))
