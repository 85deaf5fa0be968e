"""The part of a build that another process or machine can do. Nothing that it returns is trusted."""

import threading

from attrs import frozen

from velc.bundle.folder import Files
from velc.controller.certificate import Certificate
from velc.controller.plan import Precision
from velc.controller.wellformed import Malformed
from velc.language import Model, read_sources

_ONE_AT_A_TIME = threading.Lock()  # A cluster's worker has threads, and CasADi's symbols are not safe among them.


@frozen
class Missed:
    message: str
    nearest: Certificate | None = None


Found = Certificate | Missed


def search(model: Model, precision: Precision, time_limit: float) -> Found:
    from velc.synthesis import NoProof, synthesise  # Only a search pays for loading the optimiser.

    try:
        return synthesise(model, precision, time_limit)
    except NoProof as error:
        return Missed(str(error), error.nearest)
    except Malformed as error:
        return Missed(f"error: the controller that was found does not fit in a certificate\n  {error}")


def search_sources(files: Files, entry: str, precision: Precision, time_limit: float) -> Found:
    """A search by a worker, which needs none of the user's files on its own disk."""
    with _ONE_AT_A_TIME:
        return search(read_sources(files, entry), precision, time_limit)
