"""Everything that can take a seat, and how it is found from a name, a path or an object."""

from arena.players.loading import PlayerSpec, load_player, load_policy
from arena.players.player import Player

__all__ = ["Player", "PlayerSpec", "load_player", "load_policy"]
