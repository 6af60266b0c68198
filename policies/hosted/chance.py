"""A copy's own sources of chance: random generators and the clock."""

import builtins
import ctypes
import datetime
import random
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

RANDOM_FUNCTIONS = [name for name in random.__all__ if hasattr(random.Random, name)]
CLOCK_FUNCTIONS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")


class Chance:
    """Gives a bot generators and a clock that follow from one seed, and notes when it uses them.

    `drew` is set by any draw, and `read_clock` by any look at the time. `untracked` means
    that its own code made a NumPy generator from entropy, whose draws cannot be seen.
    """

    def __init__(self, seed: int) -> None:
        self.drew = self.read_clock = self.untracked = False
        self._seed = seed
        self._random_class = self._noting_class()
        self._random = self._random_class(seed)
        self._now = [1.6e9 + seed % 10**8]
        self._numpy: Any = None
        self._spare_normal: dict[str, Any] = {}
        self.state: list[Any] = [self._random, self._now]
        """What a checkpoint must save."""

    def names(self, module: str) -> dict[str, Any]:
        """What replaces a module's ways to random numbers or the time."""
        if module == "random":
            functions = {each: getattr(self._random, each) for each in RANDOM_FUNCTIONS}
            return functions | dict.fromkeys(("Random", "SystemRandom"), self._random_class)
        if module == "secrets":
            return {
                "SystemRandom": self._random_class,
                "choice": self._random.choice,
                "randbelow": self._random.randrange,
                "randbits": self._random.getrandbits,
                "token_bytes": lambda nbytes=32: self._random.randbytes(nbytes),
                "token_hex": lambda nbytes=32: self._random.randbytes(nbytes).hex(),
            }
        if module == "os":
            return {"urandom": self._random.randbytes, "_exit": _leave, "abort": _leave}
        if module == "time":
            clocks: dict[str, Any] = dict.fromkeys((*CLOCK_FUNCTIONS, "clock"), self._time)
            clocks |= {f"{each}_ns": lambda: int(self._time() * 1e9) for each in CLOCK_FUNCTIONS}
            return clocks | {"sleep": self._sleep}
        return {"datetime": self._datetime_class()} if module == "datetime" else {}

    def vary(self, generators: Iterable[Any], attempt: int) -> None:
        """Make the next draws differ from those of every other attempt at the same step."""
        self._now[0] += 1.37 * attempt
        self._spare_normal.clear()
        for generator in filter(None, [self._numpy, *generators]):
            if isinstance(generator, random.Random):
                random.Random.seed(generator, random.Random.getrandbits(generator, 64) + attempt)
            else:
                generator.random_raw(101 * attempt, output=False)
                # Half of its last number may be waiting, and would be drawn first.
                if generator is not self._numpy and generator.state.get("has_uint32"):
                    generator.state |= {"has_uint32": 0}

    def lend_numpy(self) -> tuple[Any, ...]:
        """Put our generator behind `np.random`, where libraries draw too. Undo: `return_numpy`."""
        if self._numpy is None:
            self._numpy = np.random.MT19937(self._seed)
            # Its 624 words and its place among them. Its own `state` takes 100 times as long.
            words: Any = (ctypes.c_uint32 * 625).from_address(self._numpy.ctypes.state_address)
            self._words = np.frombuffer(words, np.uint32)
            self.state += [self._words, self._spare_normal]
        functions, entropy = vars(np.random), vars(np.random.bit_generator)
        lent = functions["get_bit_generator"](), entropy["randbits"], self._words[-2:].tolist()
        functions["set_bit_generator"](self._numpy)
        if self._spare_normal.get("has_gauss"):
            np.random.set_state(self._numpy.state | self._spare_normal)
        entropy["randbits"] = self._entropy
        return lent

    def return_numpy(self, generator: Any, randbits: Any, place: list[int]) -> None:
        """Give `np.random` back to its owner."""
        has_moved = self._words[-2:].tolist() != place
        self.drew |= has_moved or self.untracked
        # Normals come in pairs. Only a bot that seeds itself would miss the second one.
        if self._numpy.seed_seq is None and (has_moved or self._spare_normal.get("has_gauss")):
            state: Any = np.random.get_state(legacy=False)
            self._spare_normal.update(has_gauss=state["has_gauss"], gauss=state["gauss"])
        vars(np.random.bit_generator)["randbits"] = randbits
        vars(np.random)["set_bit_generator"](generator)

    def _entropy(self, bits: int) -> int:
        # NumPy asks also for a generator that is seeded at once, as scikit-learn's are.
        if sys._getframe(1).f_builtins is vars(builtins):
            return random.Random(self._seed).getrandbits(bits)
        self.untracked = True
        return self._random.getrandbits(bits)

    def _time(self) -> float:
        # Each look takes a moment, so a loop that waits for the clock ends.
        self.read_clock = self.drew = True
        self._now[0] += 0.001 + hash((self._seed, self._now[0])) % 10**6 * 1e-9
        return self._now[0]

    def _sleep(self, seconds: float) -> None:
        self._now[0] += seconds

    def _noting_class(self) -> type[random.Random]:
        chance, plain = self, random.Random
        plain_random, plain_bits = plain.random, plain.getrandbits

        class NotingRandom(random.Random):
            def seed(self, a: Any = None, version: int = 2) -> None:  # type: ignore[override]
                plain.seed(self, plain_bits(chance._random, 64) if a is None else a, version)

            def random(self) -> float:
                chance.drew = True
                return plain_random(self)

            def getrandbits(self, k: int) -> int:
                chance.drew = True
                return plain_bits(self, k)

        return NotingRandom

    def _datetime_class(self) -> type:
        def now(cls: Any, tz: Any = None) -> Any:
            return cls.fromtimestamp(self._time(), tz)

        clocks = dict.fromkeys(("now", "utcnow", "today"), classmethod(now))  # type: ignore[var-annotated]
        return type("datetime", (datetime.datetime,), clocks)


def _leave(status: int = 1) -> None:
    raise SystemExit(status)
