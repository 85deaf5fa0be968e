"""certificate.json. Its keys are the fields of the classes."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from velrt._format1 import upgraded
from velrt._json import parse, plain, read
from velrt.certificate import Certificate
from velrt.wellformed import demand

FORMAT = 2


@dataclass(frozen=True, eq=False)
class Document:
    """`name` is the bundle's NAME. `sources` are the paths under source/, and `entry` is the task file's.

    `emitter` is the revision of the templates that wrote the bundle's code, and is 0 for format 1.
    """

    name: str
    entry: str
    sources: tuple[str, ...]
    emitter: int
    certificate: Certificate


def read_document(data: bytes) -> Document:
    """Raises `Malformed`, and nothing else, for any bytes that are not a well-formed certificate of a known format."""
    tree = parse(data)
    demand(type(tree) is dict, "the file must be an object")
    version = read(int, tree.pop("format", None), "format")
    demand(1 <= version <= FORMAT, f"the format is version {version}, and this release reads up to version {FORMAT}")
    digest = None if version == 1 else read(str, tree.pop("digest", None), "digest")
    document: Document = read(Document, upgraded(tree) if version == 1 else tree, "the file")
    demand(document.entry in document.sources, "the entry is not among the sources")
    demand(version == 1 or digest == digest_of(document), "its content does not match its digest, so it has changed")
    return document


def tree_of(document: Document) -> dict[str, Any]:
    """The file's content, with its arrays not yet written out."""
    return {"format": FORMAT, "digest": digest_of(document), **plain(document)}


def digest_of(document: Document) -> str:
    """It shows accidental damage. It is no signature, and no part of the proof."""
    digest = hashlib.sha256()

    def feed(array: Any) -> Any:
        digest.update(array.astype("<f8").tobytes())
        return array.shape

    digest.update(json.dumps(plain(document), default=feed).encode())
    return digest.hexdigest()
