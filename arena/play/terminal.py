"""The game in a terminal."""

import os
import shlex
from contextlib import closing, suppress

import click

from arena.files import write_whole
from arena.play.game import Game
from arena.play.keys import QUIT, read_keys
from arena.showing.display import Paragraph, draw, headline
from arena.showing.text import counted, printable
from arena.studying.readers.cells import SIGN_LETTERS
from policies.rules import SIGN_NAMES

VERDICTS = {1: ("you win ", "green"), 0: ("draw    ", None), -1: ("you lose", "red")}


def play_in_terminal(game: Game, *, save: str | os.PathLike[str] | None = None) -> None:
    """Play until the last round, `q`, Ctrl-C or the end of input, then tell what was learned.

    Args:
        game: The game to play.
        save: A CSV for the moves. A game without any leaves that file alone.
    """
    try:
        _take_turns(game)
    finally:
        if save and game.history:
            write_whole(save, game.to_csv())
    if not game.history:
        click.echo("No round was played.")
        return
    won, _, lost = game.tally
    result = (
        f"You {'won' if won > lost else 'lost'} by {abs(won - lost)}" if won != lost else "Level"
    )
    if game.forfeit:
        result = printable(f"{game.name} forfeited: {game.forfeit.reason}. You won")
    click.secho(f"\n{result} after {counted(len(game.history), 'round')}.\n", bold=True)
    draw([headline(f"What has {game.name} learned?"), Paragraph(game.lessons())])
    if save:
        click.echo("\n" + printable(f"Saved. To study it: rps explain {shlex.quote(str(save))}"))


def _take_turns(game: Game) -> None:
    moves = {letter: move for move, letter in enumerate(SIGN_LETTERS[: game.rules.signs])}
    legend = ", ".join(f"{key} {SIGN_NAMES[move]}" for key, move in moves.items())
    legend = f"Keys: {legend}, {QUIT} to stop."
    click.echo(f"You against {game.name}, which picks each move before it sees yours.\n{legend}")
    reminded = False
    with closing(read_keys()) as keys, suppress(KeyboardInterrupt, EOFError):
        for key in keys:
            if key in moves:
                game.play(moves[key])
                click.echo(_last_round(game))
                reminded = False
            elif key != QUIT and not key.isspace() and not reminded:
                click.echo(f"That key is no move. {legend}")
                reminded = True
            if key == QUIT or game.over:
                break


def _last_round(game: Game) -> str:
    yours, theirs, result, _ = game.history[-1]
    verdict, colour = VERDICTS[result]
    won, drawn, lost = game.tally
    return (
        f"{len(game.history):>4}  {SIGN_NAMES[yours]:>8} v {SIGN_NAMES[theirs]:<8}  "
        f"{click.style(verdict, fg=colour)}  won {won}, drawn {drawn}, lost {lost} ({won - lost:+})"
    )
