"""Playing against any player yourself, in a terminal or a browser."""

from arena.play.game import Game
from arena.play.server import serve
from arena.play.terminal import play_in_terminal

__all__ = ["Game", "play_in_terminal", "serve"]
