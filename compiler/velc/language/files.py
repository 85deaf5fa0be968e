"""Follows `use` from file to file, and gives each the key that it has under a bundle's `source/`.

A key follows from the using file's key and the words of the `use` alone, so a bundle needs no table of them:

    use std.NAME        std/NAME.vel
    use "a/../b.vel"    that path from the using file's folder, with `..` cancelled as text
    use "/a/b/c.vel"    absolute/DIGEST/_/_/c.vel, which names none of the user's folders
"""

import posixpath
from collections.abc import Hashable, Iterator
from hashlib import sha256
from pathlib import PureWindowsPath
from typing import Generic, Protocol, TypeVar

from attrs import frozen
from lark import Token

from velc.language import limits
from velc.language.error import TaskError, located
from velc.language.source import Branch, Source
from velc.language.syntax import parse
from velc.model.place import Place

LIBRARY, ABSOLUTE = "std", "absolute"
Address = TypeVar("Address")


@frozen
class Use:
    """`path` is a file name in the library if `library`, and otherwise the path as written."""

    path: str
    library: bool

    @property
    def is_absolute(self) -> bool:
        return bool(PureWindowsPath(self.path).anchor)

    def key(self, user: str) -> str:
        """The key of the file that this names in the file with the key `user`. It may start with `..`."""
        if self.library:
            return f"{LIBRARY}/{self.path}"
        if self.is_absolute:
            *folders, name = self.path.split("/")
            digest = sha256("/".join(folders).encode()).hexdigest()[:12]
            return "/".join([ABSOLUTE, digest, *("_" for _ in folders[1:]), name])
        return posixpath.normpath(posixpath.join(posixpath.dirname(user), self.path))


@frozen(eq=False)
class File:
    """A parsed file. `uses` and `used` have an entry for each of its `use` statements, in order."""

    data: bytes
    source: Source
    statements: tuple[Branch, ...]
    uses: tuple[Use, ...]
    used: tuple["File", ...]

    def constants(self) -> Iterator[str]:
        """The constants that it declares, itself or through `use`."""
        yield from (statement.children[1] for statement in self.statements if statement.data == "const")
        for file in self.used:
            yield from file.constants()

    def keyed(self, key: str) -> Iterator[tuple[str, "File"]]:
        """This file under `key`, and all that it uses under theirs."""
        yield key, self
        for use, file in zip(self.uses, self.used, strict=True):
            yield from file.keyed(use.key(key))


class Store(Protocol[Address]):
    """Where files are read from."""

    def follow(self, user: Address, use: Use) -> Address: ...

    def read(self, address: Address) -> bytes: ...

    def name(self, address: Address) -> str:
        """What messages call the file."""

    def identity(self, address: Address) -> Hashable:
        """Equal for two addresses of one file."""


class Loader(Generic[Address]):
    def __init__(self, store: Store[Address]) -> None:
        self._store = store
        self._open: dict[Hashable, str] = {}
        self._files = self._bytes = self._tokens = 0

    def load(self, address: Address) -> File:
        data, name = self._store.read(address), self._store.name(address)
        identity = self._store.identity(address)
        if identity in self._open:
            circle = list(self._open.values())[list(self._open).index(identity) :]
            raise TaskError("`use` goes round in a cycle", hint=" uses ".join([*circle, name]))
        self._files += 1
        self._bytes += len(data)
        with located(Place(name, 1, 1, "")):
            limits.FILE_BYTES.check(len(data))
        limits.FILES.check(self._files)
        limits.TOTAL_BYTES.check(self._bytes)
        source = Source.of(name, data)
        statements, self._tokens = parse(source, self._tokens)
        uses, used = [], []
        self._open[identity] = name
        for target in (statement.children[1] for statement in statements if statement.data == "use"):
            with located(source.place(target)):
                uses.append(_use_of(target))
                used.append(self.load(self._store.follow(address, uses[-1])))
        del self._open[identity]
        return File(data, source, tuple(statements), tuple(uses), tuple(used))


def _use_of(target: Branch | Token) -> Use:
    if isinstance(target, Token):
        path = target[1:-1]
        if "\\" in path:
            raise TaskError("a path cannot hold a backslash", hint="separate folders with `/` on every system")
        if not path.isprintable() or posixpath.basename(path) in ("", ".", ".."):
            raise TaskError("this is not the path of a file")
        return Use(path, library=False)
    package, _, name = target.children
    if package != LIBRARY:
        hint = f'write `use std.NAME`, or a path in quotes: `use "{package}.{name}"`'
        raise TaskError(f"there is no library `{package}`", hint=hint)
    return Use(f"{name}.vel", library=True)
