"""The games that a training run plays: whom they are against, and their logs."""

import logging
import math
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import numpy as np

from arena.players import Player
from arena.players.player import PolicyPlayer
from arena.running.match import Match
from arena.running.runner import Fixture, run_fixtures
from arena.showing.progress import Cost, progress_bar
from arena.studying.lab.rows import RowFile
from arena.training.checkpoint import TrainingFolder, digest
from arena.training.opponents import Groups, in_turn, training_opponents
from arena.training.trainee import Logger, Trainee, finish_draft
from arena.training.weights import with_weights
from policies.rules import Rules

# Opponents react to how we play, so exploring games range from nearly random to the best reply.
SHARPNESSES = (3.0, 10.0, 30.0, 30.0, 100.0, 100.0)
# What a generator is for, which keeps the draws apart.
TRAINING, VALIDATION, COMPARISON, RECORDED, BATCHES, INITIAL = range(6)

Planned = dict[str, tuple[Logger, Player, int]]
"""Each game's player, opponent and seed, by a key that changes with all that decides its log."""


def generator(seed: int, purpose: int, *numbers: int) -> np.random.Generator:
    """The random numbers for one purpose. They owe nothing to what was drawn before."""
    return np.random.default_rng([purpose, *numbers, seed % 2**64])


@dataclass
class LiveGames:
    """Plans and plays the games. Without `against`, training meets the default opponents."""

    trainee: Trainee
    against: Groups
    validation: Groups
    training_games: int
    validation_games: int
    comparison_games: int
    explore: float
    rules: Rules
    seed: int
    jobs: int | None
    progress: bool
    checkpoint: TrainingFolder

    def __post_init__(self) -> None:
        if not self.validation:
            self.validation_games = self.comparison_games = 0
        total = self.training_games + self.validation_games + 2 * self.comparison_games
        self.cost = Cost(total, "matches")

    def for_training(self, stage: int, share: float, weights: str, untrained: bool) -> Planned:
        """A stage's share of the games, played with those weights."""
        rng = generator(self.seed, TRAINING, stage)
        opponents = in_turn(self.against, rng) if self.against else training_opponents(rng)
        playing, games = self.trainee.playing(weights), Planned()
        for opponent in islice(opponents, math.ceil(share * self.training_games)):
            sharpness = float(rng.choice(SHARPNESSES))
            exploring = self.trainee.exploring(None if untrained else weights, sharpness)
            player = exploring if rng.random() < self.explore else playing
            games |= self._planned(player, [(opponent, _new_seed(rng))])
        return games

    def for_validation(self, weights: str) -> Planned:
        """The games to validate on. The policy itself plays them, with those weights."""
        meetings = self._held_out(VALIDATION, self.validation_games)
        return self._planned(self.trainee.playing(weights), meetings)

    def logs(self, games: Planned, unit: str) -> list[RowFile]:
        """The logs of those games that have any rounds. Only those not yet on disk are played."""
        folder, warned = self.checkpoint, set()
        missing = [key for key in games if not folder.log_path(key).exists()]

        def fixture(key: str) -> Fixture:
            logger, opponent, seed = games[key]
            player = PolicyPlayer(self.trainee.name, logger(str(folder.draft_path(key))))
            return Fixture(player, opponent, self.rules, seed)

        done = len(games) - len(missing)
        self.cost.left -= done
        with closing(self._played(map(fixture, missing), unit, len(games), done)) as played:
            for index, match in played:
                finish_draft(folder.draft_path(missing[index]), folder.log_path(missing[index]))
                for forfeit in match.forfeits:
                    if (name := match.players[forfeit.seat]) not in warned:
                        warned.add(name)
                        logging.getLogger(__name__).warning(
                            "%s forfeited at step %d: %s", name, forfeit.step, forfeit.reason
                        )
        return [log for key in games if (log := RowFile(folder.log_path(key))).rounds]

    def closing_matches(self, old: str, new: str) -> tuple[list[Match], list[Match]]:
        """The matches of the old weights and of the new, on the same fresh seeds."""
        name, policy = self.trainee.name, self.trainee.policy
        players = [PolicyPlayer(name, with_weights(policy, weights)) for weights in (old, new)]
        fixtures = [
            Fixture(player, opponent, self.rules, seed)
            for opponent, seed in self._held_out(COMPARISON, self.comparison_games)
            for player in players
        ]
        played = sorted(self._played(fixtures, "matches, old weights and new", len(fixtures)))
        matches = [match for _, match in played]
        return matches[0::2], matches[1::2]

    def _held_out(self, purpose: int, count: int) -> list[tuple[Player, int]]:
        rng = generator(self.seed, purpose)
        return [(each, _new_seed(rng)) for each in islice(in_turn(self.validation, rng), count)]

    def _planned(self, player: Logger, meetings: Sequence[tuple[Player, int]]) -> Planned:
        code = PolicyPlayer("", player("")).fingerprint
        return {
            digest(code, opponent.fingerprint, self.rules.rounds, seed): (player, opponent, seed)
            for opponent, seed in meetings
        }

    def _played(
        self, fixtures: Iterable[Fixture], unit: str, total: int, done: int = 0
    ) -> Generator[tuple[int, Match], None, None]:
        if done < total:
            bar = progress_bar(self.progress, total, unit, done, self.cost)
            with closing(run_fixtures(fixtures, jobs=self.jobs)) as running, bar as advance:
                for played in running:
                    yield played
                    advance()


def _new_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**48))
