"""Prints the tables of docs/benchmarks.md: `python benchmarks [--part NAME]... [--seed N] [TASK.vel]...`

With task files, it times only those. Otherwise it needs cc and the `learn` and `distributed` extras.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the command does

import compileall
import tempfile
from pathlib import Path

import click
from features import features
from generated import SIZES, generated, rover
from loop import cores, edits
from others import others
from tasks import builds
from timing import EXAMPLES, Table

import velc

PARTS = ["paper", "robots", "hard", "suite", "growth", "features", "edits", "cores", "others", "peer"]


def table_for(part: str, seed: int, scratch: Path) -> Table:
    match part:
        case "growth":
            return builds([generated(kind, size, seed, scratch) for kind in SIZES for size in SIZES[kind]], runs=1)
        case "features":
            named = [EXAMPLES / f"{name}.vel" for name in ("paper/rooms9", "paper/quad_triangle", "hard/platoon")]
            return features([*named, generated(rover, 3, seed, scratch)])
        case "edits":
            return edits(scratch)
        case "cores":
            return cores(scratch)
        case "others":
            return others(scratch)
        case "peer":
            from peer import peer  # torch would swell the memory that each later child starts with.

            return peer(scratch)
    folder = Path(__file__).parent / part if part == "suite" else EXAMPLES / part
    return builds(sorted(folder.glob("*.vel")), runs=3 if part in ("paper", "robots") else 1)


def show(title: str, table: Table) -> None:
    titles = next(table)
    click.echo(f"\n## {title}\n\n| {' | '.join(map(str, titles))} |\n{'|---' * len(titles)}|")
    for row in table:
        click.echo(f"| {' | '.join(map(str, row))} |")


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--part", "parts", multiple=True, default=PARTS, type=click.Choice(PARTS))
@click.option("--seed", default=0, show_default=True, help="Of the generated tasks.")
def main(tasks: tuple[Path, ...], parts: tuple[str, ...], seed: int) -> None:
    compileall.compile_dir(Path(velc.__file__).parent, quiet=1)  # as an installation does
    if tasks:
        show("builds", builds(list(tasks), runs=3))
    for part in () if tasks else parts:
        with tempfile.TemporaryDirectory() as scratch:
            show(part, table_for(part, seed, Path(scratch)))


if __name__ == "__main__":
    main()
