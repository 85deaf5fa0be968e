"""Reads a task from the disk, or from the files that a bundle holds."""

import os
import stat
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from attrs import frozen

from velc.language import hints, limits
from velc.language.error import TaskError
from velc.language.files import ABSOLUTE, LIBRARY, File, Loader, Use
from velc.language.reader import model_of
from velc.model import Model


@frozen
class Program:
    """A model with the files that it was read from, keyed by their paths under `source/`. `entry` is the task file."""

    model: Model
    entry: str
    files: Mapping[str, bytes]


def read_task(path: Path) -> Program:
    """Read the task file at `path` and all that it uses. Raises `TaskError`."""
    file = Loader(_Disk()).load(path)
    entry = _entry_key(file, path.name)
    keyed: dict[str, File] = {}
    for key, used in file.keyed(entry):
        other = keyed.setdefault(key, used)
        if other.data != used.data:
            message = f"a link makes two different files share the path {key} in a bundle"
            raise TaskError(message, used.source.at(1, 1), "use one of them by its real path")
    return Program(model_of(file), entry, {key: used.data for key, used in keyed.items()})


def read_sources(files: Mapping[str, bytes], entry: str) -> Model:
    """The model of a `Program`, from its files alone. Raises `TaskError`."""
    return model_of(Loader(_Bundle(files)).load(entry))


def differing_library(files: Mapping[str, bytes]) -> tuple[str, ...]:
    """The library files among a `Program`'s that are not the installed ones, whatever their line endings."""
    copies = {key: data for key, data in files.items() if key.startswith(f"{LIBRARY}/")}
    installed = {f"{LIBRARY}/{path.name}": path for path in _library_folder().glob("*.vel")} if copies else {}
    return tuple(
        key
        for key, data in sorted(copies.items())
        if key not in installed or installed[key].read_bytes().splitlines() != data.splitlines()
    )


def _library_folder() -> Path:
    from importlib.resources import files  # Slow to import, and many tasks use no library file.

    return Path(str(files("velc.stdlib")))


def _entry_key(file: File, name: str) -> str:
    """`name` under the fewest made-up folders that keep the user's files inside `source/` and out of the library's."""
    taken = {part.casefold() for _, used in file.keyed(name) for use in used.uses for part in use.path.split("/")}
    folder = next(word for number in count() if (word := f"task{number or ''}") not in taken)

    def stays_apart(file: File, key: str) -> bool:
        relative = [(use, used) for use, used in zip(file.uses, file.used, strict=True) if not use.library]
        return key.split("/")[0].casefold() not in ("..", LIBRARY, ABSOLUTE) and all(
            use.is_absolute or stays_apart(used, use.key(key)) for use, used in relative
        )

    entry = name
    while not stays_apart(file, entry):
        entry = f"{folder}/{entry}"
    for key, used in file.keyed(entry):
        if key.startswith("../"):
            raise TaskError("the path of this file climbs above the root", used.source.at(1, 1))
    return entry


class _Disk:
    """The user's files, and the installed library."""

    def __init__(self) -> None:
        self._library: Path | None = None

    def follow(self, user: Path, use: Use) -> Path:
        if not use.library:
            return user.parent / use.path
        self._library = _library_folder()
        names = sorted(path.stem for path in self._library.glob("*.vel"))
        name = use.path.removesuffix(".vel")
        if name not in names:
            hint = hints.similar(name, names) or f"it has: {', '.join(names)}"
            raise TaskError(f"the library has no `{name}`", hint=hint)
        return self._library / use.path

    def read(self, address: Path) -> bytes:
        try:
            if not stat.S_ISREG(address.stat().st_mode):
                raise TaskError(f"cannot read {self.name(address)}: it is not a plain file")
            with address.open("rb") as file:
                return file.read(limits.FILE_BYTES.most + 1)
        except OSError as error:
            raise TaskError(f"cannot read {self.name(address)}: {error.strerror}") from None

    def name(self, address: Path) -> str:
        return f"{LIBRARY}/{address.name}" if address.parent == self._library else os.path.normpath(address)

    def identity(self, address: Path) -> tuple[Path, Path]:
        return address.resolve(), address.parent.resolve()


@frozen
class _Bundle:
    """The files under a bundle's `source/`, and nothing else."""

    files: Mapping[str, bytes]

    def follow(self, user: str, use: Use) -> str:
        return use.key(user)

    def read(self, address: str) -> bytes:
        if address not in self.files:
            raise TaskError(f"{address} is not among the bundle's sources")
        return self.files[address]

    def name(self, address: str) -> str:
        return address

    def identity(self, address: str) -> str:
        return address
