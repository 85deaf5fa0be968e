"""Builds seeded random tasks: `python benchmarks/campaign [--seeds FIRST END] [--save FILE] [--against FILE]`

To compare two versions of velc, run one with --save and the other with --against that file. The exit status is then
1 if a task no longer builds, or takes over 10 % more steps.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the command does

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
from families import task_for

import velc

TOLERANCE = 1.1


class Outcome(NamedTuple):
    """`steps` are those of the prefix and one cycle, and None if no proof was found."""

    steps: int | None
    seconds: float

    def __str__(self) -> str:
        return f"{self.steps or 'failed'} | {self.seconds:.2f}"


def attempt(task: Path, time_limit: float) -> Outcome:
    start = time.process_time()
    result = velc.build(task, task.with_suffix(""), time_limit=time_limit, fresh=True)
    if result.status == "invalid":
        sys.exit(result.message)
    return Outcome(result.prefix_steps + result.cycle_steps if result else None, time.process_time() - start)


def compare(now: dict[str, Outcome], before: dict[str, Outcome]) -> list[str]:
    """Prints the totals over the tasks that both built, and returns those that got worse."""
    both = [name for name in now if now[name].steps and before[name].steps]
    for title, each in (("now", now), ("before", before)):
        steps, seconds = (sum(each[name][column] for name in both) for column in (0, 1))
        click.echo(f"{title}: {steps} steps and {seconds:.1f} s for the {len(both)} tasks that both built")
    lost = [name for name in now if before[name].steps and name not in both]
    return lost + [name for name in both if now[name].steps > TOLERANCE * before[name].steps]


@click.command(help=__doc__)
@click.option("--seeds", type=(int, int), default=(0, 60), show_default=True, metavar="FIRST END")
@click.option("--time-limit", default=50.0, show_default=True, help="Of each search, in seconds.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Leave the tasks and bundles here.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Write the outcomes to this file.")
@click.option("--against", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A saved file.")
def main(seeds: tuple[int, int], time_limit: float, keep: Path | None, save: Path | None, against: Path | None) -> None:
    tasks = dict(map(task_for, range(*seeds)))
    before = {name: Outcome(*each) for name, each in json.loads(against.read_text()).items()} if against else {}
    if against and not tasks.keys() <= before.keys():
        raise click.UsageError(f"{against} lacks some of these seeds")
    titles = ["Task", "Steps", "CPU (s)", *["Steps before", "CPU before (s)"] * bool(before)]
    click.echo(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    now = {}
    with tempfile.TemporaryDirectory() as scratch:
        (folder := keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for name, text in tasks.items():
            (folder / f"{name}.vel").write_text(text)
            now[name] = attempt(folder / f"{name}.vel", time_limit)
            click.echo(f"| {name} | {now[name]} |" + (f" {before[name]} |" if before else ""))
    click.echo(f"\n{sum(bool(each.steps) for each in now.values())} of {len(now)} built")
    if save:
        save.write_text(json.dumps(now))
    if before and (worse := compare(now, before)):
        sys.exit(f"lost, or over {TOLERANCE - 1:.0%} longer: {', '.join(worse)}")


if __name__ == "__main__":
    main()
