"""The policy that keeps a copy of a bot in step with the moves really played."""

import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from time import process_time
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from policies.hosted.checkpoint import Checkpoint, TooMuchState
from policies.hosted.surroundings import Surroundings
from policies.hosted.watchdog import OverLimit, call_within
from policies.policy import Policy, PolicyError
from policies.rules import Distribution, Rules

IMPORT_STATEMENT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+(\w[\w., \t]*))", re.M
)
LOADING_SECONDS = 2.0
# Attempts at a step: while all give the same move, once they differ, and for a copy that fits.
FEW_ATTEMPTS, MANY_ATTEMPTS, MOST_ATTEMPTS = 12, 50, 400
# After this many searches in a row have failed, a hurried bot gets no more.
HOPELESS_SEARCHES = 6
# The longest that a replay should take. A checkpoint is saved to keep it so.
REPLAY_SECONDS = 0.02


@lru_cache(maxsize=2048)
def imports_of(source: str) -> frozenset[str]:
    """The packages that a source imports, found without parsing it, which is slow."""
    names = (word for pair in IMPORT_STATEMENT.findall(source) for word in "".join(pair).split(","))
    return frozenset(name.split()[0].partition(".")[0] for name in names if name.strip())


class BotStep(NamedTuple):
    """All that decides one run of a bot's code, given the runs before it."""

    number: int = 0
    mine: int = 0
    theirs: int = 0
    margin: int = 0
    attempt: int = 0
    forced: int | None = None


