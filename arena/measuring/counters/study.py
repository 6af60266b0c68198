"""Watches a copy follow its bot, for what it costs and for why it may lose track."""

from contextlib import suppress
from time import perf_counter
from typing import NamedTuple

import numpy as np

from meta.known import HANG_SECONDS, MOVE_SECONDS
from policies.hosted.follower import FollowedBot
from policies.hosted.host import Host
from policies.policy import Policy, started
from policies.rules import Rules
from policies.seat import Seat

STUDY_SECONDS = 5.0


class Following(NamedTuple):
    """How a copy behaved as it followed its bot."""

    seconds_a_move: float
    drawing_share: float
    has_drawn: bool
    read_clock: bool

    def why_lost(self, is_predictable: bool) -> tuple[str, str]:
        """The verdict on a counter that gains nothing, and its reason."""
        if self.read_clock:
            return "uses the clock", "it reads the time, which is not the same for a copy"
        if not self.has_drawn:
            return "cannot be copied", "its moves depend on something that a copy does not share"
        verdict = "cannot be copied" if is_predictable else "plays at random"
        if self.drawing_share > 0.5:
            return verdict, f"it draws random numbers for {self.drawing_share:.0%} of moves"
        return verdict, "it keeps random numbers that its moves do not reveal"


def study(policy: Policy, rules: Rules) -> Following:
    """Follow the bot in a host, as a submission would. Raises `HostLost` if it wrecks that."""
    try:
        host = Host(lambda host, _: _follow(policy, rules, host), HANG_SECONDS + 4 * MOVE_SECONDS)
    except OSError:
        return _follow(policy, rules, None)
    host.send(None)
    while not (following := host.receive(1)):
        pass
    host.stop()
    return following


def _follow(policy: Policy, rules: Rules, host: Host | None) -> Following:
    begin_step = host.begin_step if host else lambda: None
    copy, draws, seconds = policy, list[bool](), 0.0
    # The matches tell of a bot that fails.
    with suppress(Exception, SystemExit):
        copy = started(policy, rules, np.random.default_rng(0))
        begin_step()
        original = Seat(policy, rules, 1)
        while len(draws) < rules.rounds and seconds < STUDY_SECONDS:
            begin_step()
            mine, theirs = original.move(), int(copy.predict().dot(rules.replies).argmax())
            draws.append(copy.drew if isinstance(copy, FollowedBot) else copy.predict().max() < 1)
            original.update(mine, theirs)
            began = perf_counter()
            copy.update(mine, theirs)
            seconds += perf_counter() - began
    moves = max(len(draws), 1)
    # Of a plain policy's draws nothing is seen, but they are its only way to differ.
    has_drawn, read_clock = getattr(copy, "has_drawn", True), getattr(copy, "read_clock", False)
    return Following(seconds / moves, sum(draws) / moves, has_drawn, read_clock)
