"""Enclosures, the sweep and the checker. docs/soundness.md gives the argument."""

from velc.proof.checker import verify
from velc.proof.interface import interface_of
from velc.proof.rejection import Rejected
from velc.proof.statement import Proof

__all__ = ["Proof", "Rejected", "interface_of", "verify"]
