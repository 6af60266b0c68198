import runpy
import textwrap

import pytest

from agent import ExportError, export_source
from agent.submission import policy_source
from arena.players import load_policy

IMPORTS = """\
import numpy as np
from meta.ensemble import Ensemble
from meta.selector import Selector
from meta.selectors import TopRows
from policies.frequency import Frequency
from policies.policy import Policy
from policies.transforms import Wrapper
"""

EXPORTED = {
    "names like ours": """
        from collections import Counter
        Rules, agent = 2, 1
        def started(moves): return Counter(moves).most_common(1)[0][0]
        def policy(mine, theirs): return (started(theirs[-Rules:]) + agent) % 3 if theirs else None
        """,
    "lambdas on one line, from a loop": """
        pair = [lambda m, t: len(m) % 3, lambda m, t: sum(t) % 3]
        constants = [lambda m, t, k=k: k for k in range(2)]
        policy = Ensemble(pair + constants, lambda rows, scores: scores.argmax())
        """,
    "closures": """
        def make(lag):
            def lagging(mine, theirs):
                return theirs[-lag] if len(theirs) > lag else lagging.first
            lagging.first = lag % 3
            return lagging
        def make_class(base, k):
            class Local(base):
                step = k
                def predict(self): return np.roll(super().predict(), self.step + k)
            return Local
        policy = Ensemble([make(1), make(2), make_class(Frequency, 1)], TopRows())
        """,
    "decorators": """
        import functools
        def shifted(f):
            def wrapper(mine, theirs): return (f(mine, theirs) + 1) % 3
            return wrapper
        @functools.cache
        def fibonacci(n): return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
        @shifted
        def one(mine, theirs): return fibonacci(len(mine)) % 3
        def two(mine, theirs, k): return (len(mine) * k) % 3
        policy = Ensemble([one, functools.partial(two, k=2)], TopRows())
        """,
    "data of many kinds": """
        import collections, dataclasses, enum, re, typing
        from math import floor
        class Sign(enum.IntEnum):
            ROCK = 0
            PAPER = 1
        Pair = collections.namedtuple("Pair", "a b")
        @dataclasses.dataclass(frozen=True)
        class Settings:
            lag: int = 1
            extra: list = dataclasses.field(default_factory=list)
        @dataclasses.dataclass
        class Tally:
            most: typing.ClassVar[int] = 3
            count: int = 0
            def add(self): return (self.count + 1) % self.most
        TABLE = collections.defaultdict(int, {1: 2})
        RECENT = SAME = collections.deque([1], maxlen=2)
        WEIGHTS, PATTERN = np.array([[0.5, 1.5]], "float32"), re.compile("1+")
        SETTINGS, PAIR = Settings(2), Pair(Sign.PAPER, np.mean)
        def policy(mine, theirs):
            assert RECENT is SAME and RECENT.maxlen == 2 and Settings().extra == []
            ones = len(PATTERN.findall(str(theirs))) + floor(PAIR.b(WEIGHTS)) + PAIR.a
            return (ones + TABLE[len(mine) % 2] + SETTINGS.lag + Tally(len(mine)).add()) % 3
        """,
    "values changed since the definition": """
        LAG = 1
        class Base(Policy):
            def predict(self): return self.rules.pure[self.pick()]
        class Mine(Base):
            lag = LAG + 1
            def __init__(self, shift=LAG): self.shift = shift
        Mine.pick = lambda self: (self.lag + self.shift + self.bonus + LAG) % 3
        Mine.bonus = 2
        import dataclasses
        @dataclasses.dataclass
        class Other(Policy):
            move: int = LAG
            def predict(self): return self.rules.pure[self.move]
        policy = Ensemble([Mine(), Other()], TopRows())
        LAG = 5
        class Base: pass
        class Mine: pass
        """,
    "a class without methods": """
        class Picky(Frequency):
            three_signs_only = True
        policy = Picky
        """,
    "classes that need each other": """
        class Base(Policy):
            def predict(self): return self.rules.pure[Child.move]
        class Child(Base):
            move = 1
            def update(self, mine, theirs): pass
        policy = Base()
        """,
    "our packages, imported in every way": """
        import meta.bandits
        import policies.simple as simple
        class Layer(Wrapper):
            def start(self, rules, rng):
                from policies.policy import started
                from policies import ngram
                from meta import Ensemble as Renamed
                assert meta.Ensemble is Renamed
                import policies.sequences
                super().start(rules, rng)
                pool = [simple.Copy(), ngram.NGram(), policies.sequences.Pi(), self.policy]
                self.inner = started(Ensemble(pool, meta.bandits.MostWins()), rules, rng)
        policy = Layer(Frequency())
        """,
    "a module of the user's": """
        import my_helpers
        from my_helpers import lagged as renamed
        LAG = 1
        def policy(mine, theirs): return (my_helpers.LAG + LAG + renamed(theirs)) % 3
        """,
    "awkward text": r'''
        QUOTES = "\'\'\'" + '"""' + "\\ é \n"
        class Mine(Policy):
            """Both kinds of quotes, \'\'\' and these."""
            def predict(self) -> "Unknown":
                text = """a
        b\\"""
                return self.rules.pure[len(text + QUOTES) % 3]
        policy = Mine()
        ''',
}

