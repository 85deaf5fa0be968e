"""How large a task file may be. docs/language.md has the same table."""

from attrs import frozen

from velc.language.error import LimitError
from velc.model.place import Place


@frozen
class Limit:
    most: int
    what: str

    def check(self, amount: int, place: Place | None = None) -> None:
        if amount > self.most:
            raise LimitError(f"more than {self.most:,} {self.what}", place, "docs/language.md lists the limits")


FILE_BYTES = Limit(200_000, "bytes in one file")
TOTAL_BYTES = Limit(400_000, "bytes in a task and the files that it uses")
TOKENS = Limit(60_000, "names, numbers and signs in a task and the files that it uses")
FILES = Limit(64, "files in one task")
WORD = Limit(400, "characters in a name, a number or a path")
NESTING = Limit(200, "levels of nesting")
EXPANSION = Limit(100_000, "operations from expanding `let` and `region`")
TERMS = Limit(200_000, "terms from multiplying out sums")
EXPONENT = Limit(1_000, "as the size of a variable's exponent")
STATES = Limit(512, "states")
INPUTS = Limit(256, "inputs")
OUTPUTS = Limit(512, "outputs")
UNKNOWNS = Limit(1_024, "disturbances and parameters")
DELAY = Limit(100, "steps of delay")
STAGES = Limit(2_000, "stages (`achieve` and `stay`) in a task")
STEPS = Limit(50_000, "steps in a `within` or a `for`")

WORKING_DIGITS = 1_000
"""A constant is below 10 to this power while it is being computed."""
MODEL_DIGITS = 300
"""A constant is below 10 to this power once it is part of the model."""
