"""The commands. Each imports the compiler only when it runs, and returns its result for printing."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from velc.bundle import Result
    from velc.controller.plan import Precision

_PATH = click.Path(path_type=Path, readable=False)
_json_option = click.option("--json", is_flag=True, expose_value=False, help="Print one JSON object on stdout.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="velc", message="velc %(version)s")
@_json_option
def velc() -> None:
    """Compiles a plant and a task into a C and ONNX controller with a proof.

    Exit status: 0 certified; 1 no proof found, or the bundle is rejected; 2 the task file or the usage is wrong.
    """


@velc.command()
@click.argument("task", type=_PATH, metavar="TASK.vel")
@click.option("-o", "--out", type=_PATH, metavar="DIR", help="The bundle's folder.  [default: build/NAME]")
@click.option(
    "--precision",
    type=click.Choice(["single", "double"]),
    default="single",
    show_default=True,
    help="The controller's arithmetic.",
)
@click.option("--time-limit", default=50.0, metavar="SECONDS", show_default=True, help="The search's budget.")
@_json_option
def build(task: Path, out: Path | None, precision: "Precision", time_limit: float) -> "Result":
    """Find a controller for a task, prove it, and write the bundle."""
    from velc import bundle

    return bundle.build(task, out, precision=precision, time_limit=time_limit)


@velc.command()
@click.argument("folder", type=_PATH, metavar="DIR")
@click.option("--against", type=_PATH, metavar="TASK.vel", help="Demand that the bundle proves this task too.")
@_json_option
def check(folder: Path, against: Path | None) -> "Result":
    """Check a bundle, and say what it proves and assumes."""
    from velc import bundle

    return bundle.check(folder, against=against)


@velc.command()
@click.argument("folder", type=_PATH, metavar="DIR")
@_json_option
def emit(folder: Path) -> "Result":
    """Write a bundle's C, header and ONNX again from its certificate."""
    from velc import bundle

    return bundle.emit(folder)
