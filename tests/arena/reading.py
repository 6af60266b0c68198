"""Short ways to read one file, or a table's text."""

from arena.studying.readers import read_games
from arena.studying.readers.cells import Hints, split_rows
from arena.studying.readers.table import games_of_table


def games_of(text, **options):
    hints = Hints.of(**options)
    return {n: read() for n, read in games_of_table(split_rows(text, hints), hints).items()}


def read_table(text, **options):
    (game,) = games_of(text, **options).values()
    return game


def read_one(path, **options):
    (game,) = read_games(path, **options).games
    return game
