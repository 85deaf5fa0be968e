"""Which parts of the learning methods take part, and what they cost."""

from attrs import define, frozen


@frozen
class Methods:
    """docs/learning.md describes each part, and gives the measurements behind these defaults."""

    surrogate: bool = False
    recalibration: bool = True
    shield: bool = True
    multipliers: bool = True
    barrier: bool = False


@define
class Tally:
    """What training has cost so far."""

    steps: int = 0  # Of the plant, in training episodes.
    violations: int = 0  # Those steps that were part of an unsafe decision.
    probes: int = 0  # Put to both the surrogate and the exact verifier, before the surrogate learned from them.
    agreements: int = 0  # Those on whose safety the two agreed.
