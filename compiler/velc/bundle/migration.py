"""What a certificate of format 1 leaves to its source. It is not trusted: the result is checked like any other."""

from dataclasses import replace

from velc.controller import Certificate, Segment
from velc.model import Model
from velc.model.expression import in_order
from velc.model.graph import graph_of
from velc.proof.checker import system_for
from velc.proof.keys import keys_of
from velc.proof.rejection import require
from velc.proof.structure import label_of


def completed(certificate: Certificate, model: Model) -> Certificate:
    """With labels, and with keys for the ranges, which format 1 gives in the order of the whole plan's operands."""
    controller, hints, graph = certificate.controller, certificate.hints, graph_of(model.task)
    stages = {segment.stage for segment in controller.segments}
    require(stages <= {None, *range(len(graph.stages))}, "the plan names a stage that the task lacks")
    keys = keys_of(model, graph)
    compared = (each.written or each.quantity for each in system_for(controller, model, graph).comparisons)
    nonlinear = (node for node in in_order([*(state.update for state in model.states), *compared]) if node.is_nonlinear)
    operands = tuple(keys.get(node, "") for node in dict.fromkeys(each for node in nonlinear for each in node.operands))

    def labelled(segment: Segment) -> Segment:
        return segment if segment.stage is None else replace(segment, label=label_of(graph.stages[segment.stage]))

    cells = (
        replace(cell, segments=tuple(replace(each, operands=operands) for each in cell.segments))
        for cell in hints.cells
    )
    return Certificate(
        replace(controller, segments=tuple(map(labelled, controller.segments))), replace(hints, cells=tuple(cells))
    )
