"""Seeded damage to a certificate's bytes."""

import json
import random
from dataclasses import replace

from velc.controller import read_document
from velc.controller.writing import write_document

_VALUES = [None, True, "1", "", -1, 0, 1, 2, 0.5, 1e300, 1e-320, 10**14, 10**400, [], {}, [[]], [0, 0], "\ud800"]
_FRAGMENTS = [b"", b"-", b",", b"]", b"[", b"{", b'"', b"\\", b"\xff", b"\0", b"e999", b"NaN", b"null", b"0", b"."]


def rewrite(bundle, **changes):
    """Changes the certificate's document, and gives it the digest to match."""
    path = bundle / "certificate.json"
    path.write_bytes(write_document(replace(read_document(path.read_bytes()), **changes)))


def damaged_copies(data, count):
    chance = random.Random(count)
    for _ in range(count // 2):
        at = chance.randrange(len(data))
        yield data[:at] + chance.choice(_FRAGMENTS) + data[at + chance.randrange(4) :]
        tree = json.loads(data)
        parent, key = chance.choice(list(_places(tree)))
        if chance.random() < 0.2:
            del parent[key]
        else:
            parent[key] = chance.choice(_VALUES)
        yield json.dumps(tree).encode()


def _places(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 4)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])
