"""The options and arguments that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)

task_argument = click.argument("task", type=PATH, metavar="TASK.vel")
bundle_argument = click.argument("folder", type=PATH, metavar="DIR")
json_option = click.option("--json", is_flag=True, expose_value=False, help="Print one JSON object on stdout.")
force_option = click.option("--force", is_flag=True, help="Replace a file that exists.")
only_option = click.option(
    "--only", multiple=True, metavar="NAME", help="Widen only this range; a sensor goes by its state or output."
)
precision_option = click.option(
    "--precision",
    type=click.Choice(["single", "double"]),
    default="single",
    show_default=True,
    help="The controller's arithmetic.",
)
