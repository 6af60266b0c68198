"""The league: a seeded generator of varied opponents, most of them hard."""

from arena.league.opponents import LEAGUE_SEEDS, league_opponent

__all__ = ["LEAGUE_SEEDS", "league_opponent"]
