"""Writes certificate.json: the same certificate gives the same bytes, and doubles come back bit for bit."""

import base64
import json
from typing import Any

from velc.controller import Array, Document
from velrt.document import tree_of


def write_document(document: Document) -> bytes:
    """The controller's numbers are written to be read. The hints are many, and are packed."""
    tree = tree_of(document)
    tree["certificate"]["hints"] = json.loads(json.dumps(tree["certificate"]["hints"], default=_packed))
    return (json.dumps(tree, default=_listed, allow_nan=False, separators=(",", ":")) + "\n").encode()


def _listed(array: Array) -> dict[str, Any]:
    return {"shape": array.shape, "values": array.ravel().tolist()}


def _packed(array: Array) -> dict[str, Any]:
    return {"shape": array.shape, "base64": base64.b64encode(array.astype("<f8").tobytes()).decode()}
