"""The longest match, and the rules that a user asks for."""

from arena.errors import ArenaError
from policies.rules import Rules

MAX_ROUNDS = 100_000


def make_rules(signs: int, rounds: int) -> Rules:
    """The rules that a user asks for, or an `ArenaError`."""
    try:
        rules = Rules(signs, rounds)
    except ValueError as error:
        raise ArenaError(str(error)) from error
    check_length(rules)
    return rules


def check_length(rules: Rules) -> None:
    """Refuse a match that is too long."""
    if rules.rounds > MAX_ROUNDS:
        raise ArenaError(f"a match has at most {MAX_ROUNDS:,} rounds, not {rules.rounds:,}")
