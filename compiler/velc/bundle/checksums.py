"""The record of what velc wrote into a bundle, by which it knows an edit. No verdict depends on it."""

import json
from collections.abc import Mapping
from hashlib import sha256

from velc.bundle.folder import Files

CHECKSUMS = "checksums.json"
_KEY = "sha256 of each file as velc wrote it, with CRLF read as LF"

Checksums = Mapping[str, str]  # by path, as for `Files`


def checksum(content: bytes) -> str:
    """A checkout may change line endings, and that is no edit."""
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def checksums_of(files: Files) -> Checksums:
    return {path: checksum(content) for path, content in files.items()}


def write_checksums(checksums: Checksums) -> bytes:
    return (json.dumps({_KEY: checksums}, indent=1, sort_keys=True) + "\n").encode()


def read_checksums(files: Files) -> Checksums:
    """Empty if the bundle has no record that can be read."""
    try:
        return dict(json.loads(files[CHECKSUMS])[_KEY].items())
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        return {}
