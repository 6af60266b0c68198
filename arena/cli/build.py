"""`rps build`."""

import shlex
from pathlib import Path

import click

from arena.cli.options import output_option
from arena.cli.output import exporting, refuse_overwriting


@click.command("build")
@click.argument("policy", required=False)
@output_option("submission.py")
def command(policy: str | None, output: Path) -> None:
    """Export POLICY as one file for Kaggle.

    POLICY is a name from `rps list`, FILE.py:NAME, a file from `rps tune`, or an RPSContest
    script. Without it, this builds the default preset.
    """
    from arena.players import load_policy
    from arena.text import printable
    from meta.presets import DEFAULT

    spec = DEFAULT if policy is None else policy
    refuse_overwriting({"output": output}, [spec])
    with exporting():
        from agent import export

        size = export(load_policy(spec), output).stat().st_size
    click.echo(printable(f"Wrote {spec} to {output} ({size / 1000:,.0f} kB)."))
    click.echo(printable(f"Check it with: rps check {shlex.quote(str(output))}"))
