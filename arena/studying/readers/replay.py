"""The reader of Kaggle's replays, and of what downloaders save beside them."""

import json
from dataclasses import replace
from typing import Any

from arena.errors import ArenaError
from arena.running.limits import MAX_ROUNDS
from arena.running.match import Forfeit, Match
from arena.studying.readers.recording import Listing, Recording, player_names
from policies.rules import Rules

MAX_SIDECAR = 2**20
_FAILURES = {
    "INVALID": "an error, an illegal move or a timeout",
    "ERROR": "an error",
    "TIMEOUT": "a timeout",
}
_REMEDY = "download the replay again"


def is_replay(value: Any) -> bool:
    """Whether parsed JSON has steps, each a list of seats. They may be of any game."""
    match value:
        case {"steps": [[{}, *_], *_]}:
            return True
    return False


def read_replay(replay: Any, signs: int | None = None) -> Recording:
    """The match in a parsed replay. `signs` is for one that does not state them."""
    if not is_replay(replay):
        raise ArenaError("this JSON has no 'steps'; give an episode's replay")
    if replay.get("name", "rps") != "rps":
        raise ArenaError(f"it is a replay of {replay['name']!r:.30}; give one of 'rps'")
    steps, configuration = replay["steps"], replay.get("configuration", {})
    if len(steps) - 1 > MAX_ROUNDS:
        raise ArenaError(f"it has more than {MAX_ROUNDS:,} rounds, the limit")
    if len(steps) == 1:
        raise ArenaError("no round of it was played; save it after env.run")
    rules = _rules(configuration, len(steps), signs or 3)
    if len(steps) - 1 > rules.rounds:
        raise ArenaError(f"it has {len(steps)} steps, more than its episodeSteps; {_REMEDY}")

    moves = bytearray(), bytearray()
    forfeits: tuple[Forfeit, ...] = ()
    margin = 0
    payoff = rules.payoff.astype(int).tolist()
    # steps[0] holds placeholders, and the moves of round t are in steps[t + 1].
    for index, step in enumerate(steps[1:], 1):
        if not (isinstance(step, list) and [type(seat) for seat in step] == [dict, dict]):
            raise ArenaError(f"steps[{index}] does not hold two seats; {_REMEDY}")
        forfeits = tuple(
            Forfeit(seat, index - 1, _FAILURES[state["status"]])
            for seat, state in enumerate(step)
            if isinstance(state.get("status"), str) and state["status"] in _FAILURES
        )
        if forfeits:
            break
        for seat, state in enumerate(step):
            action = state.get("action")
            if type(action) is not int or not 0 <= action < rules.signs:
                may_have_more = "configuration" not in replay and type(action) is int
                remedy = "give its signs with --signs" if may_have_more else _REMEDY
                raise ArenaError(
                    f"steps[{index}][{seat}] has the action {action!r:.30}, "
                    f"which is no move with {rules.signs} signs; {remedy}"
                )
            moves[seat].append(action)
        margin += payoff[moves[0][-1]][moves[1][-1]]
        _check_observation(step[0].get("observation"), index, margin)

    notes = []
    if "tieRewardThreshold" not in configuration and not forfeits:
        rules = replace(rules, threshold=_threshold(replay, margin))
    if "configuration" not in replay:
        notes.append(
            f"The file has no configuration, so it is read with {rules.signs} signs, "
            f"and a margin under {rules.threshold} as a draw."
        )
    info = replay["info"] if isinstance(replay.get("info"), dict) else {}
    teams, episode = info.get("TeamNames"), info.get("EpisodeId") or replay.get("id")
    names = player_names(*(teams if isinstance(teams, list) and len(teams) == 2 else (None, None)))
    match = Match(names, rules, None, (bytes(moves[0]), bytes(moves[1])), forfeits)
    return Recording(match, notes=tuple(notes), episode=str(episode) if episode else None)


def _threshold(replay: dict[str, Any], margin: int) -> int:
    """A threshold under which the rewards are right. Until November 2020 any margin won."""
    likely = 1 if "configuration" in replay else Rules().threshold
    match replay.get("rewards") or [seat.get("reward") for seat in replay["steps"][-1]]:
        case [int() | float() as first, int() | float() as second] if margin:
            if first == second:
                return max(Rules().threshold, abs(margin) + 1)
            if (first > second) != (margin > 0):
                raise ArenaError(f"its rewards and its moves name different winners; {_REMEDY}")
            return likely if abs(margin) >= likely else 1
    return likely


def _rules(configuration: Any, steps: int, signs: int) -> Rules:
    if not isinstance(configuration, dict):
        raise ArenaError(f"its configuration is not an object; {_REMEDY}")

    def setting(key: str, default: int, allowed: range) -> int:
        value = configuration.get(key, default)
        if not (isinstance(value, int) and value in allowed):
            raise ArenaError(
                f"configuration.{key} is {value!r:.30}; "
                f"it must be a whole number from {allowed[0]} to {allowed[-1]:,}"
            )
        return value

    return Rules(
        signs=setting("signs", signs, range(3, 6)),
        rounds=max(setting("episodeSteps", steps, range(1, MAX_ROUNDS + 2)) - 1, 1),
        threshold=setting("tieRewardThreshold", 20, range(MAX_ROUNDS + 1)),
    )


def _check_observation(observation: Any, index: int, margin: int) -> None:
    """Catch lost steps and altered moves by the running figures that Kaggle stores."""
    if not isinstance(observation, dict):
        return
    for key, expected in (("step", index), ("reward", margin)):
        if observation.get(key, expected) != expected:
            raise ArenaError(
                f"steps[{index}] records the {key} {observation[key]!r:.30}, "
                f"but the moves so far give {expected}; {_REMEDY}"
            )


def sidecar_name(name: str) -> str:
    """The `ID_info.json` that a downloader of episodes writes beside `ID.json`."""
    return name.removesuffix(".gz").removesuffix(".json") + "_info.json"


def with_sidecar(recording: Recording, replay: Any) -> Recording:
    """The recording at that path, with each seat's submission, rating and any missing name."""
    path = replay.parent / sidecar_name(replay.name)
    if not path.is_file():
        return recording
    try:
        with path.open("rb") as file:
            agents = json.loads(file.read(MAX_SIDECAR))["agents"]
        # Kaggle leaves out an index of 0.
        first, second = sorted(agents, key=lambda agent: agent.get("index") or 0)
        listings = _listing(first), _listing(second)
    except (OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return recording.noting(f"{path.name} does not describe two agents, and was not used.")
    names = list(recording.match.players)
    for seat, (agent, listing) in enumerate(zip((first, second), listings, strict=True)):
        if names[seat] == f"seat {seat}":
            by_number = listing.submission and f"submission {listing.submission}"
            names[seat] = _field(agent, "teamName") or by_number or ""
    match = replace(recording.match, players=player_names(*names))
    return replace(recording, match=match, listings=listings)


def _listing(agent: dict[str, Any]) -> Listing:
    submission, team = _field(agent, "submissionId"), _field(agent, "teamId")
    rating = agent.get("initialScore") or agent.get("updatedScore")
    return Listing(
        submission if type(submission) is int else None,
        team if type(team) is int else None,
        float(rating) if isinstance(rating, int | float) and abs(rating) < 1e9 else None,
    )


def _field(agent: dict[str, Any], key: str) -> Any:
    """Older downloads keep the team's fields inside `submission`."""
    return agent.get(key) or (agent.get("submission") or {}).get(key)
