"""The checker: it confirms a certificate's hints, and searches for nothing."""

import numpy as np

from velc.controller.certificate import Certificate
from velc.controller.plan import Branch, Controller
from velc.graph import Graph, graph_of
from velc.language.model import Model
from velc.proof import bounds, structure
from velc.proof.arithmetic import RIGOROUS
from velc.proof.interface import interface_of
from velc.proof.lasso import lasso_of
from velc.proof.rejection import Rejected, require
from velc.proof.start import confirm_cover, piece_of, start_set
from velc.proof.statement import Proof, statement_of
from velc.proof.steps import steps_of
from velc.proof.sweep import Closing, sweep
from velc.proof.system import System, system_of
from velc.proof.tube import tube_of


def verify(model: Model, certificate: Certificate) -> Proof:
    """What `certificate` proves about `model`. Raises `Rejected` unless that is the model's whole task."""
    controller, graph = certificate.controller, graph_of(model.task)
    interface = interface_of(model, controller.interface.precision)
    require(controller.interface == interface, "the controller was made for other states, inputs or uncertainty")
    structure.confirm_plan(controller, graph)
    system = _system_for(controller, model, graph)
    structure.confirm_sizes(certificate, system)
    with np.errstate(all="ignore"):
        structure.confirm_tests(controller, system)
        confirm_cover(system, [branch.guard for branch in controller.start])
        for branch in controller.start:
            _confirm_runs(certificate, branch, system, graph)
    return statement_of(controller, system, graph)


def _system_for(controller: Controller, model: Model, graph: Graph) -> System:
    used = sorted({segment.stage for segment in controller.segments if segment.stage is not None})
    return system_of(model, controller.interface, [graph.stages[i] for i in used], endless=not graph.last)


def _confirm_runs(certificate: Certificate, branch: Branch, system: System, graph: Graph) -> None:
    """Every run that takes `branch` at the start does the task."""
    lasso, hints = lasso_of(certificate, branch.segment, system, graph), certificate.hints
    structure.confirm_arithmetic(lasso, system)
    bounds.confirm_domains(system, lasso)
    steps = steps_of(system, lasso, RIGOROUS)
    start = start_set(system, piece_of(system, branch.guard), lasso.reference[0])
    closing = None if lasso.loop is None else Closing(lasso.loop, hints.laps, system.is_constant)
    try:
        tube = tube_of(system, steps, sweep(steps, start, closing, hints.columns))
    except np.linalg.LinAlgError as error:
        raise Rejected("the reachable set cannot be bounded") from error
    bounds.confirm_operands(system, lasso, tube)
    bounds.confirm_monitor(system, lasso, steps, tube)
    bounds.confirm_commands(system, lasso, tube)
    bounds.confirm_clauses(system, lasso, tube)
