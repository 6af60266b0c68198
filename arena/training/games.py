"""Playing games, to make their logs."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from arena.players import Player
from arena.players.player import PolicyPlayer
from arena.running.runner import Fixture, run_fixtures
from arena.showing.progress import Cost, progress_bar
from arena.studying.lab.rows import RowFile
from arena.training.checkpoint import TrainingFolder, digest
from arena.training.logs import finish_draft
from arena.training.trainee import Logger
from policies.rules import Rules


class PlannedGame(NamedTuple):
    """A game to log."""

    key: str
    player: Logger
    opponent: Player
    rounds: int
    seed: int


def planned(player: Logger, opponent: Player, rounds: int, seed: int) -> PlannedGame:
    """The game, with a key that changes with anything that would change its log."""
    code = PolicyPlayer("", player("")).fingerprint
    key = digest(code, opponent.fingerprint, rounds, seed)
    return PlannedGame(key, player, opponent, rounds, seed)


def logs_of(
    games: Sequence[PlannedGame],
    name: str,
    checkpoint: TrainingFolder,
    unit: str,
    jobs: int | None,
    progress: bool,
    cost: Cost,
) -> list[RowFile]:
    """The logs of those games that have any rounds. Only those not yet on disk are played."""
    paths = {game.key: checkpoint.log_path(game.key) for game in games}
    missing = list({game.key: game for game in games if not paths[game.key].exists()}.values())

    def fixtures() -> Iterator[Fixture]:
        for game in missing:
            player = PolicyPlayer(name, game.player(str(checkpoint.draft_path(game.key))))
            yield Fixture(player, game.opponent, Rules(rounds=game.rounds), game.seed)

    warned = set()
    cost.left -= len(games) - len(missing)
    if missing:
        bar = progress_bar(progress, len(paths), unit, len(paths) - len(missing), cost)
        with closing(run_fixtures(fixtures(), jobs=jobs)) as running, bar as advance:
            for index, match in running:
                key = missing[index].key
                finish_draft(checkpoint.draft_path(key), paths[key])
                advance()
                if match.forfeits and (opponent := match.players[1]) not in warned:
                    warned.add(opponent)
                    forfeit = match.forfeits[0]
                    logging.getLogger(__name__).warning(
                        "%s forfeited at step %d: %s", opponent, forfeit.step, forfeit.reason
                    )
    return [log for log in map(RowFile, paths.values()) if log.rounds]
