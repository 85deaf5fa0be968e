"""The search for a certificate. It may guess as it likes, since the checker has the last word."""

from velc.synthesis.failure.message import NoProof
from velc.synthesis.search import synthesise

__all__ = ["NoProof", "synthesise"]
