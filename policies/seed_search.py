"""Beats opponents that draw their moves from a generator with a small fixed seed."""

import random
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from policies.rules import Rules
from policies.simple import Prepared
from policies.twister import first_words, legacy_states, python_states

# A block of seeds is indexed in each of the opening's first rounds, so that no move is slow.
_SEED_OPENING = 10
_SEED_BLOCKS, _SEED_BLOCK = 2, 5000
# Enough 32-bit words for an opening, even where half of the draws are rejected.
_SEED_WORDS = 64


def _seeded_player(idiom: int, seed: int, signs: int) -> Callable[[], int]:
    """A private generator that draws moves in one of the four usual ways."""
    if idiom < 2:
        python = random.Random(seed)
        return (lambda: python.randrange(signs), lambda: int(python.random() * signs))[idiom]
    legacy = np.random.RandomState(seed)
    return (lambda: legacy.randint(signs), lambda: int(legacy.rand() * signs))[idiom - 2]


def _accepted_draws(draws: NDArray[np.integer], signs: int) -> NDArray[np.integer]:
    """Each row's opening under rejection sampling."""
    order = np.argsort(draws >= signs, axis=1, kind="stable")
    return np.take_along_axis(draws, order[:, :_SEED_OPENING], axis=1)


def _scaled_draws(words: NDArray[np.uint32], signs: int) -> NDArray[np.int64]:
    """Each row's opening when a move is a 53-bit fraction times the number of signs."""
    high, low = words[:, 0 : 2 * _SEED_OPENING : 2], words[:, 1 : 2 * _SEED_OPENING : 2]
    return (((high >> 5) * 2.0**26 + (low >> 6)) / 2.0**53 * signs).astype(np.int64)


@cache
def _seed_openings(signs: int, block: int) -> NDArray[np.int64]:
    """`[idiom, seed within the block]` is that player's opening, as a number in base `signs`."""
    seeds = np.arange(block * _SEED_BLOCK, (block + 1) * _SEED_BLOCK, dtype=np.uint32)
    python_words = first_words(python_states(seeds), _SEED_WORDS)
    legacy_words = first_words(legacy_states(seeds), _SEED_WORDS)
    openings = [
        _accepted_draws(python_words >> (32 - signs.bit_length()), signs),
        _scaled_draws(python_words, signs),
        _accepted_draws(legacy_words & (2 ** (signs - 1).bit_length() - 1), signs),
        _scaled_draws(legacy_words, signs),
    ]
    return np.array(openings, np.int64) @ signs ** np.arange(_SEED_OPENING)


class SeedSearch(Prepared):
    """Answers an opponent whose generator has a seed below 10,000. After Taaha Khan.

    It knows `randint`, `randrange`, `choice`, `choices` and a scaled `random()`, from
    `random` and from NumPy's legacy generator, at one draw a round. It plays at random
    until their moves leave one candidate, and again once they leave none.
    """

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._round = 0
        self._opening = 0
        self._candidates: list[tuple[Callable[[], int], int]] = []

    def update(self, mine: int, theirs: int) -> None:
        if self._round < _SEED_OPENING:
            _seed_openings(self.rules.signs, self._round % _SEED_BLOCKS)
            self._opening += theirs * self.rules.signs**self._round
            self._round += 1
            if self._round == _SEED_OPENING:
                self._advance(self._players_with_their_opening())
        elif self._candidates:
            self._advance([player for player, move in self._candidates if move == theirs])

    def _players_with_their_opening(self) -> list[Callable[[], int]]:
        signs = self.rules.signs
        openings = np.hstack([_seed_openings(signs, block) for block in range(_SEED_BLOCKS)])
        matches = np.argwhere(openings == self._opening).tolist()
        players = [_seeded_player(idiom, seed, signs) for idiom, seed in matches]
        for player in players:
            for _ in range(_SEED_OPENING):
                player()
        return players

    def _advance(self, players: list[Callable[[], int]]) -> None:
        self._candidates = [(player, player()) for player in players]
        if len(players) == 1:
            self.ready = self.rules.replies[self._candidates[0][1]]
        else:
            self.ready = self.rules.equilibrium
