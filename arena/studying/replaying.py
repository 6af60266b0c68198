"""Putting a policy through a recorded match again, to see what it thought."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace

from arena.errors import ArenaError
from arena.players import PlayerSpec, load_player, load_policy
from arena.players.player import PolicyPlayer, checked
from arena.players.workspace import visiting
from arena.running.match import Match
from arena.running.referee import seat_seed
from arena.running.turns import describe
from arena.showing.progress import progress_bar
from meta.selector import Selector
from policies.policy import Policy, checked_distribution
from policies.rules import Distribution
from policies.seat import Seat


def replay_seat(
    policy: PlayerSpec,
    match: Match,
    seat: int,
    look: Callable[[Policy], object],
    update: Callable[[int, int], object] | None = None,
    progress: bool = False,
) -> int:
    """Feed the policy the match's moves, on its seed. Gives how many it chose again.

    Before each move, `look` is shown the running policy. `update` may take over telling it a round.
    """
    player = load_player(policy)
    # As in a worker: fresh code, and the global generators seeded for this seat.
    copy = PolicyPlayer(player.name, load_policy(player))
    snapshot = checked(copy.snapshot, player.name)
    seed = seat_seed(match.seed or 0, seat)
    moves = zip(match.moves[seat], match.moves[1 - seat], strict=True)
    step = agreed = 0
    bar = progress_bar(progress, match.rounds, "rounds")
    with bar as advance, visiting(copy.home, seed), redirect_stdout(io.StringIO()):
        try:
            # Rules of its own tell the running parts from any that were started before.
            seated = Seat(snapshot.thaw_in_seat(), replace(match.rules), seed)
            for step, (mine, theirs) in enumerate(moves):
                look(seated.policy)
                agreed += seated.move() == mine
                if step + 1 < match.rounds:
                    (update or seated.policy.update)(mine, theirs)
                advance()
        except ArenaError:
            raise
        except (Exception, SystemExit) as error:
            raise ArenaError(
                f"{player.name} failed in round {step + 1} of the replay: {describe(error)}"
            ) from error
    return agreed


def check_plays(plays: Distribution, author: Policy | Selector) -> None:
    """Raise unless each line is a distribution. Checking each alone costs more than making it."""
    is_sound = (abs(plays.sum(axis=1) - 1) < 1e-5) & (plays.min(axis=1) > -1e-9)
    for play in plays[~is_sound]:
        checked_distribution(play.tolist(), author.rules, author)
