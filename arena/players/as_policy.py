"""Turns a player that is Python into a policy, which can be countered, pooled and exported."""

from collections import defaultdict
from typing import Any

from arena.errors import ArenaError
from arena.players.kaggle import KaggleFile, KaggleFunction
from arena.players.names import callable_name
from arena.players.packing import packing
from arena.players.player import Player
from policies.hosted.follower import FollowedBot
from policies.kaggle_agent import KaggleBot
from policies.policy import Policy
from policies.python2.kaggle import kaggle_bot_class
from userland.files import READ_FROM

STEP_SECONDS = 5.0
"""No referee times a bot inside a policy, so this is when it is taken to hang."""


def policy_of(player: Player) -> Policy:
    """The player's policy, or for a bot a policy that follows it."""
    policy = player.policy
    if isinstance(policy, FollowedBot) and player.forfeits:
        policy = policy.replace(name=player.name, step_seconds=STEP_SECONDS)
    elif isinstance(player, KaggleFile):
        files = {name: _text_or_bytes(data) for name, data in packing(player).files.items()}
        options = {"files": files, "entry": player.entry, "package": player.package}
        policy = _kaggle_bot(player.source, player.name, **options)
    elif isinstance(player, KaggleFunction):
        policy = _from_function(player.identity(), player.name)
    elif policy is None:
        raise ArenaError(
            f"{player.name} is not written in Python, so it only plays; give a policy, a Kaggle "
            "agent or an RPSContest script"
        )
    if isinstance(policy, FollowedBot) and player.file:
        READ_FROM[policy.source] |= {player.file, *map(player.home.find, policy.files)}
    return policy


def _kaggle_bot(source: str, name: str, **options: Any) -> KaggleBot:
    given = {key: value for key, value in options.items() if value}
    bot_class = kaggle_bot_class(source, *given.get("files", {}).values())
    return bot_class(source, name=name, **given, step_seconds=STEP_SECONDS)


def _text_or_bytes(data: bytes) -> str | bytes:
    """Text stays readable in an export."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def _from_function(function: Any, name: str) -> KaggleBot:
    # Not before it is needed, since a user may have an `agent` of their own.
    from agent.bundle import module_paths
    from agent.capture import Capture
    from agent.errors import ExportError

    try:
        capture = Capture(function)
        blocks = capture.blocks()
    except ExportError as error:
        raise ArenaError(f"{name} cannot become a policy: {error}") from error
    files: dict[str, str] = defaultdict(lambda: "from __future__ import annotations\n")
    for module, source in blocks:
        files[f"{module}.py"] += f"{source}\n"
    if "agent.namespaces" in capture.modules:  # It rebuilds the objects among them.
        files["agent/namespaces.py"] = module_paths()["agent.namespaces"].read_text("utf-8")
    # Its name tells a freeCodeCamp player.
    entry = "player" if callable_name(function) == "player" else "agent"
    main = f"import {capture.expression.partition('.')[0]}\n{entry} = {capture.expression}\n"
    return _kaggle_bot(main, name, files=dict(files), entry=entry)
