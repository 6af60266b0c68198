"""Putting a policy through a recorded match again, to see what it thought."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from arena.errors import ArenaError
from arena.players import PlayerSpec, load_player, load_policy
from arena.players.player import Chair, PolicyPlayer, checked
from arena.players.restoring import process_restored
from arena.running.limits import Limits
from arena.running.match import Match
from arena.running.referee import describe, seat_seed
from arena.running.seating import SeatState
from arena.showing.progress import progress_bar
from policies.policy import Policy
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
    copy = PolicyPlayer(player.name, load_policy(player), forfeits=True)
    copy.is_copied, snapshot = True, checked(copy.snapshot, player.name)
    seed = seat_seed(match.seed or 0, seat)
    moves = zip(match.moves[seat], match.moves[1 - seat], strict=True)
    step = agreed = 0
    with progress_bar(progress, match.rounds, "rounds") as advance, ExitStack() as cleanup:
        chair = Chair(match.rules, seed, Limits(), cleanup)
        run = SeatState(copy, chair, lambda need: None).run
        cleanup.enter_context(process_restored())
        try:
            # Rules of its own tell the running parts from any that were started before.
            seated = run(Seat, run(snapshot.thaw_in_seat), replace(match.rules), seed)
            for step, (mine, theirs) in enumerate(moves):
                run(look, seated.policy)
                agreed += run(seated.move) == mine
                if step + 1 < match.rounds:
                    run(update or seated.policy.update, mine, theirs)
                advance()
        except ArenaError:
            raise
        except (Exception, SystemExit) as error:
            raise ArenaError(
                f"{player.name} failed in round {step + 1} of the replay: {describe(error)}"
            ) from error
    return agreed
