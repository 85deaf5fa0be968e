"""An earlier build's controller, as the place to start after a small edit."""

import numpy as np
from attrs import evolve, frozen

from velc.controller.certificate import Certificate
from velc.controller.plan import Array
from velc.graph import Graph, graph_of
from velc.language.expression import evaluate, in_order
from velc.language.floating import Floating
from velc.language.model import Model
from velc.language.predicate import comparisons
from velc.proof import interface_of
from velc.proof.checker import system_for
from velc.proof.lasso import lasso_of
from velc.proof.system import System
from velc.synthesis.nominal.reference import Reference, Route
from velc.synthesis.routes import Way

SMALL = 0.1  # The most that a small edit moves a predicate, as a share of the reference's greatest distance from it.


@frozen(eq=False)
class Earlier:
    """`certificate` proves `model`."""

    model: Model
    certificate: Certificate


@frozen(eq=False)
class Resumed:
    """The earlier controller, in the terms of the edited task."""

    way: Way
    system: System
    reference: Reference
    gain: Array
    substeps: int


def resumed(earlier: Earlier, model: Model, graph: Graph) -> Resumed | None:
    """None after an edit that may have opened a better way, which only a fresh search would find."""
    certificate, old_graph = earlier.certificate, graph_of(earlier.model.task)
    old = system_for(certificate.controller, earlier.model, old_graph)
    if _shape(earlier.model, old_graph) != _shape(model, graph) or len(certificate.controller.start) > 1:
        return None
    interface = interface_of(model, certificate.controller.interface.precision)
    system = system_for(evolve(certificate.controller, interface=interface), model, graph)
    if system.names != old.names:
        return None
    reference = reference_of(certificate, old, graph)
    before, after = _margins(old, old_graph, reference), _margins(system, graph, reference)
    if before.shape != after.shape or not (np.abs(after - before).max(1) <= SMALL * np.abs(before).max(1)).all():
        return None
    route = reference.route
    path = tuple(dict.fromkeys(route.indices))
    way = path, None if route.loop is None else min(map(path.index, route.indices[route.loop :]))
    gain = lasso_of(certificate, certificate.controller.start[0].segment, old, graph).gain
    return Resumed(way, system, reference, gain, certificate.hints.substeps)


def reference_of(certificate: Certificate, system: System, graph: Graph) -> Reference:
    """That of the controller's first start."""
    controller = certificate.controller
    first = controller.start[0].segment
    lasso, (once, for_ever) = lasso_of(certificate, first, system, graph), controller.lasso(first)
    indices = tuple(stage for i in once + for_ever if (stage := controller.segments[i].stage) is not None)
    route = Route(indices, tuple(leg.stage for leg in lasso.legs), len(once) if for_ever else None, hops=True)
    travel = np.array([leg.stop - leg.start - leg.stage.hold for leg in lasso.legs])
    states = np.where(system.is_angle, np.unwrap(lasso.reference, axis=0), lasso.reference)
    return Reference(route, travel, np.ones(len(travel)), states, lasso.command)


def _shape(model: Model, graph: Graph) -> object:
    names = [[each.name for each in group] for group in (model.states, model.inputs)]
    return names, model.continuous, [stage.hold for stage in graph.stages], evolve(graph, stages=())


def _margins(system: System, graph: Graph, reference: Reference) -> Array:
    """Of every comparison of the task along the reference: (comparisons, steps)."""
    model = system.model
    clauses = [*model.always, *(clause for stage in graph.stages for clause in (stage.goal, *stage.ensure))]
    made = [each for clause in dict.fromkeys(clauses) for each in comparisons(clause.predicate)]
    variables = {state.name: np.zeros(len(reference)) for state in model.states}
    variables |= dict(zip((state.name for state in system.states), reference.states[:-1].T, strict=False))
    variables |= dict(zip((command.name for command in model.inputs), reference.commands.T, strict=True))
    values = evaluate(in_order(each.quantity for each in made), Floating(variables))
    margins = [np.broadcast_to(values[each.quantity] - float(each.limit), len(reference)) for each in made]
    return np.nan_to_num(np.reshape(margins, (len(made), len(reference))))