class FollowedBot(Policy):
    """The base of policies that run someone's bot, unedited.

    A bot remembers the move that it chose, so a copy drifts from the original at the first
    random draw. When the real move differs from the copy's, and the copy drew at that step,
    the step is taken back and run with other draws until the moves agree.

    Saving the bot's state is the main cost, so that is done only then: the copy returns to its
    last checkpoint, replays the steps since, and saves a new checkpoint there.

    `drew` says whether chance had a part in the current prediction, and `has_drawn` whether
    it ever had. `runs` counts the runs of the bot's code. While `is_hurried` is set, a step is
    not taken back where that seldom helps: if the bot `reads_real_move`, or searches keep failing.
    """

    source: str
    name: str
    files: Mapping[str, str | bytes] = MappingProxyType({})
    step_seconds: float | None
    can_be_forced = False
    is_hurried = reads_real_move = False

    def load(self, around: Surroundings) -> dict[str, Any]:
        """Make the bot's globals afresh."""
        raise NotImplementedError

    def play(self, names: dict[str, Any], step: BotStep) -> int:
        """Run one step in these globals, and give the move."""
        raise NotImplementedError

    def imports(self) -> list[str]:
        """The packages that the bot and its own modules import."""
        modules = [name for name in self.files if name.endswith(".py")]
        texts = [self.source, *(self.files[name] for name in modules)]
        found = {name for text in texts if isinstance(text, str) for name in self.imported_by(text)}
        return sorted(found - {part for name in modules for part in name[:-3].split("/")})

    def imported_by(self, text: str) -> frozenset[str]:
        """The packages that one of its files imports."""
        return imports_of(text)

    def label(self) -> str:
        return self.name

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._seed = int(rng.integers(2**63))
        self.drew = self.has_drawn = self.read_clock = self.reads_real_move = False
        self.runs = self._rewound_at = 0
        self._mending_seconds = self._saving_seconds = 0.0
        self._failed_searches = self._fit = 0.0
        self._checkpoint: Checkpoint | None = None
        self._wants_checkpoints = self.step_seconds is not None
        self._gave_up_saving = 0.0
        self._steps: list[BotStep] = []
        self._saved_at = 0
        self._unsaved_seconds = 0.0
        self._loaded_library = False
        self._reload()
        self._advance(BotStep())

    def predict(self) -> Distribution:
        return self.rules.pure[self._move]

    def update(self, mine: int, theirs: int) -> None:
        is_right = mine == self._move
        if not is_right and self._should_mend():
            began = process_time()
            self._mend(mine, began + self._patience() / 2)
            self._mending_seconds += process_time() - began
        self._fit = 0.9 * self._fit + (1 if is_right else -0.5)
        last = self._steps[-1]
        margin = last.margin + int(self.rules.payoff[mine, theirs])
        self._advance(BotStep(last.number + 1, mine, theirs, margin))

    def _advance(self, step: BotStep) -> None:
        due = self._unsaved_seconds > max(REPLAY_SECONDS, 2 * self._saving_seconds)
        # A library may draw as it loads, and would not do so again in a replay.
        if (due and self._wants_checkpoints) or self._loaded_library:
            self._loaded_library = False
            self._save(step.number)
        self._steps.append(step)
        self._move = self._run(step)
        self.drew = self._around.chance.drew
        self.has_drawn |= self.drew
        self.read_clock |= self._around.chance.read_clock

    def _patience(self) -> float:
        return min(self.step_seconds or 1.0, 1.0)

    def _should_search(self) -> bool:
        return self.drew and not (self.is_hurried and self._failed_searches >= HOPELESS_SEARCHES)

    def _should_mend(self) -> bool:
        if self.is_hurried and self.reads_real_move:
            return False
        # A bot that is costly to mend goes on as a plain copy, which is often good enough.
        allowance = self._patience() * (4 + 0.1 * len(self._steps))
        is_affordable = self._mending_seconds < allowance
        is_quick = self._unsaved_seconds < self._patience() / 3
        return (self._should_search() or self.can_be_forced) and is_affordable and is_quick

    def _mend(self, real: int, deadline: float) -> None:
        """Take the last step again, so that the bot remembers the real move."""
        step = self._steps.pop()
        self._wants_checkpoints = True
        self._rewind()
        if not self._checkpoint or self._saved_at < step.number:
            self._save(step.number)
        retaken = self._should_search() and self._search(step, real, deadline)
        if not retaken and self.can_be_forced:
            with suppress(Exception):
                self._retake(forced := step._replace(forced=real))
                retaken = forced
        if not retaken:
            self._retake(step)
        self._steps.append(retaken or step)

    def _search(self, step: BotStep, real: int, deadline: float) -> BotStep | None:
        """Retake the step with other draws, and give the attempt that makes the real move."""
        moves = {self._move}
        for attempt in range(1, MOST_ATTEMPTS + 1):
            if attempt > 2 and (attempt > self._attempts(moves) or process_time() > deadline):
                break
            with suppress(Exception):
                moves.add(self._retake(varied := step._replace(attempt=attempt)))
            if real in moves:
                self._failed_searches /= 2
                return varied
        self._failed_searches += 1
        return None

    def _attempts(self, moves: set[int]) -> float:
        """How far to search. A copy that has been right is worth looking for a rare draw."""
        usual = FEW_ATTEMPTS if len(moves) == 1 else MANY_ATTEMPTS
        # Where searches keep failing, the cause lies in some earlier step.
        doubt = (1 + self._failed_searches / 2) ** 2
        return min(usual * 2 ** max(self._fit, 0), MOST_ATTEMPTS) / doubt

    def _retake(self, step: BotStep) -> int:
        if self.runs > self._rewound_at:
            self._rewind()
        return self._run(step)

    def _rewind(self) -> None:
        """Bring the bot to where it was after the last of `_steps`."""
        self._unsaved_seconds = 0.0
        if self._checkpoint:
            self._checkpoint.restore()
            self._around.folder.put_back(self._saved_files)
        else:
            self._reload()
        for step in self._steps[self._saved_at :]:
            self._run(step)
        self._rewound_at = self.runs

    def _save(self, number: int) -> None:
        began = process_time()
        if (checkpoint := self._new_checkpoint()) and checkpoint.complete:
            self._checkpoint, self._saved_at, self._unsaved_seconds = checkpoint, number, 0.0
            self._saved_files = self._around.folder.written()
        self._saving_seconds = process_time() - began
        if self._saved_at < number:
            # Trying again at every step would cost more than it could save.
            self._saving_seconds += self._unsaved_seconds

    def _new_checkpoint(self) -> Checkpoint | None:
        if self._patience() <= self._gave_up_saving:
            return None
        around = self._around
        roots = [self._names, around.chance.state, *map(vars, around.siblings.values())]
        ours = [around, around.chance, around.builtins, self._names["__builtins__"]]
        try:
            return Checkpoint(roots, ours, self._patience() / 2)
        except TooMuchState:
            self._gave_up_saving = self._patience()
            return None

    def _reload(self) -> None:
        self._around = around = Surroundings(self._seed, self.source, self.files, self.imports())
        self._names = self._watched(lambda: self.load(around), is_loading=True)
        self.has_drawn |= around.chance.drew

    def _run(self, step: BotStep) -> int:
        chance = self._around.chance
        if step.attempt:
            is_saved = self._checkpoint and self._saved_at == step.number
            checkpoint = self._checkpoint if is_saved else self._new_checkpoint()
            chance.vary((checkpoint or Checkpoint([chance.state])).generators, step.attempt)
        chance.drew = False
        self.runs += 1
        return self._watched(lambda: self.play(self._names, step), is_loading=not step.number)

    def _watched(self, function: Callable[[], Any], is_loading: bool) -> Any:
        seconds = self.step_seconds and max(self.step_seconds, LOADING_SECONDS * is_loading)
        began, modules = process_time(), len(sys.modules)
        try:
            return self._around.run(lambda: call_within(seconds, function))
        except OverLimit:
            raise PolicyError(f"{self.name} took over {seconds:g} s for a move") from None
        finally:
            if len(sys.modules) == modules:  # A replay would not load a library again.
                self._unsaved_seconds += process_time() - began
            else:
                self._loaded_library = True
