"""The `ID_info.json` that a downloader of episodes writes beside each `ID.json`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from arena.studying.readers.opening import File, sidecar_name
from arena.studying.readers.recording import Listing, Recording, player_names

MAX_BYTES = 2**20


def with_sidecar(recording: Recording, replay: File) -> Recording:
    """The recording with each seat's submission and rating, and a name if it had none."""
    path = cast(Path, replay.path.parent) / sidecar_name(replay.path.name)
    if not path.is_file():
        return recording
    try:
        with path.open("rb") as file:
            agents = json.loads(file.read(MAX_BYTES))["agents"]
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
