"""Finds the player that a name, a path or an object stands for."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.players.as_policy import policy_of
from arena.players.bundle import MOVES_PARAMETERS, OBSERVED_FIELDS, Bundle, NotABot, read_bundle
from arena.players.home import Home
from arena.players.kaggle import KaggleFile, KaggleFunction
from arena.players.named_pools import POOLS
from arena.players.names import SEEDED_PREFIXES, named_policies, policy_name, seeded_policy
from arena.players.player import Player, PolicyPlayer
from arena.players.policy_file import loaded_from_file
from arena.players.roshambo import PREFIX, RoShamBoBot, roshambo_names
from arena.players.source import has_kaggle_names
from arena.showing.text import nearest
from policies.policy import Policy, as_policy

PlayerSpec = Player | Policy | Callable[..., Any] | str | os.PathLike[str]
"""Anything that `load_player` takes."""

BOT_SUFFIXES = (".py", ".ipynb", ".tar.gz", ".tgz", ".tar")


def load_player(spec: PlayerSpec) -> Player:
    """A player from any of these:

    - a policy, a policy class, or a function `f(mine, theirs)` of the moves so far;
    - a Kaggle-style function `f(observation, configuration)`;
    - a name from `rps list`, `roshambo:NAME`, `league:SEED` or `learner:SEED`;
    - the path of a Kaggle file, an RPSContest script, a notebook with a `%%writefile`
      cell, or a folder or `.tar.gz` with `main.py`;
    - `file.py:name`, for one policy or agent in a file.

    A name wins over a file of the same name; write `./rock` for the file.

    Args:
        spec: One of those.

    >>> load_player("rock").renamed("mine").name
    'mine'
    """
    if isinstance(spec, Player):
        return spec
    if isinstance(spec, os.PathLike):
        return _from_path(os.fspath(spec))
    if not isinstance(spec, str):
        return _from_object(spec)
    if spec.startswith(PREFIX):
        if spec not in roshambo_names():
            hint = nearest(spec, roshambo_names(), "the pool roshambo")
            raise ArenaError(f"no RoShamBo bot is named {spec!r:.80}; {hint}")
        return RoShamBoBot(spec)
    if spec.startswith(SEEDED_PREFIXES):
        return PolicyPlayer(spec, seeded_policy(spec))
    if spec.isidentifier() and spec in (policies := named_policies()):
        return PolicyPlayer(spec, policies[spec])
    return _from_path(spec)


def load_policy(spec: PlayerSpec) -> Policy:
    """Any player that is written in Python, as a policy: to pool, to counter or to export.

    A bot's policy runs a private copy of it, which follows the moves really played.

    Args:
        spec: Anything that `load_player` takes, except a RoShamBo bot.

    >>> load_policy("pi")
    Pi()
    """
    return policy_of(load_player(spec))


def _from_object(value: Any, name: str | None = None) -> Player:
    if inspect.isfunction(value) and value.__module__ == "meta.presets":
        value = named_policies().get(value.__name__, value)  # `champion` for `champion()`.
    if _is_kaggle_style(value):
        return KaggleFunction(name or getattr(value, "__name__", type(value).__name__), value)
    try:
        policy = as_policy(value)
    except (TypeError, ValueError) as error:
        raise ArenaError(f"{name or 'that'} cannot play: {error}") from error
    return PolicyPlayer(name or policy_name(policy), policy)


def _is_kaggle_style(function: Any) -> bool:
    """Tell `f(observation, configuration)` from `f(mine, theirs)`, by the names that it uses."""
    if not callable(function) or inspect.isclass(function) or isinstance(function, Policy):
        return False
    try:
        names = list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return True
    if MOVES_PARAMETERS & set(names):
        return False
    code = getattr(function, "__code__", None)
    words = (*code.co_names, *code.co_consts) if code else ()
    reads_observation = any(field in words for field in OBSERVED_FIELDS)
    return len(names) < 2 or has_kaggle_names(names) or reads_observation


def _from_path(text: str) -> Player:
    file, entry = os.path.expanduser(text), None
    if not os.path.exists(file):
        file, _, entry = file.rpartition(":")
        if not entry or not os.path.exists(file):
            raise _not_found(text)
    path = Path(file)
    if entry and entry.endswith(".py"):
        return player_from_bundle(path, read_bundle(path, entry), Path(entry).stem)
    return player_from_bundle(path, read_bundle(path), entry or bot_name(path), entry)


def player_from_bundle(path: Path, bundle: Bundle, name: str, entry: str | None = None) -> Player:
    """The right kind of player for what was read from a path."""
    if entry in bundle.agents:
        return KaggleFile(name, bundle, entry)
    if not entry and not bundle.is_bot:
        raise NotABot(
            f"{path} is no bot; give Python that defines agent(observation, configuration) or "
            "a policy, or that sets `output`"
        )
    is_lone_file = bundle.main == path.name
    if entry and not is_lone_file:
        raise ArenaError(f"{path} has no agent {entry}; only a .py file can give a policy by name")
    if entry or (is_lone_file and _defines_policies(bundle)):
        return _from_file(path, entry, name)
    player: Player
    if bundle.script:
        player = PolicyPlayer(name, bundle.script.replace(name=name), forfeits=True)
        player.home = Home(bundle.folders, bundle.folders[0], path=(os.curdir,), is_script=True)
    elif is_lone_file and bundle.policy:
        return _from_file(path, bundle.policy, name)
    else:
        player = KaggleFile(name, bundle)
    player.notes = bundle.notes
    return player


def _from_file(path: Path, entry: str | None, name: str) -> Player:
    with loaded_from_file(path, entry) as value:
        # Building and copying a policy runs the user's code too.
        player = _from_object(value, name)
        player.home  # noqa: B018
    return player


def _defines_policies(bundle: Bundle) -> bool:
    """Whether a file builds on our policies and makes no Kaggle agent of them."""
    siblings = {name.partition("/")[0].removesuffix(".py") for name in bundle.files}
    # A tuned policy's file uses `agent.namespaces` to keep its user's modules apart.
    imports = (name for name in bundle.imports if not name.startswith("agent.namespaces"))
    packages = {name.partition(".")[0] for name in imports} - siblings
    return bool(packages & {"policies", "meta"}) and "agent" not in packages and not bundle.agents


def bot_name(path: Path) -> str:
    """A bot's name in tables: its file's, or its folder's if the file is `main.py`."""
    path = Path(os.path.abspath(path))
    name = path.parent.name if path.name == "main.py" else path.name
    suffix = next((s for s in BOT_SUFFIXES if name.lower().endswith(s)), "")
    return name[: len(name) - len(suffix)].strip() or path.name


def _not_found(text: str) -> ArenaError:
    if text in POOLS:
        return ArenaError(f"{text} is a pool, not one player; `rps list` shows the players")
    folder = os.path.dirname(text)
    try:
        files = [os.path.join(folder, name) for name in os.listdir(folder or ".")]
    except (OSError, ValueError):
        files = []
    bots = [file for file in files if file.lower().endswith(BOT_SUFFIXES)]
    if folder or "." in text:
        hint = nearest(text, bots, "that the path is right")
        return ArenaError(f"there is no file {text!r:.300}; {hint}")
    hint = nearest(text, [*named_policies(), *POOLS, *bots], "`rps list`")
    return ArenaError(f"no player or file is named {text!r:.80}; {hint}")
