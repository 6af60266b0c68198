"""Finds the player that a name, a path or an object stands for."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.players import kinds
from arena.players.as_policy import policy_of
from arena.players.bundle import CELL, Bundle, NotABot, read_bundle
from arena.players.containers import read_file
from arena.players.home import Home
from arena.players.kaggle import KaggleFile, KaggleFunction
from arena.players.named_pools import POOLS
from arena.players.names import SEEDED, callable_name, named_policies, policy_name, seeded_policy
from arena.players.player import Player, PolicyPlayer
from arena.players.policy_file import loaded_from_file
from arena.players.roshambo import PREFIX, RoShamBoBot, roshambo_names
from arena.players.source import decode_bot
from arena.showing.text import nearest
from meta.presets import champion
from meta.weights import WEIGHTS_FORMAT, weights_from_text
from policies.hosted.kaggle_runner import (
    MOVES_PARAMETERS,
    has_kaggle_names,
    parameters_of,
    plays_letters,
)
from policies.policy import Policy, PolicyError, as_policy

PlayerSpec = Player | Policy | Callable[..., Any] | str | os.PathLike[str]
"""Anything that `load_player` takes."""

BOT_SUFFIXES = (".py", ".ipynb", ".tar.gz", ".tgz", ".tar", ".zip")


def load_player(spec: PlayerSpec) -> Player:
    """A player from any of these:

    - a policy, a policy class, or a function `f(mine, theirs)` of the moves so far;
    - a Kaggle-style function `f(observation, configuration)`, a class with such a `__call__`,
      or freeCodeCamp's `player(prev_play)`;
    - a name from `rps list`, `roshambo:NAME`, `league:SEED`, `learner:SEED` or `medalist:SEED`;
    - the path of a Kaggle file, an RPSContest script, a policy's file, a notebook, or a folder
      or archive with `main.py`;
    - the path of weights from `rps train`, for the champion with those;
    - `file.py:name` or `notebook.ipynb:name`, for one policy or agent in it.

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
    if spec.startswith(tuple(SEEDED)):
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
    try:
        if inspect.isclass(value) and any("__call__" in vars(base) for base in value.__mro__):
            value = value()
        if _is_kaggle_style(value):
            return KaggleFunction(name or callable_name(value), value)
        policy = as_policy(value)
    except ArenaError:
        raise
    except (TypeError, ValueError) as error:
        raise ArenaError(f"{name or 'that'} cannot play: {error}") from error
    return PolicyPlayer(name or policy_name(policy), policy)


def _is_kaggle_style(function: Any) -> bool:
    """Tell `f(observation, configuration)` from `f(mine, theirs)`, by the names that it uses."""
    if not callable(function) or inspect.isclass(function) or isinstance(function, Policy):
        return False
    names = parameters_of(function)
    if MOVES_PARAMETERS & set(names):
        return False
    code = getattr(function, "__code__", None) or getattr(function.__call__, "__code__", None)
    words = (*code.co_names, *code.co_consts) if code else ()
    reads_observation = any(field in words for field in kinds.OBSERVED_FIELDS)
    if plays_letters(callable_name(function), names):
        return True
    return len(names) < 2 or has_kaggle_names(names) or reads_observation


def _from_path(text: str) -> Player:
    file, entry = os.path.expanduser(text), None
    if not os.path.exists(file):
        file, _, entry = file.rpartition(":")
        if not entry or not os.path.exists(file):
            raise _not_found(text)
    path = Path(file)
    if not entry and (trained := _with_weights(path)):
        return _named_for(path, PolicyPlayer(bot_name(path), trained))
    bundle = read_bundle(path, entry)
    if entry and entry.endswith(".py"):
        return player_from_bundle(path, bundle, Path(entry).stem)
    return player_from_bundle(path, bundle, entry or bot_name(path), entry)


def _with_weights(path: Path) -> Policy | None:
    """The champion with the weights in a file, if that is what it holds."""
    try:
        data = read_file(path)
        text = decode_bot(data, str(path)) if b"{" in data[:64] else ""
    except (ArenaError, OSError):
        return None  # It is said when the file is read as a bot.
    if not text.lstrip().startswith("{") or f'"{WEIGHTS_FORMAT}"' not in text:
        return None
    try:
        weights_from_text(text)
    except PolicyError as error:
        raise ArenaError(f"{path}: {error}".replace("the text of ", "")) from error
    return champion(text)


def player_from_bundle(path: Path, bundle: Bundle, name: str, entry: str | None = None) -> Player:
    """The right kind of player for what was read from a path. `kinds.py` has the rule."""
    code = bundle.code
    player: Player
    # Only a file on disk can be run to give a policy.
    file = path / bundle.main if path.is_dir() else path if bundle.main == path.name else None
    if bundle.main.startswith(CELL):
        entry = bundle.main.removeprefix(CELL).removesuffix(".py")
    function = kinds.policy_function(code.tree)
    is_policy = bundle.is_policy_file or function
    if not (entry or code.is_script):
        entry = kinds.unusual_entry(code.tree)
    if entry in kinds.agents_in(code.tree):
        player = KaggleFile(name, bundle, entry)
    elif entry and file:
        player = _from_file(file, entry, name)
    elif entry and entry not in kinds.mentions_in(code.tree).defined:
        raise ArenaError(
            f"{path} has no agent {entry}; {nearest(entry, bundle.agents, 'its code')}"
        )
    elif script := code.script:
        player = PolicyPlayer(name, script.replace(name=name), forfeits=True)
        player.home = Home(bundle.folders, bundle.folders[0], path=(os.curdir,), is_script=True)
    elif not kinds.may_be_bot(code.tree, code.written, bundle.main):
        raise NotABot(
            f"{path} is no bot; give Python that defines agent(observation, configuration) or "
            "a policy, or that sets `output`"
        )
    elif not is_policy:
        player = KaggleFile(name, bundle, entry)
    elif file:
        player = _from_file(file, None if bundle.is_policy_file else function, name)
    else:
        raise ArenaError(f"{path} holds a policy, not an agent; save it as a .py file")
    player.notes, player.file = code.notes, os.path.abspath(file or path)
    return _named_for(path, player)


def _named_for(path: Path, player: Player) -> Player:
    path = Path(os.path.abspath(path))
    is_named_for_folder = path.name == "main.py" and player.name == path.parent.name
    player.folders_above = (path.parent if is_named_for_folder else path).parent.parts[1:]
    return player


def _from_file(path: Path, entry: str | None, name: str) -> Player:
    with loaded_from_file(path, entry) as value:
        # Building and copying a policy runs the user's code too.
        player = _from_object(value, name)
        player.home  # noqa: B018
    return player


def bot_name(path: Path) -> str:
    """A bot's name in tables: its file's, or its folder's if the file is `main.py`."""
    path = Path(os.path.abspath(path))
    name = path.parent.name if path.name == "main.py" else path.name
    suffix = next((s for s in (*BOT_SUFFIXES, ".json") if name.lower().endswith(s)), "")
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
