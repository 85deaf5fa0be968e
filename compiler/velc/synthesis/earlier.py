"""An earlier build's controller, as the place to start after a small edit."""

from dataclasses import replace

import numpy as np
from attrs import evolve, frozen

from velc.controller import Array, Certificate
from velc.model import Model
from velc.model.expression import evaluate, in_order
from velc.model.floating import Floating
from velc.model.graph import Graph, graph_of
from velc.model.predicate import comparisons
from velc.proof import interface_of
from velc.proof.checker import Case, system_for
from velc.proof.edge import Edge
from velc.proof.keys import keys_of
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
    if not model.reads_all_states or not earlier.model.reads_all_states or len(certificate.hints.cells) > 1:
        return None
    if _shape(earlier.model, old_graph) != _shape(model, graph) or len(certificate.controller.start) > 1:
        return None
    interface = interface_of(model, certificate.controller.interface.precision)
    system = system_for(replace(certificate.controller, interface=interface), model, graph)
    if system.names != old.names:
        return None
    case = Case(
        certificate.controller, certificate.hints.cells[0], earlier.model, old_graph, keys_of(earlier.model, old_graph)
    )
    if len(case.paths) > 1 or certificate.controller.interface.memory:
        return None
    edge = case.edge(case.paths[0])
    reference = _reference_of(case, edge, old, graph)
    before, after = _margins(old, old_graph, reference), _margins(system, graph, reference)
    if before.shape != after.shape or not (np.abs(after - before).max(1) <= SMALL * np.abs(before).max(1)).all():
        return None
    route = reference.route
    path = tuple(dict.fromkeys(route.indices))
    way = path, None if route.loop is None else min(map(path.index, route.indices[route.loop :]))
    return Resumed(way, system, reference, edge.gain, edge.substeps)


def _reference_of(case: Case, edge: Edge, system: System, graph: Graph) -> Reference:
    """That of the controller's one edge, on the stages of `graph`."""
    path = case.paths[0]
    indices = tuple(case.controller.segments[i].stage or 0 for i in path.segments)
    route = Route(indices, tuple(graph.stages[i] for i in indices), path.loop, hops=True)
    travel = np.array([leg.stop - leg.start - leg.stage.hold for leg in edge.legs])
    centre, shift = edge.boxes.centre, edge.boxes.centre - edge.boxes.reference
    states = np.where(system.is_angle, np.unwrap(centre, axis=0), centre)
    return Reference(
        route, travel, np.ones(len(travel)), states, edge.command + (edge.gain @ shift[:-1, :, None])[..., 0]
    )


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
