"""The checker: it confirms a certificate's hints, and searches for nothing."""

import numpy as np

from velc.controller.certificate import Certificate, Hints
from velc.controller.plan import Branch, Controller
from velc.graph import Graph, graph_of
from velc.language.model import Model
from velc.proof import bounds, structure
from velc.proof.arithmetic import RIGOROUS
from velc.proof.interface import interface_of
from velc.proof.lasso import Lasso, lasso_of
from velc.proof.rejection import Rejected, require
from velc.proof.start import confirm_cover, piece_of, start_set
from velc.proof.statement import Proof, statement_of
from velc.proof.steps import Steps, steps_of
from velc.proof.sweep import Closing, sweep
from velc.proof.system import System, system_of
from velc.proof.tube import Tube, tube_of


def verify(model: Model, certificate: Certificate, tubes: list[Tube] | None = None) -> Proof:
    """What `certificate` proves about `model`. Raises `Rejected` unless that is the model's whole task.

    Each start's tube is added to `tubes`, for drawing.
    """
    controller, graph = certificate.controller, graph_of(model.task)
    interface = interface_of(model, controller.interface.precision)
    require(controller.interface == interface, "the controller was made for other states, inputs or uncertainty")
    structure.confirm_plan(controller, graph)
    system = system_for(controller, model, graph)
    structure.confirm_sizes(certificate, system)
    with np.errstate(all="ignore"):
        structure.confirm_tests(controller, system)
        confirm_cover(system, [branch.guard for branch in controller.start])
        for branch in controller.start:
            tube = _confirm_runs(certificate, branch, system, graph)
            if tubes is not None:
                tubes.append(tube)
    return statement_of(controller, system, graph)


def system_for(controller: Controller, model: Model, graph: Graph) -> System:
    used = sorted({segment.stage for segment in controller.segments if segment.stage is not None})
    return system_of(model, controller.interface, [graph.stages[i] for i in used], endless=not graph.last)


def enclose(system: System, branch: Branch, lasso: Lasso, hints: Hints) -> tuple[Steps, Tube]:
    """The tube of the runs that take `branch`. It means nothing until the hints are confirmed."""
    steps = steps_of(system, lasso, RIGOROUS)
    start = start_set(system, piece_of(system, branch.guard), lasso.reference[0])
    closing = None if lasso.loop is None else Closing(lasso.loop, hints.laps, system.is_constant)
    try:
        return steps, tube_of(system, steps, sweep(steps, start, closing, hints.columns))
    except np.linalg.LinAlgError as error:
        raise Rejected("the reachable set cannot be bounded") from error


def _confirm_runs(certificate: Certificate, branch: Branch, system: System, graph: Graph) -> Tube:
    """Every run that takes `branch` at the start does the task."""
    lasso = lasso_of(certificate, branch.segment, system, graph)
    structure.confirm_arithmetic(lasso, system)
    bounds.confirm_domains(system, lasso)
    steps, tube = enclose(system, branch, lasso, certificate.hints)
    bounds.confirm_operands(system, lasso, tube)
    bounds.confirm_monitor(system, lasso, steps, tube)
    bounds.confirm_commands(system, lasso, tube)
    bounds.confirm_clauses(system, lasso, tube)
    return tube
