"""Seating a player: our own code plays in this process, and any other in a process of its own."""

import math

from arena.errors import ArenaError
from arena.players.generators import Generators
from arena.players.player import Chair, Player
from arena.running.seat_process import SeatProcess
from arena.running.turns import Seated, describe, turns


def seated(player: Player, chair: Chair) -> Seated:
    """The player, ready for one match, a `move` at a time. Call `close` afterwards."""
    return LocalSeat(player, chair) if player.plays_here else SeatProcess(player, chair).start()


class LocalSeat(Seated):
    """A policy of ours, or the caller's own object, which a debugger can then follow."""

    def __init__(self, player: Player, chair: Chair) -> None:
        super().__init__(player)
        self._turns = turns(player, chair, [math.inf])
        self._generators = None if player.is_ours else Generators(chair.seed)
        self._chair, self.chances = chair, chair.chances

    def explain(self) -> dict[str, str]:
        return self._chair.explain()

    def answer(self, theirs: int | None) -> int | None:
        if self._generators:
            self._generators.swap()
        try:
            self.moves.append(move := self._turns.send(theirs))  # type: ignore[arg-type]
            return move
        except StopIteration:
            pass
        except ArenaError as error:
            self.fault = error
        except (Exception, SystemExit) as error:
            self.fail(describe(error), error)
        finally:
            if self._generators:
                self._generators.swap()
        return None
