"""A certificate of format 1 in the terms of format 2. What only its source can tell is left out."""

from typing import Any

from velrt.wellformed import Malformed

_TABLES = ("reference", "monitor", "command", "gain")


def upgraded(tree: Any) -> Any:
    """One cell, no knots and no stored set. The sweep is not `tight`, so that it gives the very sets of format 1."""
    try:
        controller, hints = tree["controller"], tree["hints"]
        segments = [each | {key: {"values": each[key]} for key in _TABLES} for each in controller["segments"]]
        cell = {
            "parameters": [unknown["range"] for unknown in controller["interface"]["parameters"]],
            "segments": [{"ranges": ranges, "laps": hints["laps"]} for ranges in hints["ranges"]],
        }
        certificate = {
            "controller": controller | {"segments": segments},
            "hints": {"columns": hints["columns"], "cells": [cell], "tight": False},
        }
    except KeyError as error:
        raise Malformed(f"the key {error} is missing") from None
    except TypeError:
        raise Malformed("it does not have the structure of format 1") from None
    others = {key: value for key, value in tree.items() if key not in certificate}
    return others | {"emitter": 0, "certificate": certificate}
