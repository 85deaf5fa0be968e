"""How the checker says no."""

import numpy as np
from numpy.typing import ArrayLike


class Rejected(Exception):
    """The certificate does not prove the task. The text is the reason."""


def require(condition: ArrayLike, reason: str) -> None:
    """Reject unless `condition` came out true everywhere. A comparison with NaN does not."""
    if not np.all(condition):
        raise Rejected(reason)
