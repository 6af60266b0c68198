"""The options of the commands that read recorded matches."""

import click

columns_option = click.option(
    "--columns",
    metavar="A,B",
    help="A table's columns of moves, or with a row a player: player=NAME,move=NAME.",
)
moves_option = click.option(
    "--moves",
    metavar="R,P,S",
    help="How a table writes rock, paper and scissors, such as 1,2,3.",
)
