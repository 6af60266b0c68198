"""Python 2's `random`: after the same seed it draws the same numbers as 2.7."""

import hashlib
import math
import random
from collections.abc import Iterable
from typing import Any

from policies.hosted.python2.containers import OLD_WORD, old_hash


def _whole_argument(number: Any) -> int:
    if int(number) != number:
        raise ValueError("non-integer argument for randrange()")
    return int(number)


def _old_seed(seed: Any) -> int:
    return seed if isinstance(seed, int) else old_hash(seed) & OLD_WORD


def _old_draws(source: Any) -> dict[str, Any]:
    """The functions whose algorithms have changed, drawing on a generator or a module."""

    new_gammavariate = source.gammavariate

    def below(width: int) -> int:
        if width <= 0:
            raise ValueError("empty range for randrange()")
        if width < 2**53:
            return int(source.random() * width)
        while (number := source.getrandbits((width - 1).bit_length())) >= width:
            pass
        return number

    def randrange(start: Any, stop: Any = None, step: Any = 1) -> int:
        if stop is None:
            return below(_whole_argument(start))
        start, stop, step = map(_whole_argument, (start, stop, step))
        return start + step * below(-((start - stop) // step))

    def randint(a: Any, b: Any) -> int:
        return a + below(b + 1 - a) if type(a) is type(b) is int else randrange(a, b + 1)

    def choice(seq: Any) -> Any:
        return seq[int(source.random() * len(seq))]

    def shuffle(x: Any, random: Any = None) -> None:
        for i in reversed(range(1, len(x))):
            j = int((random or source.random)() * (i + 1))
            x[i], x[j] = x[j], x[i]

    def sample(population: Iterable[Any], k: int) -> list[Any]:
        items: Any = population if isinstance(population, range) else list(population)
        if not 0 <= k <= len(items):
            raise ValueError("sample larger than population")
        few = 21 + (4 ** (((3 * k - 1).bit_length() + 1) // 2) if k > 5 else 0)
        if len(items) > few and not isinstance(population, dict):
            chosen: dict[int, None] = {}
            while len(chosen) < k:
                chosen[below(len(items))] = None
            return [items[place] for place in chosen]
        pool, result = list(items), []
        for _ in range(k):
            place = below(len(pool))
            result.append(pool[place])
            pool[place] = pool[-1]
            pool.pop()
        return result

    def gammavariate(alpha: float, beta: float) -> float:
        if alpha != 1 or beta <= 0:
            return new_gammavariate(alpha, beta)
        while (uniform := source.random()) <= 1e-7:
            pass
        return -math.log(uniform) * beta

    def betavariate(alpha: float, beta: float) -> float:
        share = gammavariate(alpha, 1.0)
        return share and share / (share + gammavariate(beta, 1.0))

    def jumpahead(n: Any) -> None:
        # The state is shuffled by a hash of its text, in which a long integer has an L.
        version, state, normal = source.getstate()
        mark = "L" * (isinstance(n, int) and not -(2**63) <= n < 2**63)
        text = f"{n!r}{mark}({version}, ({'L, '.join(map(str, state))}L), {normal!r})"
        jump, words = int(hashlib.sha512(text.encode()).hexdigest(), 16), list(state[:-1])
        for i in range(len(words) - 1, 1, -1):
            words[i], words[jump % i] = words[jump % i], words[i]
        words = [(word + i) % 2**32 for i, word in enumerate(words, 1)]
        source.setstate((version, (*words, len(words)), normal))

    draws = randrange, randint, choice, shuffle, sample, gammavariate, betavariate, jumpahead
    return {draw.__name__: draw for draw in draws}


class OldRandom(random.Random):
    """`random.Random`."""

    def __init__(self, x: Any = 0) -> None:
        super().__init__(x)
        vars(self).update(_old_draws(self))

    def seed(self, a: Any = None, version: int = 2) -> None:
        super().seed(self.getrandbits(64) if a is None else _old_seed(a))

    def __reduce__(self) -> Any:
        return OldRandom, (), self.getstate()


def old_random_names(module: Any) -> dict[str, Any]:
    """What Python 2's `random` has in place of this module's. All of it follows that module."""

    class SeededRandom(OldRandom, module.Random):
        def __init__(self, x: Any = None) -> None:
            super().__init__(module.getrandbits(64) if x is None else x)

    def seed(a: Any = None) -> None:
        module.seed(module.getrandbits(64) if a is None else _old_seed(a))

    generators = dict.fromkeys(("Random", "SystemRandom", "WichmannHill"), SeededRandom)
    return _old_draws(module) | generators | {"seed": seed}
