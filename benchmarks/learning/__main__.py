"""Prints the tables of docs/learning.md: `python benchmarks/learning [--part NAME]... [--results FILE]`

It needs the `learn` extra. Each trial has one thread, and its time is processor time, without imports.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

import json
import multiprocessing
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import click
from trials import ABLATIONS, PAPER, RESCUES, Trial, run

SEEDS = (0, 1, 2)
TIME_LIMIT = 900.0
COMPARED = ("rooms9", "flat_patrol", "mountain_car")
FACTORS = ("6.9", "7.0", "7.1", "7.2", "7.3")
ABLATED = ("rooms9", "flat_patrol", "quad_hover")

Figures = Callable[..., list[dict[str, Any]]]  # For a task and a method, those of each seed.
Table = Iterator[list[object]]


def spread(runs: list[dict[str, Any]], key: str, style: str) -> str:
    """The median, with the range if the seeds differ."""
    values = sorted(each[key] for each in runs if key in each)
    if not values:
        return "-"
    low, middle, high = (format(value, style) for value in (values[0], statistics.median(values), values[-1]))
    return middle if low == high else f"{middle} ({low} to {high})"


def certified(runs: list[dict[str, Any]]) -> str:
    return f"{sum(each['certified'] for each in runs)} of {len(runs)}"


def paper(figures: Figures) -> Table:
    yield ["Task", "Certified", "Prefix", "Cycle", "Environment steps", "Time (s)", "Time / optimiser's"]
    for task in sorted(path.stem for path in PAPER.glob("*.vel")):
        runs, (default,) = figures(task, "SAC", [0]), figures(task, "default", [0])
        sizes = [spread(runs, key, ",.0f") for key in ("prefix", "cycle", "steps", "seconds")]
        yield [task, certified(runs), *sizes, f"{runs[0]['seconds'] / default['seconds']:.0f}"]


def comparison(figures: Figures) -> Table:
    yield ["Task", "Method", "Certified", "Environment steps", "Return", "Time (s)"]
    for task in COMPARED:
        for method in ("default", "SAC", "TLTL", "DiRL"):
            runs = figures(task, method)
            sizes = spread(runs, "steps", ",.0f"), spread(runs, "return", ".1f"), spread(runs, "seconds", ".1f")
            yield [task, method, certified(runs), *sizes]


def growth(figures: Figures) -> Table:
    yield ["Stops", "Optimiser's cycle", "Its time (s)", "SAC's cycle", "Its environment steps", "Its time (s)"]
    for stops in (3, 4, 5, 6):
        default, runs = (figures("quad_ring" + f":{stops}" * (stops < 6), method, [0]) for method in ("default", "SAC"))
        sizes = [spread(runs, key, ",.0f") for key in ("cycle", "steps", "seconds")]
        yield [stops, spread(default, "cycle", ".0f"), spread(default, "seconds", ".1f"), *sizes]


def ablation(figures: Figures) -> Table:
    yield ["Variant", "Certified", "Environment steps", "Unsafe steps", "Unsafe share", "Agreement", "Time (s)"]
    for method in ABLATIONS:
        runs = [each for task in ABLATED for each in figures(task, method)]
        total = {key: sum(each[key] for each in runs) for key in ("steps", "violations", "probes", "agreements")}
        agreement = f"{total['agreements'] / total['probes']:.1%}" if total["probes"] else "-"
        counts = f"{total['steps']:,}", f"{total['violations']:,}", f"{total['violations'] / total['steps']:.1%}"
        yield [method, certified(runs), *counts, agreement, f"{sum(each['seconds'] for each in runs):.0f}"]


def rescue(figures: Figures) -> Table:
    yield ["Descent", "Certified", "Time (s)"]
    for method in RESCUES:
        runs = [each for factor in FACTORS for each in figures(factor, method, [0])]
        yield [method, certified(runs), f"{sum(each['seconds'] for each in runs):.0f}"]


PARTS = {part.__name__: part for part in (paper, comparison, growth, ablation, rescue)}
UNKNOWN = {"certified": False, "seconds": 1, "steps": 1, "violations": 0, "probes": 0, "agreements": 0}


@click.command(help=__doc__)
@click.option("--part", "parts", multiple=True, default=list(PARTS), type=click.Choice(list(PARTS)))
@click.option("--results", type=click.Path(path_type=Path), help="Keep each trial's figures here, and go on from them.")
@click.option("--jobs", default=os.cpu_count(), type=click.IntRange(1))
def main(parts: tuple[str, ...], results: Path | None, jobs: int) -> None:
    kept = map(json.loads, results.read_text().splitlines()) if results and results.exists() else []
    known, wanted = {Trial(*trial): found for trial, found in kept}, {}

    def figures(task: str, method: str, seeds: tuple[int, ...] = SEEDS) -> list[dict[str, Any]]:
        trials = [Trial(task, method, seed, TIME_LIMIT) for seed in seeds]
        wanted.update({trial: None for trial in trials if trial not in known})
        return [known.get(trial, UNKNOWN) for trial in trials]

    for part in parts:  # A first pass over the tables finds the trials that they need.
        list(PARTS[part](figures))
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        running = {pool.submit(run, trial): trial for trial in wanted}
        for future in as_completed(running):
            trial = running[future]
            known[trial] = future.result()
            click.echo(line := json.dumps([trial, known[trial]]), err=True)
            if results:
                with results.open("a") as file:
                    print(line, file=file)
    for part in parts:
        titles, *rows = PARTS[part](figures)
        lines = [f"| {' | '.join(map(str, row))} |" for row in (titles, *rows)]
        click.echo("\n".join([f"## {part}\n", lines[0], "|---" * len(titles) + "|", *lines[1:], ""]))


if __name__ == "__main__":
    main()