REFUSED = {
    "import scipy.special\ndef policy(m, t): return scipy.special.softmax([1, 2, 3])": "scipy",
    "from scipy.special import softmax\ndef policy(m, t): return softmax([1, 2, 3])": "softmax",
    "def policy(m, t):\n    import pandas": "pandas",
    "import arena\ndef policy(m, t): return arena.x": "arena",
    "dice = np.random.default_rng()\ndef policy(m, t): return dice.integers(3)": "dice .*self.rng",
    "import threading\nLOCK = threading.Lock()\ndef policy(m, t): LOCK": "LOCK .used by policy",
    "moves = (m for m in [1])\ndef policy(m, t): return next(moves)": "moves .*generator",
    "from pathlib import Path\nDATA = Path('w.npy')\ndef policy(m, t): DATA": "DATA .*files",
    "def policy(m, t): return open(__file__)": "__file__",
    "def policy(m, t): return misspelt": "misspelt",
    "exec('def policy(m, t): return 1')": "source of policy cannot be found",
    "LOOP = []\nLOOP.append(LOOP)\ndef policy(m, t): LOOP": "LOOP .*contains itself",
    (
        "def make():\n    n = 0\n    def count():\n        nonlocal n\n        n += 1\n"
        "    return lambda m, t: count() or n % 3\npolicy = make()"
    ): "shares the variable n",
}


@pytest.fixture
def load(tmp_path):
    helpers = "import pytest\nLAG = 2\ndef lagged(moves): return sum(moves[-LAG:])\n"
    (tmp_path / "my_helpers.py").write_text(helpers)

    def load(source, name="mine.py"):
        path = tmp_path / name
        path.write_text(source, encoding="utf-8")
        return load_policy(f"{path}:policy")

    return load


@pytest.mark.parametrize("case", EXPORTED)
def test_user_code_plays_the_same_exported(case, load, tmp_path, packaged_moves, exported_moves):
    policy = load(IMPORTS + textwrap.dedent(EXPORTED[case]))
    expected, text = packaged_moves(policy), export_source(policy)
    (path := tmp_path / "out.py").write_text(text, encoding="utf-8")
    assert exported_moves(path) == expected
    # As `rps tune` writes it, and `rps build` exports that.
    exec(export_source(load(policy_source(policy), "tuned.py")), names := {})
    assert packaged_moves(names["policy"], seat_class=names["Seat"]) == expected


@pytest.mark.parametrize("source", REFUSED, ids=REFUSED.values())
def test_what_cannot_be_exported_is_refused_by_name(source, load):
    with pytest.raises(ExportError, match=REFUSED[source]):
        export_source(load(IMPORTS + source))


def test_comments_stay_and_unused_code_goes(load):
    source = export_source(load("SECRET = 'token'\ndef policy(m, t):\n    return 1  # paper\n"))
    assert "def policy(m, t):\n    return 1  # paper\n" in source
    assert "SECRET" not in source


def test_a_file_edited_since_loading_is_refused(tmp_path):
    path = tmp_path / "edited.py"
    path.write_text("def policy(m, t): return (len(m) + 1) % 3\n")
    policy = runpy.run_path(str(path))["policy"]
    path.write_text("def policy(m, t): return (len(m) - 1) % 3\n")
    with pytest.raises(ExportError, match="has changed"):
        export_source(policy)
