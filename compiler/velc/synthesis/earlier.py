"""An earlier build's controller, as the place to start after an edit."""

import numpy as np

from velc.controller.certificate import Certificate
from velc.graph import Graph
from velc.proof.lasso import lasso_of
from velc.proof.system import System
from velc.synthesis.nominal.reference import Reference, Route


def reference_of(certificate: Certificate, system: System, graph: Graph) -> Reference:
    """That of the controller's first start."""
    controller = certificate.controller
    first = controller.start[0].segment
    lasso, (once, for_ever) = lasso_of(certificate, first, system, graph), controller.lasso(first)
    indices = tuple(stage for i in once + for_ever if (stage := controller.segments[i].stage) is not None)
    route = Route(indices, tuple(leg.stage for leg in lasso.legs), len(once) if for_ever else None)
    travel = np.array([leg.stop - leg.start - leg.stage.hold for leg in lasso.legs])
    states = np.where(system.is_angle, np.unwrap(lasso.reference, axis=0), lasso.reference)
    return Reference(route, travel, np.ones(len(travel)), states, lasso.command)
