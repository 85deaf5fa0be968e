"""The commands. Each imports the compiler only when it runs, and returns its result for printing."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from velc.cli.options import (
    PATH,
    bundle_argument,
    force_option,
    json_option,
    only_option,
    precision_option,
    task_argument,
)
from velc.cli.progress import progress

if TYPE_CHECKING:
    from velc.controller import Precision
    from velc.trial.running import Output


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="velc", message="velc %(version)s")
@json_option
def velc() -> None:
    """Compiles a plant and a task into a C and ONNX controller with a proof. To begin: velc new patrol

    Exit status: 0 success; 1 no proof found, a bundle rejected, a run failed or a log unexplained;
    2 an input file or the usage is wrong.
    """


@velc.command()
@click.argument("name", type=PATH)
@click.option("--plant", default="unicycle", metavar="PLANT", show_default=True, help="A plant of the library.")
@force_option
@json_option
def new(name: Path, plant: str, force: bool) -> object:
    """Write NAME.vel, a first task that builds as it stands."""
    from velc.starters import start

    return start(name, plant, force)


@velc.command()
@click.argument("tasks", type=PATH, nargs=-1, required=True, metavar="TASK.vel...")
@click.option(
    "-o",
    "--out",
    type=PATH,
    metavar="DIR",
    help="The bundle's folder, or the parent of several.  [default: build/NAME]",
)
@precision_option
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Each search's budget.  [default: 50, or 1800 with a teacher]"
)
@click.option("--fresh", is_flag=True, help="Search again even if the task has not changed.")
@click.option("--force", is_flag=True, help="Replace a bundle that was edited, or is another task file's.")
@click.option("--teacher", metavar="sac|FILE.onnx", help="Learn from SAC or from your network, not the optimiser.")
@click.option("--seed", default=0, metavar="N", help="Of SAC's training.")
@click.option("--guided", is_flag=True, help="Guide SAC by a learned surrogate of the verifier.")
@click.option("--scheduler", metavar="ADDRESS", help="Search on this Dask cluster, and check the results here.")
@json_option
def build(tasks: tuple[Path, ...], out: Path | None, scheduler: str | None, **options: Any) -> object:
    """Find a controller for each task, prove it, and write its bundle."""
    with progress("velc"):
        if len(tasks) == 1 and scheduler is None:
            from velc import bundle

            return bundle.build(tasks[0], out, **options)
        from velc.bundle.fleet import build_many

        return build_many(tasks, out, scheduler=scheduler, **options)


@velc.command()
@bundle_argument
@click.option("--against", type=PATH, metavar="TASK.vel", help="Demand that the bundle proves this task too.")
@json_option
def check(folder: Path, against: Path | None) -> object:
    """Check a bundle, and say what it proves and assumes."""
    from velc import bundle

    return bundle.check(folder, against=against)


@velc.command()
@bundle_argument
@json_option
def emit(folder: Path) -> object:
    """Write a bundle's C, header and ONNX again from its certificate, and bring an older bundle up to date."""
    from velc import bundle

    return bundle.emit(folder)


@velc.command(context_settings={"show_default": True})
@bundle_argument
@click.option(
    "--noise",
    type=click.Choice(["random", "worst"]),
    default="random",
    help="Uniform noise, or extreme noise from the corners of init.",
)
@click.option("--scale", default=1.0, help="Widen each disturbance, sensor error and parameter range by this factor.")
@only_option
@click.option("--runs", type=click.IntRange(min=1), default=20, metavar="N", help="How many runs.")
@click.option("--laps", type=click.IntRange(min=1), metavar="N", help="Laps of a cycle.  [default: 2, or 50 steps]")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="The same seed gives the same runs.")
@click.option("--csv", type=PATH, metavar="FILE", help="Write one run: the longest that fails, or else the first.")
@click.option("--plot", type=PATH, metavar="FILE.svg", help="Draw the runs over the tube.")
@click.option("--animate", type=PATH, metavar="FILE.svg", help="Draw them moving.")
@force_option
@json_option
def sim(
    folder: Path, csv: Path | None, plot: Path | None, animate: Path | None, force: bool, **settings: Any
) -> object:
    """Run a bundle's controller against its plant."""
    outputs: dict[Output, Path | None] = {"csv": csv, "plot": plot, "animate": animate}
    with progress("velc.trial"):
        from velc.trial import Settings, try_out

        return try_out(folder, Settings(**settings), {kind: path for kind, path in outputs.items() if path}, force)


@velc.command()
@task_argument
@only_option
@precision_option
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Each search's budget.  [default: 4 times the first's time]"
)
@json_option
def margin(task: Path, only: tuple[str, ...], precision: "Precision", time_limit: float | None) -> object:
    """Find how far each uncertainty can grow with a proof still found."""
    with progress("velc.margin"):
        from velc.margin import margins

        return margins(task, only, precision, time_limit)


def _pairs(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in value for value in values):
        raise click.BadParameter("write NAME=TITLE")
    return dict(value.split("=", 1) for value in values)


def _factors(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name: float(factor) for name, factor in (value.split("=", 1) for value in values)}
    except ValueError:
        raise click.BadParameter("write NAME=FACTOR, such as x=0.001") from None


@velc.command()
@task_argument
@click.argument("log", type=PATH, metavar="LOG")
@click.option(
    "--column", multiple=True, callback=_pairs, metavar="NAME=TITLE", help="The column of a reading, a command or time."
)
@click.option(
    "--scale", "scales", multiple=True, callback=_factors, metavar="NAME=FACTOR", help="Convert to the task's unit."
)
@click.option("--time-unit", type=click.Choice(["s", "ms", "us", "ns"]), help="Of a CSV file.  [default: inferred]")
@click.option("--encoding", default="utf-8", show_default=True, metavar="NAME", help="Of a CSV file.")
@click.option("--rounded", is_flag=True, help="Allow for the rounding of columns that have few digits.")
@click.option("--hold", is_flag=True, help="A command holds until the next one in the log.")
@click.option("--applied", is_flag=True, help="Commands are logged when they act, so after the delay.")
@click.option("--as-stamped", is_flag=True, help="Run the plant by the log's times, and not by the period.")
@click.option("--allow-gaps", is_flag=True, help="Succeed even if parts of the log cannot be examined.")
@json_option
def replay(task: Path, log: Path, column: dict[str, str], **options: Any) -> object:
    """Test whether the task's plant and bounds can explain a robot's log: CSV, a ROS bag, MCAP or a PX4 ULog."""
    with progress("velc.replay"):
        from velc.replay import replay

        return replay(task, log, column, **options)
