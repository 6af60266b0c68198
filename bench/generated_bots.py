"""Varied bots as people write them, each from a seed: a strategy, some chance and a style."""

import random
from pathlib import Path
from textwrap import dedent, indent

# Each sets `move` from the lists `mine` and `theirs`, the dict `memory`, and `draw(n)`.
STRATEGIES = {
    "checksum": "move = zlib.crc32(bytes(mine[-{long}:] + theirs[-{long}:] + [{salt} % 256])) % 3",
    "mixer": """
        last = 3 * mine[-1] + theirs[-1] if mine else 0
        memory["state"] = (memory.get("state", {salt}) * 48271 + last) % 2147483647
        move = (memory["state"] >> 8) % 3
    """,
    "markov": """
        if "context" in memory:
            counts = memory[memory["context"]]
            counts[:] = [count * {decay} for count in counts]
            counts[theirs[-1]] += 1
        memory["context"] = tuple(mine[-{short}:] + theirs[-{short}:])
        counts = memory.setdefault(memory["context"], [0, 0, 0])
        best = [sign for sign in range(3) if counts[sign] == max(counts)]
        move = (best[draw(len(best)) if len(best) > 1 else 0] + {shift}) % 3
    """,
    "matcher": """
        text = memory["text"] = memory.get("text", "") + (
            str(3 * mine[-1] + theirs[-1]) if mine else ""
        )
        move = draw(3)
        for length in range(min({long}, len(text) - 1), 0, -1):
            place = text.rfind(text[-length:], 0, -1)
            if place >= 0:
                move = (theirs[place + length] + {shift} + mine[place + length] * {short}) % 3
                break
    """,
    "ensemble": """
        scores = memory.setdefault("scores", [0.0] * 6 * {long})
        for index, guess in enumerate(memory.get("guesses", [])):
            scores[index] = scores[index] * {decay} + (guess - theirs[-1] + 1) % 3 - 1
        bases = [
            moves[-lag] if len(moves) >= lag else draw(3)
            for lag in range(1, {long} + 1)
            for moves in (mine, theirs)
        ]
        memory["guesses"] = [(base + turn) % 3 for base in bases for turn in range(3)]
        move = memory["guesses"][scores.index(max(scores))]
    """,
    "sampler": """
        counts = memory.setdefault(theirs[-2] if len(theirs) > 1 else 0, [1, 1, 1])
        if theirs:
            counts[theirs[-1]] += {short}
        counts = memory.get(theirs[-1] if theirs else 0, [1, 1, 1])
        ticket = draw(sum(counts))
        move = ((ticket >= counts[0]) + (ticket >= counts[0] + counts[1]) + {shift}) % 3
    """,
}
CHANCES = {
    "none": "",
    "opening": "if len(mine) < 30:\n    move = draw(3)",
    "regular": "if len(mine) % ({long} + 2) == 0:\n    move = draw(3)",
    "noise": "if draw(100) < 3 * {long}:\n    move = draw(3)",
}
GENERATORS = (
    "import random\ndraw = random.randrange",
    "from random import randrange as draw",
    "import random\ndraw = random.SystemRandom().randrange",
    "import random, time\nif 'draw' not in globals():\n    random.seed(time.time())\n"
    "draw = random.randrange",
    "from secrets import randbelow as draw",
    "import numpy as np\ndef draw(n):\n    return int(np.random.randint(n))",
    "import numpy as np\nif 'rng' not in globals():\n    rng = np.random.default_rng()\n"
    "def draw(n):\n    return int(rng.integers(n))",
)
KAGGLE_STEP = """
def step(observation, mine, theirs, memory):
    if observation.step:
        theirs.append(observation.lastOpponentAction)
    mine.append(choose(mine, theirs, memory))
    return mine[-1]
"""
STYLES = {
    "globals": """
        state = [], [], {}
        def agent(observation, configuration):
            print("step", observation.step)
            return step(observation, *state)
    """,
    "closure": """
        def make():
            mine, theirs, memory = [], [], {}
            return lambda observation, configuration: step(observation, mine, theirs, memory)
        agent = make()
    """,
    "class": """
        class State:
            mine, theirs, memory = [], [], {}
        def agent(observation, configuration):
            return step(observation, State.mine, State.theirs, State.memory)
    """,
    "instance": """
        class Agent:
            __slots__ = "state",
            def __init__(self):
                self.state = [], [], {}
            def __call__(self, observation, configuration):
                return step(observation, *self.state)
        agent = Agent()
    """,
    "default": """
        def make(state=([], [], {})):
            return state
        def agent(observation):
            return step(observation, *make())
    """,
    "sibling": """
        import brain
        def agent(observation, configuration):
            return step(observation, *brain.state)
    """,
    "script": """
        if not input:
            mine, theirs, memory = [], [], {}
        else:
            theirs.append("RPS".index(input))
        mine.append(choose(mine, theirs, memory))
        output = "RPS"[mine[-1]]
    """,
    "script that reads output": """
        if not input:
            mine, theirs, memory = [], [], {}
        else:
            mine.append("RPS".index(output))
            theirs.append("RPS".index(input))
        output = "RPS"[choose(mine, theirs, memory)]
    """,
}


def bot_source(strategy: str, chance: str, generator: str, style: str, seed: int = 0) -> str:
    """The main file of one bot. The seed sets its constants."""
    rng = random.Random(seed)
    body = f"{dedent(STRATEGIES[strategy]).strip()}\n{CHANCES[chance]}\nreturn move".format(
        salt=rng.randrange(1, 10**9),
        short=rng.randint(1, 3),
        long=rng.randint(3, 12),
        shift=rng.randrange(3),
        decay=round(rng.uniform(0.7, 1), 3),
    )
    return "\n".join(
        [
            f"# Generated bot {seed}: {strategy}, chance: {chance}, state: {style}.",
            f"import zlib\n{generator}",
            f"def choose(mine, theirs, memory):\n{indent(body, '    ')}",
            "" if style.startswith("script") else KAGGLE_STEP,
            dedent(STYLES[style]),
        ]
    )


def write_bot(folder: Path, name: str, source: str) -> Path:
    """Save a bot as a file, or as a folder if it has a sibling."""
    if "import brain" not in source:
        (folder / f"{name}.py").write_text(source)
        return folder / f"{name}.py"
    (folder / name).mkdir()
    (folder / name / "main.py").write_text(source)
    (folder / name / "brain.py").write_text("state = [], [], {}\n")
    return folder / name


def write_bots(folder: Path, count: int, first_seed: int = 0) -> list[Path]:
    """Save that many bots, about half of them in each format."""
    styles = [*STYLES, *(style for style in STYLES if style.startswith("script") for _ in "ab")]
    paths = []
    for seed in range(first_seed, first_seed + count):
        rng = random.Random(f"parts {seed}")
        strategy, chance, generator, style = (
            rng.choice([*options]) for options in (STRATEGIES, CHANCES, GENERATORS, styles)
        )
        source = bot_source(strategy, chance, generator, style, seed)
        paths.append(write_bot(folder, f"{strategy}_{seed}", source))
    return paths
