"""Copies a starter to the user's folder."""

from importlib.resources import files
from pathlib import Path
from typing import Literal

from attrs import frozen

from velc.bundle.output import Occupied, claim_file, replace_file
from velc.bundle.results import Failed, Invalid
from velc.language.hints import similar


@frozen
class Started:
    status: Literal["ok"]
    task: Path
    plant: str


def plants() -> list[str]:
    return sorted(file.name.removesuffix(".vel") for file in files(__package__).iterdir() if file.name.endswith(".vel"))


def start(name: Path, plant: str, force: bool = False) -> Started | Failed | Invalid:
    """Writes NAME.vel. A file that exists is replaced only with `force`."""
    if plant not in plants():
        hints = filter(None, [similar(plant, plants()), f"it has: {', '.join(plants())}"])
        return Invalid("\n  ".join([f"error: the library has no plant `{plant}`", *hints]))
    if name.name in ("", ".."):
        return Invalid("error: the task needs a name, as in `velc new patrol`")
    task = name if name.suffix == ".vel" else name.with_name(name.name + ".vel")
    try:
        replace_file(claim_file(task, force), files(__package__).joinpath(f"{plant}.vel").read_bytes())
    except Occupied as error:
        return Invalid(f"error: will not write {task}\n  {error}")
    except OSError as error:
        return Failed(f"error: cannot write {task}\n  {error.strerror}")
    return Started("ok", task, plant)
