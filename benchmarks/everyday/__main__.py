"""Builds the everyday tasks of the seeds FIRST to LAST, and prints the share built and the cause of each miss."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

sys.path.insert(0, str(Path(__file__).parents[1]))

import velc
from everyday.generator import everyday


@click.command(help=__doc__)
@click.argument("first", type=click.IntRange(0))
@click.argument("last", type=click.IntRange(0))
@click.option("--time-limit", default=30.0, show_default=True, help="Seconds for each search.")
@click.option(
    "--write", type=click.Path(file_okay=False, path_type=Path), help="Only write the tasks into this folder."
)
def main(first: int, last: int, time_limit: float, write: Path | None) -> None:
    if last < first:
        raise click.UsageError("LAST is before FIRST")
    seeds, built = range(first, last + 1), 0
    with TemporaryDirectory() as scratch:
        folder = write or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            drawn = everyday(seed)
            path = folder / f"{drawn.kind}_{seed}.vel"
            path.write_text(drawn.text)
            if write:
                continue
            began = time.perf_counter()
            result = velc.build(path, folder / path.stem, time_limit=time_limit, fresh=True)
            built += bool(result)
            click.echo(f"{path.stem:28} {'built' if result else 'MISSED':6} {time.perf_counter() - began:5.1f} s")
            if not isinstance(result, velc.Certified):
                click.echo("\n".join(f"    {line}" for line in result.message.splitlines()))
    if not write:
        click.echo(f"{built} of {len(seeds)} built ({built / len(seeds):.1%}), with {time_limit:g} s for each")


if __name__ == "__main__":
    main()
