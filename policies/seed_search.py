"""Beats opponents that draw their moves from a generator with a small fixed seed."""

import random
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from policies.rules import Rules
from policies.simple import Prepared
from policies.twister import TwisterWords, first_words, legacy_state, python_state

_SEED_OPENING = 10
_SEED_COUNT = 10_000
# Enough 32-bit words for an opening, even where half of the draws are rejected.
_SEED_WORDS = 64


def _seeded_player(idiom: int, seed: int, signs: int) -> Callable[[], int]:
    """A private generator that draws moves in one of the four usual ways."""
    if idiom < 2:
        python = random.Random(seed)
        return (lambda: python.randrange(signs), lambda: int(python.random() * signs))[idiom]
    legacy = np.random.RandomState(seed)
    return (lambda: legacy.randint(signs), lambda: int(legacy.rand() * signs))[idiom - 2]


def _accepted_opening(draws: Iterable[np.ndarray], signs: int) -> TwisterWords:
    """Each seed's opening under rejection sampling."""
    opening = np.ones(_SEED_COUNT, np.uint32)
    for draw in draws:
        accepted = (draw < signs) & (opening < signs**_SEED_OPENING)
        opening += accepted * (opening * (signs - 1) + draw)
    return opening


def _scaled_opening(words: list[TwisterWords], signs: int) -> TwisterWords:
    """Each seed's opening when a move is a 53-bit fraction times the number of signs."""
    pairs = zip(words[: 2 * _SEED_OPENING : 2], words[1::2], strict=False)
    fractions = (((high >> 5) * 2.0**26 + (low >> 6)) / 2.0**53 for high, low in pairs)
    return _accepted_opening(((each * signs).astype(np.uint32) for each in fractions), signs)


@cache
def _seed_openings(signs: int) -> TwisterWords:
    """`[idiom, seed]` is that player's opening, as a number in base `signs` with a leading 1."""
    seeds = np.arange(_SEED_COUNT, dtype=np.uint32)
    python, legacy = ([*first_words(s(seeds), _SEED_WORDS)] for s in (python_state, legacy_state))
    mask = 2 ** (signs - 1).bit_length() - 1
    return np.array(
        [
            _accepted_opening((word >> 32 - signs.bit_length() for word in python), signs),
            _scaled_opening(python, signs),
            _accepted_opening((word & mask for word in legacy), signs),
            _scaled_opening(legacy, signs),
        ]
    )


class SeedSearch(Prepared):
    """Answers an opponent whose generator has a seed below 10,000. After Taaha Khan.

    It knows `randint`, `randrange`, `choice`, `choices` and a scaled `random()`, from
    `random` and from NumPy's legacy generator, at one draw a round. It plays at random
    until their moves leave one candidate, and again once they leave none.
    """

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._round = 0
        self._opening = 1
        self._candidates: list[tuple[Callable[[], int], int]] = []

    def update(self, mine: int, theirs: int) -> None:
        if self._round < _SEED_OPENING:
            self._opening = self._opening * self.rules.signs + theirs
            self._round += 1
            if self._round == _SEED_OPENING:
                self._advance(self._players_with_their_opening())
        elif self._candidates:
            self._advance([player for player, move in self._candidates if move == theirs])

    def _players_with_their_opening(self) -> list[Callable[[], int]]:
        signs = self.rules.signs
        matches = np.argwhere(_seed_openings(signs) == self._opening).tolist()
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
